"""From the file's timestamps to the time at which each frame was captured."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

SAMPLE_FRAMES = 256  # The clock is fitted to this many frames from the start.
LONGEST_STEP = 3.5  # In frame times. A longer pause is a gap, which no filter crosses.


@dataclass(frozen=True)
class Clock:
    """The rates are NaN where they are unknown."""

    stored_fps: float
    capture_fps: float
    mean_fps: float  # Frames present per second of capture; below the capture rate if some were dropped.
    rounded: bool  # A steady rate whose timestamps were rounded to milliseconds, as in MKV and WebM.

    @classmethod
    def fit(
        cls, frames: NDArray[np.integer], file_s: NDArray[np.float64], capture_fps: float | None
    ) -> Clock:
        """From distinct frames in order, with their times in the file."""
        frames, file_s = frames[:SAMPLE_FRAMES], file_s[:SAMPLE_FRAMES]
        steps_s = np.diff(file_s)
        if not np.any(steps_s > 0):
            return cls(np.nan, capture_fps or np.nan, capture_fps or np.nan, rounded=False)
        # A dropped frame makes a step of two frame times, and must not lower the rate.
        per_frame_s = (steps_s / np.diff(frames))[steps_s > 0]
        ticks = np.maximum(np.rint(steps_s / np.percentile(per_frame_s, 50, method="lower")), 1)
        regular = ticks <= LONGEST_STEP * np.diff(frames)
        elapsed = [np.append(0, np.cumsum(steps[regular])) for steps in (ticks, steps_s)]
        stored_fps = float(1 / np.polyfit(elapsed[0], elapsed[1], 1)[0])
        whole_ms = np.allclose(file_s * 1000, np.rint(file_s * 1000), rtol=0, atol=1e-4)
        steady = np.all(np.abs(steps_s - ticks / stored_fps)[regular] < 0.00101)
        rate = capture_fps or stored_fps
        present = np.diff(frames)[regular].sum() / ticks[regular].sum()
        return cls(stored_fps, rate, float(rate * present), rounded=bool(whole_ms and steady))

    def times_s(self, frames: NDArray[np.integer], file_s: NDArray[np.float64]) -> NDArray[np.float64]:
        if np.isnan(self.stored_fps):
            return np.asarray(frames / self.capture_fps)
        return file_s * (self.stored_fps / self.capture_fps)

    def steps_s(self, frames: NDArray[np.integer], times_s: NDArray[np.float64]) -> NDArray[np.float64]:
        """Time from each distinct frame to the next; NaN across a gap."""
        ticks = np.diff(times_s) * self.capture_fps
        if self.rounded:  # Half a millisecond is 12% of a step at 240 frames/s.
            ticks = np.where(
                np.abs(ticks - np.rint(ticks)) < 0.00101 * self.stored_fps, np.rint(ticks), ticks
            )
        joined = (np.diff(frames) == 1) & (ticks > 0) & (ticks <= LONGEST_STEP)
        return np.where(joined, ticks / self.capture_fps, np.nan)


def fit_clock(blocks: Iterator[pa.Table], capture_fps: float | None) -> tuple[Clock, Iterator[pa.Table]]:
    """Reads ahead for the clock, and gives the whole stream back."""
    ahead, frames, times_s = [], np.empty(0, np.int64), np.empty(0)
    for block in blocks:
        ahead.append(block)
        distinct, first_rows = np.unique(block["frame"].to_numpy(), return_index=True)
        frames, times_s = (
            np.append(frames, distinct),
            np.append(times_s, block["time_s"].to_numpy()[first_rows]),
        )
        if len(frames) >= SAMPLE_FRAMES:
            break
    return Clock.fit(frames, times_s, capture_fps), chain(ahead, blocks)
