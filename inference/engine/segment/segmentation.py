"""What a segmenter answers."""

from dataclasses import dataclass
from typing import Protocol

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy import ndimage


@dataclass(frozen=True)
class Segmentation:
    ids: NDArray[np.int32]  # (H, W): 0 is background, grain i is i + 1.
    labels: list[str]
    scores: NDArray[np.float32]

    def polygons(self) -> list[NDArray[np.float64]]:
        """Each grain's outline along its pixel edges, with the origin at the picture's corner."""
        found = []
        for index, (rows, columns) in enumerate(ndimage.find_objects(self.ids), 1):
            mask = np.pad(self.ids[rows, columns] == index, 1).astype(np.uint8) * np.uint8(255)
            fine = (cv2.resize(mask, None, fx=4, fy=4) > 127).astype(np.uint8)
            pieces, _ = cv2.findContours(fine, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
            points = cv2.approxPolyDP(max(pieces, key=cv2.contourArea), 1.6, True)[:, 0]
            found.append((points + 0.5) / 4 + (columns.start - 1, rows.start - 1))
        return found


class Segmenter(Protocol):
    @property
    def grain_px(self) -> float:
        """A typical grain's diameter."""

    @property
    def every_frames(self) -> int:
        """How often a tracker can afford to call it."""

    def segment(self, rgb: NDArray[np.uint8]) -> Segmentation: ...
