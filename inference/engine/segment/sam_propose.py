"""Every grain in a picture, from SAM alone.

SAM is prompted on a grid, skipping points that a grain already covers. Of its answers, those are kept
that look like a grain: about the right size, sharp-edged and nearly convex. The gaps between grains
fail on convexity. Fines fail on size, and the largest of them on how poorly SAM sees them as a group.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.progress import OnProgress, Progress, ignore_progress
from inference.engine.segment.sam_masks import CELLS, INPUT_PX, Candidate, Tile, nearest_tiles, tiles_over
from inference.engine.segment.sam_model import INCLUDE, Embedding, load_sam

SIZE_RANGE = (0.45, 2.6)  # Diameters that count, as multiples of the typical one.
MIN_GRAIN_PX = 8
_CELLS_PER_GRAIN = 4.5
_MIN_SCORE = 0.6
_MIN_STABILITY = 0.75
_MIN_SOLIDITY = 0.88
_MAX_OVERLAP = 0.3
_SMALL = 0.7  # Times the typical diameter.
_FINES_MERIT_GAP = 0.1
_BATCH = 16
# Where in a grain-sized square each pass prompts.
_PASSES = [(0.25, 0.25), (0.75, 0.75), (0.75, 0.25), (0.25, 0.75), (0.5, 0), (0, 0.5), (0.5, 0.5), (0, 0)]


@dataclass(frozen=True)
class _Grain:
    outline_px: NDArray[np.float64]
    diameter_px: float
    merit: float


def propose_all(
    rgb: NDArray[np.uint8],
    grain_px: float | None = None,
    on_progress: OnProgress = ignore_progress,
    min_diameter_px: float = 0,
) -> list[NDArray[np.float64]]:
    """Outlines (N, 2) that barely overlap. `grain_px` is a rough typical diameter; None estimates it.

    `min_diameter_px` says where grains end and fines begin; without it, that is judged from the picture.
    """
    size_px = rgb.shape[1], rgb.shape[0]
    if grain_px is None:
        on_progress(Progress("Estimating the grain size", 0, None))
        grain_px = estimate_grain_px(rgb)
    if grain_px < MIN_GRAIN_PX:
        raise InputError(f"SAM cannot outline grains under {MIN_GRAIN_PX} pixels across.")
    side_px = round(grain_px * CELLS / _CELLS_PER_GRAIN)
    if max(size_px) < 1.4 * side_px:  # One slightly coarse tile instead of four.
        side_px = max(size_px)
    tiles = tiles_over(size_px, side_px, min(SIZE_RANGE[1] * grain_px, side_px / 4))
    diameters_px = min_diameter_px or SIZE_RANGE[0] * grain_px, SIZE_RANGE[1] * grain_px
    covered = np.zeros(rgb.shape[:2], np.uint8)
    grains: list[_Grain] = []
    for at in range(len(tiles)):
        on_progress(Progress("Outlining grains with SAM", at, len(tiles)))
        embedding = load_sam().encode(rgb, tiles[at])
        window_cells = min(CELLS, 2 * math.ceil(1.8 * grain_px / tiles[at].cell_px))
        for offset in _PASSES:
            points_px = _grid(tiles[at], size_px, grain_px, offset)
            columns, rows = points_px.astype(int).T
            points_px = points_px[(nearest_tiles(tiles, points_px) == at) & (covered[rows, columns] == 0)]
            found = _grains_at(embedding, points_px, window_cells, diameters_px, size_px)
            grains += found
            # A small find may be a mark on a grain, so the ground about it is prompted again.
            for grain in found:
                if grain.diameter_px > _SMALL * grain_px:
                    cv2.fillPoly(covered, [grain.outline_px.astype(np.int32)], (1,))
    on_progress(Progress("Outlining grains with SAM", len(tiles), len(tiles)))
    grains = _without_overlaps(grains, size_px)
    if not min_diameter_px:
        grains = _without_fines(grains, grain_px)
    return [np.clip(grain.outline_px, 0, size_px) for grain in grains]


def estimate_grain_px(rgb: NDArray[np.uint8]) -> float:
    """The diameter of the grain-like things that cover most of the picture's middle."""
    size_px = rgb.shape[1], rgb.shape[0]
    side_px = min(max(min(size_px), INPUT_PX // 2), INPUT_PX, max(size_px))
    tile = Tile(max(0, size_px[0] - side_px) // 2, max(0, size_px[1] - side_px) // 2, side_px)
    points_px = _grid(tile, size_px, side_px / 16, (0.5, 0.5))
    diameters_px = MIN_GRAIN_PX, side_px / 3.5
    found = _grains_at(load_sam().encode(rgb, tile), points_px, 24, diameters_px, size_px)
    grains = _without_overlaps(found, size_px)
    if len(grains) < 3:
        raise InputError("SAM found too few grains to tell their size; give a typical diameter in pixels.")
    sizes_px = np.array([grain.diameter_px for grain in grains])
    return float(np.quantile(sizes_px, 0.5, weights=sizes_px, method="inverted_cdf"))


def _grid(
    tile: Tile, size_px: tuple[int, int], spacing_px: float, offset: tuple[float, float]
) -> NDArray[np.float64]:
    xs, ys = (
        np.arange(start + shift * spacing_px, min(start + tile.side_px, length), spacing_px)
        for start, shift, length in zip((tile.left_px, tile.top_px), offset, size_px, strict=True)
    )
    return np.stack(np.meshgrid(xs, ys), axis=-1).reshape(-1, 2)


def _grains_at(
    embedding: Embedding,
    points_px: NDArray[np.float64],
    window_cells: int,
    diameters_px: tuple[float, float],
    size_px: tuple[int, int],
) -> list[_Grain]:
    grains = []
    for start in range(0, len(points_px), _BATCH):
        batch_px = points_px[start : start + _BATCH, None]
        for answers in load_sam().decode(embedding, batch_px, [INCLUDE], window_cells):
            judged = [grain for answer in answers if (grain := _judge(answer, diameters_px, size_px))]
            if judged:
                grains.append(max(judged, key=lambda grain: grain.merit))
    return grains


def _judge(answer: Candidate, diameters_px: tuple[float, float], size_px: tuple[int, int]) -> _Grain | None:
    if answer.score < _MIN_SCORE or not diameters_px[0] <= answer.diameter_px <= diameters_px[1]:
        return None
    if answer.stability < _MIN_STABILITY or answer.is_cut_off(size_px) or len(answer.outline_px) < 3:
        return None
    outline = answer.outline_px.astype(np.float32)
    area_px2 = cv2.contourArea(outline)
    solidity = area_px2 / cv2.contourArea(cv2.convexHull(outline))
    # Far from 1 for a ring, and for a mask in several pieces.
    filled = math.pi * answer.diameter_px**2 / 4 / area_px2
    if solidity < _MIN_SOLIDITY or not 0.85 < filled < 1.15:
        return None
    return _Grain(answer.outline_px, answer.diameter_px, answer.score + solidity)


def _without_fines(grains: list[_Grain], grain_px: float) -> list[_Grain]:
    """Small grains of a second size are seen as well as the large ones; clumps of fines are not."""
    large = [grain for grain in grains if grain.diameter_px > _SMALL * grain_px]
    small = [grain.merit for grain in grains if grain.diameter_px <= _SMALL * grain_px]
    if large and small and np.median([grain.merit for grain in large]) - np.median(small) > _FINES_MERIT_GAP:
        return large
    return grains


def _without_overlaps(grains: list[_Grain], size_px: tuple[int, int]) -> list[_Grain]:
    taken = np.zeros(size_px[::-1], bool)
    kept = []
    for grain in sorted(grains, key=lambda grain: -grain.merit):
        corners = np.minimum(grain.outline_px, np.array(size_px) - 1).astype(np.int32)
        left, top, width, height = cv2.boundingRect(corners)
        inside = cv2.fillPoly(np.zeros((height, width), np.uint8), [corners - (left, top)], (1,)) > 0
        there = taken[top : top + height, left : left + width]
        if there[inside].mean() < _MAX_OVERLAP:
            there |= inside
            kept.append(grain)
    return kept
