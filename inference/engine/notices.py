"""Faults of the footage that show in the tracks: repeated or dropped frames, and too fast motion."""

from collections import deque
from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.results import Doubt, Notice

MOVING_PX = 0.5
FEWEST_MOVING = 3
MAX_LISTED = 1000

REPEATED = "The picture repeats the one before at {}; speeds and accelerations near there are wrong."
LATE = "The file's clock shows dropped frames before {}; times and speeds allow for that."
UNMARKED = (
    "Frames seem to be missing before {}, and the file's clock does not show it; "
    "times after that are too early."
)
TOO_FAST = (
    "Some grains move too far between frames to be followed surely at {}; "
    "their rows are marked suspect. Film at a higher rate."
)

Positions = tuple[NDArray[np.int32], NDArray[np.complex128]]  # Track ids in order, and where they are.


def find_notices(blocks: Iterable[pa.Table]) -> list[Notice]:
    numbers: list[int] = []
    repeated, jumped, too_fast, times_s = [], [], [], []
    recent: deque[Positions] = deque(maxlen=4)
    for frame, time_s, positions, doubts in _frames(blocks):
        if numbers and frame != numbers[-1] + 1:
            recent.clear()
        recent.append(positions)
        numbers.append(frame)
        times_s.append(time_s)
        if (doubts & Doubt.TOO_FAST).any():
            too_fast.append(frame)
        if len(recent) == 4:
            stalled, leapt = _odd_middle_step(recent)
            repeated += [frame - 1] * stalled
            jumped += [frame - 1] * leapt
    steps_s = np.diff(times_s) / np.diff(numbers)
    late = np.array(numbers[1:], int)[steps_s > 1.5 * np.median(steps_s)].tolist() if len(steps_s) else []
    # A repeat that stands in for a lost frame is followed by a double step.
    unmarked = sorted(set(jumped) - set(late) - {frame + 1 for frame in repeated})
    found = [
        ("repeated_frames", repeated, REPEATED),
        ("dropped_frames", late, LATE),
        ("dropped_frames", unmarked, UNMARKED),
        ("too_fast", too_fast, TOO_FAST),
    ]
    return [Notice(kind, text.format(_named(at)), at[:MAX_LISTED]) for kind, at, text in found if at]


def _named(frames: list[int]) -> str:
    more = f" and {len(frames) - 5:,} more" if len(frames) > 5 else ""
    return f"frame{'s' if len(frames) > 1 else ''} {', '.join(map(str, frames[:5]))}{more}"


def _frames(blocks: Iterable[pa.Table]) -> Iterator[tuple[int, float, Positions, NDArray[np.uint8]]]:
    for block in blocks:
        frames, times_s, ids, x, y, doubts = (
            block[name].to_numpy() for name in ("frame", "time_s", "track_id", "x_px", "y_px", "doubt")
        )
        starts, points = np.unique(frames, return_index=True)[1], x + 1j * y
        for start, stop in zip(starts, [*starts[1:], len(frames)], strict=False):
            yield (
                int(frames[start]),
                times_s[start],
                (ids[start:stop], points[start:stop]),
                doubts[start:stop],
            )


def _odd_middle_step(recent: Iterable[Positions]) -> tuple[bool, bool]:
    """Whether, of three steps, the middle one is none or is doubled for nearly all moving grains."""
    ids, counts = np.unique(np.concatenate([ids for ids, _ in recent]), return_counts=True)
    before, middle, after = np.diff(
        [points[np.searchsorted(own, ids[counts == 4])] for own, points in recent], axis=0
    )
    least = np.minimum(np.abs(before), np.abs(after))
    # A vibrating bed stands still for a moment each time that it turns back.
    moving = (least > MOVING_PX) & ((before * after.conj()).real > 0)
    if moving.sum() < FEWEST_MOVING:
        return False, False
    usual = (before + after)[moving] / 2
    steady = np.abs(before - after)[moving] < 0.5 * np.abs(usual)
    stalled = np.abs(middle[moving]) < 0.15 * least[moving]
    leapt = steady & ((middle[moving] * usual.conj()).real > 1.7 * np.abs(usual) ** 2)
    return bool(stalled.mean() > 0.9), bool(leapt.mean() > 0.6)
