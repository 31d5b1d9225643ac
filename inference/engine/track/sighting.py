"""One segmentation of a frame, measured for the tracker."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.segment import Segmentation
from inference.engine.track.grain import FINE_CELLS
from inference.engine.track.shape import INSIDE, OUTSIDE_PICTURE, ids_under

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
        _overlaps(grains, slots, np.ascontiguousarray(poses), self.ids, len(self.labels), found)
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
    count: int,
    out: NDArray[np.void],
) -> None:
    under, shared = np.empty(FINE_CELLS, np.int32), np.zeros(count)
    for at, slot in enumerate(slots):
        grain, found = grains[slot], out[at]
        ids_under(grain, poses[at], ids, under)
        occupancy, cell_px2 = grain["occupancy"], grain["cell_px"] ** 2
        for i in range(FINE_CELLS):
            if occupancy[i] >= INSIDE and under[i] != OUTSIDE_PICTURE:
                shared[under[i]] += cell_px2
                found["own_px2"] += cell_px2
        for other in under:
            if other > 0 and shared[other] > 0:
                if shared[other] > found["shared_px2"]:
                    found["second_id"], found["second_px2"] = found["id"], found["shared_px2"]
                    found["id"], found["shared_px2"] = other, shared[other]
                elif shared[other] > found["second_px2"]:
                    found["second_id"], found["second_px2"] = other, shared[other]
                shared[other] = 0
