"""One segmentation of a frame, measured for the tracker."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.segment import Segmentation
from inference.engine.track.grain import FINE_CELLS
from inference.engine.track.shape import INSIDE, OUTSIDE_PICTURE, ids_under

NO_ID = np.int32(2**31 - 1)

# How a tracked grain lies on a segmentation. Ids count from 1; 0 is none.
OVERLAP = np.dtype(
    [("id", "i8"), ("shared_px2", "f8"), ("second_id", "i8"), ("second_px2", "f8"), ("own_px2", "f8")],
    align=True,
)


class Sighting:
    """Arrays are indexed by the segmentation's ids, so entry 0 is the background's and means nothing."""

    def __init__(self, found: Segmentation) -> None:
        self.ids, self.labels, self.scores = found.ids, ["", *found.labels], np.r_[0, found.scores]
        self.areas_px2, self.centres_px, self.reaches_px = _measure(found.ids, len(self.labels))
        self.cut_off = np.zeros(len(self.labels), bool)
        self.cut_off[np.r_[found.ids[[0, -1]].ravel(), found.ids[:, [0, -1]].ravel()]] = True

    def overlaps(
        self, grains: NDArray[np.void], slots: NDArray[np.int64], poses: NDArray[np.float64]
    ) -> NDArray[np.void]:
        found = np.zeros(len(slots), OVERLAP)
        _overlaps(grains, slots, np.ascontiguousarray(poses), self.ids, found)
        return found


@kernel
def _measure(
    ids: NDArray[np.int32], count: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    areas, centres, reaches = np.zeros(count), np.zeros((count, 2)), np.zeros(count)
    runs = []
    for y in range(ids.shape[0]):
        row, start = ids[y], 0
        for x in range(1, len(row) + 1):
            if x == len(row) or row[x] != row[start]:
                if row[start]:
                    runs.append((row[start], y + 0.5, start, x))
                start = x
    for owner, middle, start, stop in runs:
        areas[owner] += stop - start
        centres[owner, 0] += (stop - start) * (start + stop) / 2
        centres[owner, 1] += (stop - start) * middle
    areas[0] = 1
    for owner in range(count):
        centres[owner, 0] /= areas[owner]
        centres[owner, 1] /= areas[owner]
    for owner, middle, start, stop in runs:
        across = max(centres[owner, 0] - start, stop - centres[owner, 0])
        reaches[owner] = max(reaches[owner], np.hypot(across, middle - centres[owner, 1]))
    return areas, centres, reaches


@kernel
def _overlaps(
    grains: NDArray[np.void],
    slots: NDArray[np.int64],
    poses: NDArray[np.float64],
    ids: NDArray[np.int32],
    out: NDArray[np.void],
) -> None:
    under = np.empty(FINE_CELLS, np.int32)
    for at, slot in enumerate(slots):
        grain, found = grains[slot], out[at]
        ids_under(grain, poses[at], ids, under)
        occupancy, cell_px2 = grain["occupancy"], grain["cell_px"] ** 2
        for i in range(FINE_CELLS):
            under[i] = under[i] if occupancy[i] >= INSIDE else OUTSIDE_PICTURE
        found["own_px2"], other = (
            _count(under, np.int32(OUTSIDE_PICTURE), False) * cell_px2,
            _next_id(under, NO_ID),
        )
        while other > 0:  # A grain lies on few outlines, and these passes are vectorised.
            shared_px2 = _count(under, other, True) * cell_px2
            if shared_px2 > found["shared_px2"]:
                found["second_id"], found["second_px2"] = found["id"], found["shared_px2"]
                found["id"], found["shared_px2"] = other, shared_px2
            elif shared_px2 > found["second_px2"]:
                found["second_id"], found["second_px2"] = other, shared_px2
            other = _next_id(under, other)


@kernel
def _count(ids: NDArray[np.int32], wanted: np.int32, equal: bool) -> int:
    count = 0
    for i in range(len(ids)):
        count += (ids[i] == wanted) == equal
    return count


@kernel
def _next_id(ids: NDArray[np.int32], below: np.int32) -> np.int32:
    largest = np.int32(0)
    for i in range(len(ids)):
        largest = max(largest, ids[i] if ids[i] < below else np.int32(0))
    return largest
