"""Runs a trained network over a picture of any size."""

from itertools import pairwise, product
from pathlib import Path

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from annotation.media.frame import Pixels
from granreview.errors import InputError
from inference.engine.model_file import ModelInfo, read_info, read_weights
from inference.engine.segment.device import best_device, fast_dtype, mixed_precision
from inference.engine.segment.instances import separate_grains
from inference.engine.segment.layers import MAP_STRIDE
from inference.engine.segment.light import LightNetwork
from inference.engine.segment.segmentation import Segmentation
lazy from inference.engine.segment.exact import ExactNetwork  # transformers takes seconds to import.

MAX_ZOOM = 4
TILE_PX = {"light": 2048, "exact": 1024}  # Bounds the memory.
TILE_MARGIN_PX = 96
BATCH_TILES = {"cpu": 1, "cuda": 8}


def build_network(kind: str, classes: int) -> nn.Module:
    if kind == "light":
        return LightNetwork(classes)
    return ExactNetwork(classes)


def load_network(path: Path, info: ModelInfo) -> nn.Module:
    network = build_network(info.network, len(info.labels))
    try:
        network.load_state_dict({name: torch.from_numpy(x) for name, x in read_weights(path).items()})
    except (RuntimeError, TypeError) as error:
        raise InputError(f"The weights in {path.name} do not fit the network that it names.") from error
    return network


def zoomed(rgb: Pixels, size_px: tuple[int, int]) -> Pixels:
    """Resize without aliasing; OpenCV's area filter is slow at uneven ratios."""
    while rgb.shape[1] >= 2 * size_px[0] and rgb.shape[0] >= 2 * size_px[1]:
        rgb = cv2.resize(rgb, (rgb.shape[1] // 2, rgb.shape[0] // 2), interpolation=cv2.INTER_AREA)
    return cv2.resize(rgb, size_px, interpolation=cv2.INTER_LINEAR)


class NetworkSegmenter:
    def __init__(
        self, network: nn.Module, info: ModelInfo, grain_px: float | None = None, thorough: bool = False
    ) -> None:
        self.device = best_device()
        self.network, self.info = network.to(self.device).eval(), info
        if info.network == "exact":
            network.get_submodule("encoder").to(fast_dtype(self.device))
        self.grain_px = grain_px or info.grain_px
        self.every_frames = 10 if info.network == "light" else 30
        self._zoom = min(info.zoom * info.grain_px / self.grain_px, MAX_ZOOM)
        self._min_area_px = np.pi / 4 * (info.min_diameter_px * self.grain_px / info.grain_px) ** 2
        # The light network has learnt where the lamp is, and gains nothing from turned pictures.
        self._quarter_turns = range(4 if thorough and info.network == "exact" else 1)
        self._tile_px, self._batch_size = TILE_PX[info.network], BATCH_TILES[self.device.type]

    def segment(self, rgb: NDArray[np.uint8]) -> Segmentation:
        height, width = rgb.shape[:2]
        columns, rows = (max(round(side * self._zoom / MAP_STRIDE), 1) for side in (width, height))
        seen = zoomed(rgb, (columns * MAP_STRIDE, rows * MAP_STRIDE))
        while True:
            try:
                logits = self._logits(seen)
                break
            except torch.OutOfMemoryError:
                if self._batch_size > 1:
                    self._batch_size //= 2
                elif self._tile_px > 4 * TILE_MARGIN_PX:
                    self._tile_px //= 2
                else:
                    raise
        return separate_grains(logits, (width, height), self.info.labels, self._min_area_px)

    def _logits(self, seen: NDArray[np.uint8]) -> NDArray[np.float32]:
        """The mean over the quarter turns, tile by tile."""
        height, width = seen.shape[:2]
        spans = list(product(self._spans(height), self._spans(width)))
        # Tiles are padded to one size, so that they can go through the network together.
        size_px = [-(-max(span[axis][3] - span[axis][0] for span in spans) // 32) * 32 for axis in range(2)]
        logits, batch_size = None, self._batch_size  # Another thread may shrink it meanwhile.
        for turn, at in product(self._quarter_turns, range(0, len(spans), batch_size)):
            batch = spans[at : at + batch_size]
            tiles = np.zeros((len(batch), *size_px, 3), np.uint8)
            for tile, ((top, _, _, bottom), (left, _, _, right)) in zip(tiles, batch, strict=True):
                tile[: bottom - top, : right - left] = seen[top:bottom, left:right]
            found = np.rot90(self._batch_logits(np.rot90(tiles, turn, (1, 2))), -turn, (2, 3))
            if logits is None:
                logits = np.zeros((found.shape[1], height // MAP_STRIDE, width // MAP_STRIDE), np.float32)
            for own, ((top, y0, y1, _), (left, x0, x1, _)) in zip(found, batch, strict=True):
                kept = own[:, _cells(y0 - top, y1 - top), _cells(x0 - left, x1 - left)]
                logits[:, _cells(y0, y1), _cells(x0, x1)] += kept
        assert logits is not None
        logits /= len(self._quarter_turns)
        return logits

    def _spans(self, side_px: int) -> list[tuple[int, int, int, int]]:
        """For each tile along one side: its start, the part that is kept, and its end."""
        count = 1 if side_px <= self._tile_px else -(-side_px // (self._tile_px - 2 * TILE_MARGIN_PX))
        cuts = [side_px * i // count // MAP_STRIDE * MAP_STRIDE for i in range(count + 1)]
        return [
            (max(a - TILE_MARGIN_PX, 0), a, b, min(b + TILE_MARGIN_PX, side_px)) for a, b in pairwise(cuts)
        ]

    @torch.inference_mode()
    def _batch_logits(self, tiles: NDArray[np.uint8]) -> NDArray[np.float32]:
        pictures = torch.from_numpy(np.ascontiguousarray(tiles)).permute(0, 3, 1, 2).to(self.device)
        with mixed_precision(self.device):
            return self.network(pictures).float().cpu().numpy()


def _cells(start_px: int, stop_px: int) -> slice:
    return slice(start_px // MAP_STRIDE, stop_px // MAP_STRIDE)


def load(path: Path, grain_px: float | None, thorough: bool) -> NetworkSegmenter:
    info = read_info(path)
    return NetworkSegmenter(load_network(path, info), info, grain_px, thorough)
