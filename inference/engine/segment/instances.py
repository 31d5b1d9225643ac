"""From a network's maps to separate grains: a watershed on the predicted depth inside a grain."""

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.segment.segmentation import Segmentation

SADDLE_SHARE = 0.6  # Two hills are one grain if the pass between them is this high, against the lower.
MIN_PEAK = 0.58  # A lower hill is no grain.


def separate_grains(
    logits: NDArray[np.float32], size_px: tuple[int, int], labels: list[str], min_area_px: float
) -> Segmentation:
    """`logits` is (2 + classes, h, w), and covers exactly a picture of `size_px` (width, height)."""
    grain, depth = logits[0], np.asarray(cv2.convertScaleAbs(_sigmoid(logits[1]), alpha=255), np.uint8)
    basins, peaks = _flood(depth, grain > 0, SADDLE_SHARE, MIN_PEAK)
    ids, areas_px = _enlarge(_grow(basins, grain), len(peaks), cv2.resize(grain, size_px))
    kept = np.flatnonzero(areas_px[1:] >= max(min_area_px, 4)) + 1
    renumber = np.zeros(len(peaks), np.int32)
    renumber[kept] = np.arange(1, len(kept) + 1)
    if len(kept) < len(peaks) - 1:
        _renumber(ids, renumber)

    votes = [_means(basins, len(peaks), channel)[kept] for channel in logits[2:]] or [np.zeros(len(kept))]
    scores = (_means(basins, len(peaks), _sigmoid(grain)) * peaks)[kept]
    return Segmentation(ids, [labels[best] for best in np.argmax(votes, 0)], scores.astype(np.float32))


def _sigmoid(logits: NDArray[np.float32]) -> NDArray[np.float32]:
    """Several times as fast as SciPy's."""
    return (np.tanh(logits * 0.5) * 0.5 + 0.5).astype(np.float32, copy=False)


@kernel
def _means(basins: NDArray[np.int32], count: int, values: NDArray[np.float32]) -> NDArray[np.float64]:
    totals, cells = np.zeros(count), np.zeros(count)
    for y in range(basins.shape[0]):
        for x in range(basins.shape[1]):
            if basins[y, x]:
                totals[basins[y, x]] += values[y, x]
                cells[basins[y, x]] += 1
    return totals / np.maximum(cells, 1)


@kernel
def _grow(basins: NDArray[np.int32], grain: NDArray[np.float32]) -> NDArray[np.int32]:
    """Reaching one cell further leaves it to the enlarged map to place the edge."""
    grown, (height, width) = basins.copy(), basins.shape
    for y in range(height):
        above, own, below = basins[max(y - 1, 0)], basins[y], basins[min(y + 1, height - 1)]
        tallest = np.maximum(np.maximum(above, own), below)
        for x in range(width):
            if grain[y, x] <= 0:
                grown[y, x] = max(tallest[max(x - 1, 0)], tallest[x], tallest[min(x + 1, width - 1)])
    return grown


@kernel
def _root(parent: NDArray[np.int32], basin: int) -> int:
    while parent[basin] != basin:
        parent[basin] = parent[parent[basin]]
        basin = parent[basin]
    return basin


@kernel
def _flood(
    depth: NDArray[np.uint8], inside: NDArray[np.bool_], saddle_share: float, min_peak: float
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Basins numbered from 1, and each one's peak. Cells join their highest neighbour, highest first."""
    height, width = depth.shape
    starts = np.zeros(257, np.int64)
    for y in range(height):
        for x in range(width):
            starts[256 - depth[y, x]] += inside[y, x]
    starts = np.cumsum(starts)
    order = np.empty((starts[-1], 2), np.int32)
    for y in range(height):
        for x in range(width):
            if inside[y, x]:
                at = starts[255 - depth[y, x]]
                order[at, 0], order[at, 1] = y, x
                starts[255 - depth[y, x]] += 1

    basins = np.zeros((height, width), np.int32)
    parent, peak, count = np.zeros(len(order) + 1, np.int32), np.zeros(len(order) + 1, np.float32), 0
    for at in range(len(order)):
        y, x = order[at, 0], order[at, 1]
        level, own, own_level = depth[y, x] / 255, 0, -1
        for down, across in ((-1, 0), (1, 0), (0, -1), (0, 1)):
            v, u = y + down, x + across
            if v < 0 or u < 0 or v >= height or u >= width or basins[v, u] == 0:
                continue
            other = _root(parent, basins[v, u])
            if own and other != own:
                low, high = (own, other) if peak[own] < peak[other] else (other, own)
                # A foothill that is too low to be a grain joins only if it hardly stands out.
                if level >= saddle_share * peak[low] or peak[low] - level < 0.1:
                    parent[low], own, other = high, high, high
            if depth[v, u] > own_level:
                own, own_level = other, depth[v, u]
        if own == 0:
            count += 1
            own, parent[count], peak[count] = count, count, level
        basins[y, x] = own

    numbers, peaks = np.zeros(count + 1, np.int32), [np.float32(0)]
    for basin in range(1, count + 1):
        if parent[basin] == basin and peak[basin] >= min_peak:
            numbers[basin] = len(peaks)
            peaks.append(peak[basin])
    for at in range(len(order)):
        y, x = order[at, 0], order[at, 1]
        basins[y, x] = numbers[_root(parent, basins[y, x])]
    return basins, np.array(peaks)


@kernel
def _enlarge(
    basins: NDArray[np.int32], count: int, grain: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    height, width = grain.shape
    ids, areas_px = np.empty((height, width), np.int32), np.zeros(count, np.int64)
    columns = ((np.arange(width) + 0.5) * (basins.shape[1] / width)).astype(np.int32)
    for y in range(height):
        row = basins[int((y + 0.5) * basins.shape[0] / height)]
        line, inside = ids[y], grain[y]
        for x in range(width):
            line[x] = row[np.uint32(columns[x])] * (inside[x] > 0)
        start = 0
        for x in range(1, width + 1):
            if x == width or line[x] != line[start]:
                areas_px[line[start]] += x - start
                start = x
    return ids, areas_px


@kernel
def _renumber(ids: NDArray[np.int32], numbers: NDArray[np.int32]) -> None:
    for y in range(ids.shape[0]):
        for x in range(ids.shape[1]):
            ids[y, x] = numbers[ids[y, x]]
