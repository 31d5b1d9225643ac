"""Runs a trained published network over the frames of a video, or over one picture."""

from collections import deque
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.model_file import ModelInfo, read_weights
from inference.engine.published.detections import Detections
from inference.engine.published.fusion import Support
from inference.engine.published.heads import MASK_CELLS
from inference.engine.published.network import Network
from inference.engine.published.samples import MEAN_RGB, as_input
from inference.engine.published.settings import RunSettings, Settings, run_settings
from inference.engine.segment.device import best_device
from inference.engine.segment.network_segmenter import MAX_ZOOM, zoomed

SMALLEST_AREA_PX2 = 4


def build_network(info: ModelInfo) -> Network:
    return Network(info.method, Settings(**info.settings), len(info.labels), info.grain_px * info.zoom)


def load_network(path: Path, info: ModelInfo) -> Network:
    network = build_network(info)
    try:
        network.load_state_dict({name: torch.from_numpy(x) for name, x in read_weights(path).items()})
    except (RuntimeError, TypeError) as error:
        raise InputError(f"The weights in {path.name} do not fit the network that it names.") from error
    return network


class Detector:
    every_frames = 30

    def __init__(
        self,
        network: Network,
        info: ModelInfo,
        grain_px: float | None = None,
        settings: RunSettings | None = None,
    ) -> None:
        self.network, self.info = network.to(best_device()).eval(), info
        self.settings = settings or run_settings(info.settings, {})
        self.grain_px = grain_px or info.grain_px
        self._zoom = min(info.zoom * info.grain_px / self.grain_px, MAX_ZOOM)
        smallest_px = info.min_diameter_px * self.grain_px / info.grain_px
        self._min_area_px2 = max(np.pi / 4 * smallest_px**2, SMALLEST_AREA_PX2)
        self._earlier: deque[Support] = deque(maxlen=self.settings.support_frames)

    def segment(self, rgb: NDArray[np.uint8]) -> Detections:
        """A picture by itself, which is then its own support frame."""
        return self._detect(rgb, deque())

    def next_frame(self, rgb: NDArray[np.uint8]) -> Detections:
        """The frames given before it are its support frames."""
        return self._detect(rgb, self._earlier)

    @torch.inference_mode()
    def _detect(self, rgb: NDArray[np.uint8], earlier: deque[Support]) -> Detections:
        network = self.network
        height, width = size = max(round(len(rgb) * self._zoom), 1), max(round(rgb.shape[1] * self._zoom), 1)
        padded = cv2.copyMakeBorder(
            zoomed(rgb, (width, height)), 0, -height % 32, 0, -width % 32, cv2.BORDER_CONSTANT, value=MEAN_RGB
        )
        picture = as_input([np.asarray(padded, np.uint8)], network.device)
        stages = network.stages(picture)
        own = network.support(stages)
        pyramid = network.pyramid(stages, earlier or own)
        earlier.extend(own)
        [proposals], _ = network.propose(picture, size, pyramid)
        # torchvision works out each level's stride from this size, so it must be the padded one.
        boxes, scores, classes, masks = network.roi_heads.detect(
            pyramid, proposals, padded.shape[:2], self.settings
        )
        features = network.appearance(picture, pyramid, [boxes], padded.shape[:2])
        boxes_px = boxes.double().cpu().numpy() * np.tile(np.divide(rgb.shape[1::-1], (width, height)), 2)
        ids, kept = paste_masks(masks.cpu().numpy(), boxes_px, rgb.shape[:2], self._min_area_px2)
        labels = [self.info.labels[number - 1] for number in classes.cpu().numpy()[kept]]
        return Detections(
            ids, labels, scores.cpu().numpy()[kept], boxes_px[kept], features.cpu().numpy()[kept]
        )


def paste_masks(
    masks: NDArray[np.float32], boxes_px: NDArray[np.float64], size: tuple[int, ...], min_area_px2: float
) -> tuple[NDArray[np.int32], NDArray[np.intp]]:
    """Ids, where each pixel goes to the mask that is surest of it, and the masks that remain."""
    ids, surest = np.zeros(size, np.int32), np.full(size, 0.5, np.float32)
    for number, (mask, box) in enumerate(zip(masks, boxes_px, strict=True), 1):
        low, high = np.clip([np.floor(box[:2]), np.ceil(box[2:])], 0, size[::-1]).astype(int)
        if (high > low).all():
            cell_px = (box[2:] - box[:2]) / MASK_CELLS
            placing = np.column_stack([np.diag(cell_px), box[:2] - low + cell_px / 2 - 0.5])
            placed = cv2.warpAffine(mask, placing, (high - low).tolist())
            window = np.s_[low[1] : high[1], low[0] : high[0]]
            surer = placed > surest[window]
            ids[window][surer], surest[window][surer] = number, placed[surer]
    kept = np.flatnonzero(np.bincount(ids.ravel(), minlength=len(masks) + 1)[1:] >= min_area_px2)
    renumbered = np.zeros(len(masks) + 1, np.int32)
    renumbered[kept + 1] = np.arange(1, len(kept) + 1)
    return renumbered[ids], kept
