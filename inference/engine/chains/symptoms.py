"""What is odd about one chain, judged by its own rows."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import IntFlag
from itertools import product

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from inference.engine.chains.chain import Chain, Join, centres, stretches
from inference.engine.chains.joining import LONGEST_HOLE
from inference.engine.chains.poses import rate, rows_of
from inference.engine.chains.tracklets import Rows, Tracklets
from inference.engine.results import Doubt, Summary

SIZE_RATIO = 1.5
SAME_SPELL = 5  # Odd rows at most this far apart are one spell.
LONGEST_SLIDE = 45  # The longest spell of doubt during which a track may have changed grains.


class Break(IntFlag):
    """Why a chain may not be one grain across a cut."""

    GAP = 1
    UNSURE = 2  # Nobody vouches for the return after the gap.
    JUMP = 4
    TOO_LONG = 8  # The papers' rule.
    TURN = 16
    LOOK = 32
    DOUBT = 64


@dataclass(frozen=True)
class Side:
    """One row of a chain, with how the grain moved on that side of a cut."""

    tracklet: int
    frame: int
    x_px: float
    y_px: float
    vx_px: float  # In a frame.
    vy_px: float
    angle_deg: float | None
    minor_axis_px: float
    area_px2: float

    @property
    def key(self) -> str:
        return f"{self.tracklet}:{self.frame}"

    def margin_px(self, summary: Summary) -> float:
        """From its centre to the picture's nearest edge."""
        return min(self.x_px, self.y_px, summary.width_px - self.x_px, summary.height_px - self.y_px)


@dataclass(frozen=True)
class Cut:
    """Where a chain could be parted and linked otherwise. Its start has no tail, and its end no head."""

    tail: Side | None
    head: Side | None
    breaks: int = 0
    by_hand: bool = False  # A reviewer ended or began the chain here.


@dataclass(frozen=True)
class Spell:
    """Rows that are odd in one way."""

    kind: str  # "doubt", "rotation" or "size".
    start: Side
    last: int
    rows: int
    value: float  # The tracker's flags, or the area over its usual value.


@dataclass(frozen=True)
class Symptoms:
    cuts: list[Cut]
    spells: list[Spell]


def symptoms_of(tracklets: Tracklets, chain: Chain, changed_looks: Mapping[int, Sequence[int]]) -> Symptoms:
    """`changed_looks` has, by tracklet, the frames in which it stopped looking as it did just before."""
    rows = rows_of(tracklets, chain)
    steps = _odd_steps(rows, chain, tracklets.mean_minor_axis_px, changed_looks)
    doubts = stretches(np.flatnonzero(rows["doubt"] & ~np.uint8(Doubt.UNSURE_RETURN)), SAME_SPELL)
    between: dict[tuple[int, int], int] = {}
    # The rows next to a spell are often half spoilt too, so its sides are taken further out if possible.
    for (first, last), margin in product(doubts, (SAME_SPELL // 2 + 1, 1)):
        ends = first - margin, last + margin
        around = steps[max(ends[0], 0) : ends[1]]
        inside = ends[0] >= 0 and ends[1] < len(rows) and last - first < LONGEST_SLIDE
        if inside and not (around & (Break.JUMP | Break.TOO_LONG | Break.DOUBT)).any():
            between[ends] = int(np.bitwise_or.reduce(around)) & ~Break.TURN | Break.DOUBT
            around[:] = Break.DOUBT
    steps[steps == Break.DOUBT] = 0
    between |= {(at, at + 1): int(steps[at]) for at in np.flatnonzero(steps).tolist()}
    cuts, start = [], 0
    tail: Side | None = None
    breaks = 0
    for (end, following), reasons in [*sorted(between.items()), ((len(rows) - 1, 0), 0)]:
        cuts.append(Cut(tail, _side(rows[start : end + 1], chain, False), breaks))
        tail, breaks, start = _side(rows[start : end + 1], chain, True), reasons, following
    early, late = chain.segments[0], chain.segments[-1]
    cuts[0] = Cut(None, cuts[0].head, by_hand=bool(tracklets.rows(early.tracklet)["frame"][0] < early.first))
    cuts.append(Cut(tail, None, by_hand=bool(tracklets.rows(late.tracklet)["frame"][-1] > late.last)))
    return Symptoms(cuts, _spells(rows, chain, doubts))


def _odd_steps(
    rows: Rows, chain: Chain, threshold_px: float, changed_looks: Mapping[int, Sequence[int]]
) -> NDArray[np.int64]:
    """The `Break` flags between each row and the next."""
    frames, after = np.diff(rows["frame"]), rows[1:]
    flags = np.zeros(len(frames), np.int64)
    if not len(frames):
        return flags
    steps = np.diff(centres(rows)) / frames
    surprise_px = np.hypot(_surprise(steps.real), _surprise(steps.imag))
    size_px = chain.minor_axis_px
    flags[surprise_px > np.clip(5 * np.median(surprise_px), 0.35 * size_px, 0.8 * size_px)] |= Break.JUMP
    surprise_deg = _surprise(np.diff(rows["angle_deg"]) / frames)
    measured = np.isfinite(rows["rotation_sd_deg"])
    flags[(surprise_deg > max(25, 10 * np.median(surprise_deg))) & measured[1:] & measured[:-1]] |= Break.TURN
    flags[frames > 1] |= Break.GAP
    unsure = (after["doubt"] & Doubt.UNSURE_RETURN > 0) | (np.isnan(after["match"]) & (frames > 1))
    flags[unsure] |= Break.UNSURE
    for segment in chain.segments:
        changed = [f for f in changed_looks.get(segment.tracklet, ()) if segment.first < f <= segment.last]
        flags[np.searchsorted(after["frame"], changed)] |= Break.LOOK
    for segment in chain.segments[1:]:
        # A reviewer made this step. It is in question only if it jumps and the pictures did not bear it out.
        at = np.searchsorted(after["frame"], segment.first)
        flags[at] &= 0 if segment.join == Join.PICTURES else Break.JUMP
    flags[np.abs(steps) > threshold_px] |= Break.TOO_LONG
    return flags


def _surprise(steps: NDArray[np.floating]) -> NDArray[np.floating]:
    """A median keeps the edge of a real impact, so only what does not last is left."""
    return np.abs(steps - median_filter(steps, 5, mode="mirror"))


def _side(rows: Rows, chain: Chain, at_end: bool) -> Side:
    rows = rows[-4:] if at_end else rows[:4]
    row, velocity = rows[-1 if at_end else 0], rate(rows, centres(rows), at_end)
    return Side(
        tracklet=int(row["track_id"]),
        frame=int(row["frame"]),
        x_px=float(row["x_px"]),
        y_px=float(row["y_px"]),
        vx_px=float(velocity.real),
        vy_px=float(velocity.imag),
        angle_deg=float(row["angle_deg"]) if np.isfinite(row["rotation_sd_deg"]) else None,
        minor_axis_px=chain.minor_axis_px,
        area_px2=float(row["area_px2"]) if row["area_px2"] > 0 else chain.area_px2,
    )


def _spells(rows: Rows, chain: Chain, doubts: list[tuple[int, int]]) -> list[Spell]:
    found = [("doubt", a, b, float(np.bitwise_or.reduce(rows["doubt"][a : b + 1]))) for a, b in doubts]
    measured = np.isfinite(rows["rotation_sd_deg"])
    # A grain that seldom shows its angle has none to lose.
    if measured.mean() > 0.5 or (measured[0] and chain.segments[-1].extra_sd_deg is None):
        holes = [(a, b) for a, b in stretches(np.flatnonzero(~measured)) if b - a >= LONGEST_HOLE]
        lost = np.array([row for a, b in holes for row in range(a, b + 1)])
        found += [("rotation", a, b, 0) for a, b in stretches(lost, SAME_SPELL)]
    if (outlined := rows["area_px2"] > 0).any() and not chain.redrawn:
        ratio = np.where(outlined, rows["area_px2"] / np.median(rows["area_px2"][outlined]), 1)
        odd = np.flatnonzero(np.abs(np.log(ratio)) > np.log(SIZE_RATIO))
        found += [("size", a, b, float(ratio[a])) for a, b in stretches(odd, SAME_SPELL)]
    return [
        Spell(kind, _side(rows[a : b + 1], chain, False), int(rows["frame"][b]), b - a + 1, value)
        for kind, a, b, value in found
    ]
