"""What the papers' trackers are given for each frame, by any segmenter."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pycocotools.mask import iou
from scipy import ndimage

from inference.engine.segment import Segmentation


@dataclass(frozen=True)
class Detections(Segmentation):
    boxes_px: NDArray[np.float64]  # (N, 4) left, top, right, bottom.
    features: NDArray[np.float32] | None  # Deep SORT's descriptors, or those of MaskTrack's tracking head.

    @classmethod
    def around(cls, found: Segmentation) -> Self:
        """For a segmenter that gives masks alone."""
        boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(found.ids)]
        return cls(found.ids, found.labels, found.scores, np.array(boxes, float).reshape(-1, 4), None)


def box_overlaps(first: NDArray[np.float64], second: NDArray[np.float64]) -> NDArray[np.float64]:
    """IoU of each box in `first` with each in `second`."""
    if not (len(first) and len(second)):
        return np.zeros((len(first), len(second)))
    sized = (np.hstack([boxes[:, :2], boxes[:, 2:] - boxes[:, :2]]) for boxes in (first, second))
    return np.asarray(iou(*sized, [False] * len(second)))
