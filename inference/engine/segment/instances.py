"""From a network's maps to separate grains: a watershed on the predicted depth inside a grain."""

import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.special import expit

from inference.engine.jit import kernel
from inference.engine.segment.segmentation import Segmentation

SADDLE_SHARE = 0.6  # Two hills are one grain if the pass between them is this high, against the lower.
MIN_PEAK = 0.58  # A lower hill is no grain.


def separate_grains(
    logits: NDArray[np.float32], size_px: tuple[int, int], labels: list[str], min_area_px: float
) -> Segmentation:
    """`logits` is (2 + classes, h, w), and covers exactly a picture of `size_px` (width, height)."""
    grain = logits[0]
    depth = expit(logits[1])
    basins, peaks = _flood(cv2.convertScaleAbs(depth, alpha=255), grain > 0, SADDLE_SHARE, MIN_PEAK)
    # Reaching one cell further leaves it to the enlarged map to place the edge.
    grown = np.where(
        grain > 0, basins, cv2.dilate(basins.astype(np.float32), np.ones((3, 3))).astype(np.int32)
    )
    ids, areas_px = _enlarge(grown, len(peaks), cv2.resize(grain, size_px))
    kept = np.flatnonzero(areas_px[1:] >= max(min_area_px, 4)) + 1
    renumber = np.zeros(len(peaks), np.int32)
    renumber[kept] = np.arange(1, len(kept) + 1)
    _renumber(ids, renumber)

    inside = np.flatnonzero(basins)
    owners = basins.ravel()[inside]

    def mean_inside(values: NDArray[np.float32]) -> NDArray[np.float64]:
        totals = np.bincount(owners, values, len(peaks))
        return (totals / np.maximum(np.bincount(owners, minlength=len(peaks)), 1))[kept]

    votes = [mean_inside(channel.ravel()[inside]) for channel in logits[2:]] or [np.zeros(len(kept))]
    scores = mean_inside(expit(grain.ravel()[inside])) * peaks[kept]
    return Segmentation(ids, [labels[best] for best in np.argmax(votes, 0)], scores.astype(np.float32))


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
    ids, areas_px = np.zeros((height, width), np.int32), np.zeros(count, np.int64)
    columns = ((np.arange(width) + 0.5) * (basins.shape[1] / width)).astype(np.int32)
    for y in range(height):
        row = basins[int((y + 0.5) * basins.shape[0] / height)]
        for x in range(width):
            if grain[y, x] > 0:
                ids[y, x] = row[columns[x]]
                areas_px[row[columns[x]]] += 1
    return ids, areas_px


@kernel
def _renumber(ids: NDArray[np.int32], numbers: NDArray[np.int32]) -> None:
    for y in range(ids.shape[0]):
        for x in range(ids.shape[1]):
            ids[y, x] = numbers[ids[y, x]]
