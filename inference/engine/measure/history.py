"""What each track has done since it began, carried from one chunk to the next."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.measure.deferred import kernel
from inference.engine.measure.geometry import Points

Floats = NDArray[np.float64]


class Travel:
    def __init__(self, tracks: int) -> None:
        self.start, self.last = np.full((2, tracks), np.nan, complex)
        self.last_frame = np.zeros(tracks, np.int64)
        self.path = np.zeros(tracks)

    def advance(
        self, index: NDArray[np.int64], frames: NDArray[np.int64], at: Points
    ) -> tuple[Floats, Floats]:
        """Each row's step from the frame before (NaN after a gap), and its path so far."""
        return _travel(self.start, self.last, self.last_frame, self.path, index, frames, at)


class Turning:
    def __init__(self, tracks: int, period: float = 0) -> None:
        """With a `period`, the angles are known only modulo it and are unwrapped."""
        self.start, self.last = np.full((2, tracks), np.nan)
        self.last_frame = np.zeros(tracks, np.int64)
        self.period = float(period)

    def advance(
        self, index: NDArray[np.int64], frames: NDArray[np.int64], angles: Floats
    ) -> tuple[Floats, Floats]:
        """Each row's turn from the frame before (NaN after a gap), and since its first angle."""
        return _turn(self.start, self.last, self.last_frame, self.period, index, frames, angles)


@kernel
def _travel(
    start: Points,
    last: Points,
    last_frame: NDArray[np.int64],
    path: Floats,
    index: NDArray[np.int64],
    frames: NDArray[np.int64],
    at: Points,
) -> tuple[Floats, Floats]:
    steps, paths = np.full(len(at), np.nan), np.full(len(at), np.nan)
    for row, track in enumerate(index):
        if np.isnan(at[row]):
            continue
        if np.isnan(start[track]):
            start[track] = at[row]
        else:
            step = abs(at[row] - last[track])
            path[track] += step
            if frames[row] == last_frame[track] + 1:
                steps[row] = step
        last[track], last_frame[track], paths[row] = at[row], frames[row], path[track]
    return steps, paths


@kernel
def _turn(
    start: Floats,
    last: Floats,
    last_frame: NDArray[np.int64],
    period: float,
    index: NDArray[np.int64],
    frames: NDArray[np.int64],
    angles: Floats,
) -> tuple[Floats, Floats]:
    steps, totals = np.full(len(angles), np.nan), np.full(len(angles), np.nan)
    for row, track in enumerate(index):
        angle = angles[row]
        if np.isnan(angle):
            continue
        if np.isnan(start[track]):
            start[track] = angle
        else:
            if period:
                angle -= period * np.rint((angle - last[track]) / period)
            if frames[row] == last_frame[track] + 1:
                steps[row] = angle - last[track]
        last[track], last_frame[track], totals[row] = angle, frames[row], angle - start[track]
    return steps, totals
