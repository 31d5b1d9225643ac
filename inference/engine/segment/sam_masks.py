"""The tiles that SAM looks at, and the masks that it answers with, as outlines in the picture."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
from numpy.typing import NDArray

INPUT_PX = 1024
CELLS = 64  # The encoder's grid, each way.
_SMOOTHING = 4  # Logits are interpolated this much before they are traced.


@dataclass(frozen=True)
class Tile:
    left_px: int
    top_px: int
    side_px: int

    @property
    def cell_px(self) -> float:
        return self.side_px / CELLS

    @property
    def centre_px(self) -> NDArray[np.float64]:
        return np.array([self.left_px, self.top_px]) + self.side_px / 2


def tiles_over(size_px: tuple[int, int], side_px: int, overlap_px: float) -> list[Tile]:
    def starts(length_px: int) -> list[int]:
        spare_px = max(0, length_px - side_px)
        count = 1 + math.ceil(spare_px / (side_px - overlap_px))
        return [round(start) for start in np.linspace(0, spare_px, count)]

    return [Tile(left, top, side_px) for top in starts(size_px[1]) for left in starts(size_px[0])]


def click_tiles(size_px: tuple[int, int]) -> list[Tile]:
    """A large picture is cut up, because shrinking it to SAM's input would blur small grains."""
    side_px = min(max(min(size_px), INPUT_PX // 2), INPUT_PX)
    if max(size_px) < 1.4 * side_px:
        side_px = max(size_px)
    return tiles_over(size_px, side_px, side_px / 5)


def nearest_tiles(tiles: list[Tile], points_px: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each of (N, 2) points, the tile in which it lies farthest from an edge."""
    centres_px = np.array([tile.centre_px for tile in tiles])
    return np.linalg.norm(points_px[:, None] - centres_px, axis=2).argmin(axis=1)


@dataclass(frozen=True)
class Candidate:
    logits: NDArray[np.float32]  # A square window, positive inside.
    score: float  # SAM's own estimate of its IoU.
    origin_px: NDArray[np.float64]  # The window's top-left corner.
    step_px: float  # Picture pixels for each logit.

    @cached_property
    def diameter_px(self) -> float:
        """Of a disc with the mask's area."""
        return 2 * self.step_px * math.sqrt(np.count_nonzero(self.logits > 0) / math.pi)

    @property
    def stability(self) -> float:
        """Near 1 where the edge is sharp: the mask hardly changes with the threshold."""
        return int(np.count_nonzero(self.logits > 1)) / max(1, int(np.count_nonzero(self.logits > -1)))

    @cached_property
    def outline_px(self) -> NDArray[np.float64]:
        """The largest part, (N, 2); empty where the mask is."""
        left, top, width, height = cv2.boundingRect((self.logits > 0).astype(np.uint8))
        corner = np.array([max(left - 1, 0), max(top - 1, 0)])
        part = self.logits[corner[1] : top + height + 1, corner[0] : left + width + 1]
        fine = cv2.resize(part, None, fx=_SMOOTHING, fy=_SMOOTHING, interpolation=cv2.INTER_LINEAR)
        # The tracing runs through the outermost pixels' centres; growing down and right makes those corners.
        grown = cv2.dilate(np.pad(fine > 0, (0, 1)).astype(np.uint8), np.ones((2, 2), np.uint8))
        parts, _ = cv2.findContours(grown, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_NONE)
        if not parts:
            return np.empty((0, 2))
        largest = max(parts, key=cv2.contourArea)
        points = cv2.approxPolyDP(largest, max(1.0, len(largest) / 400), True)[:, 0]
        return (points / _SMOOTHING + corner) * self.step_px + self.origin_px

    def is_cut_off(self, size_px: tuple[int, int]) -> bool:
        """Whether it runs into an edge of its window that is not the picture's own."""
        far_px = self.origin_px + len(self.logits) * self.step_px
        edges = (self.logits[:, 0], self.logits[0], self.logits[:, -1], self.logits[-1])
        inner = (*(self.origin_px > 0), *(far_px < np.array(size_px) - 0.5))
        return any(inside and edge.max() > 0 for edge, inside in zip(edges, inner, strict=True))
