"""A chain's rows: its tracklets' rows moved by its segments, and those that bridge its gaps."""

from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inference.engine.chains.chain import LAST_FRAME, Chain, Join, centres, turned
from inference.engine.chains.tracklets import ROW, Rows, Tracklets
from inference.engine.results import Doubt

ORIGINS = ["tracked", "joined", "added", "edited", "bridged"]
SEGMENT = np.dtype(
    [
        ("tracklet", "i8"),
        ("first", "i8"),
        ("last", "i8"),
        ("turn_deg", "f8"),
        ("shift_px", "c16"),
        ("extra_sd_px", "f8"),
        ("extra_sd_deg", "f8"),
        ("confirmed", "?"),
        ("unconfirmed", "?"),
        ("origin", "i1"),
        ("redrawn", "?"),
    ]
)
_STEPS_FOR_A_RATE = 3


@lru_cache(maxsize=8192)
def segment_table(chain: Chain) -> NDArray[Any]:
    records, joined = [], False
    for each in chain.segments:
        joined |= each.join != Join.NONE or each.tracklet != chain.segments[0].tracklet
        origins = {"edited": each.turned or chain.redrawn, "added": each.tracklet < 0, "joined": joined}
        origin = next((name for name, holds in origins.items() if holds), "tracked")
        sd_deg = np.nan if each.extra_sd_deg is None else each.extra_sd_deg
        place = (each.tracklet, each.first, each.last, each.turn_deg, complex(*each.shift_px))
        join = (each.join == Join.PICTURES, each.join == Join.MOTION)
        records.append((*place, each.extra_sd_px, sd_deg, *join, ORIGINS.index(origin), chain.redrawn))
    return np.array(records, SEGMENT)


def move(rows: Any, segments: NDArray[Any]) -> None:
    """Applies to each row its segment. `rows` is anything that holds the pose columns by name."""
    shift_px = turned(segments["shift_px"], rows["angle_deg"])
    rows["x_px"] += shift_px.real
    rows["y_px"] += shift_px.imag
    rows["angle_deg"] += segments["turn_deg"]
    rows["position_sd_px"][:] = np.hypot(rows["position_sd_px"], segments["extra_sd_px"])
    rows["rotation_sd_deg"][:] = np.hypot(rows["rotation_sd_deg"], segments["extra_sd_deg"])
    opens = rows["frame"] == segments["first"]
    rows["doubt"][opens & segments["confirmed"]] &= ~np.uint8(Doubt.UNSURE_RETURN)
    rows["doubt"][opens & segments["unconfirmed"]] |= np.uint8(Doubt.UNSURE_RETURN)


def rows_of(tracklets: Tracklets, chain: Chain, first: int = 0, last: int = LAST_FRAME) -> Rows:
    """What was observed, without bridges. `track_id` still names each row's tracklet."""
    pieces = [
        tracklets.rows(each.tracklet, max(each.first, first), min(each.last, last)) for each in chain.segments
    ]
    # As bytes: NumPy copies records field by field, which is ten times slower.
    rows = np.concatenate([piece.view(np.uint8) for piece in pieces]).view(ROW)
    move(rows, np.repeat(segment_table(chain), [len(piece) for piece in pieces]))
    return rows


def rate(rows: Rows, values: NDArray[Any], at_end: bool) -> Any:
    """Change in a frame over the last few rows, or the first few, that have no gap between them."""
    near = slice(-_STEPS_FOR_A_RATE - 1, None) if at_end else slice(_STEPS_FOR_A_RATE + 1)
    steps = np.diff(values[near])[np.diff(rows["frame"][near]) == 1]
    return steps.mean() if len(steps) else values.dtype.type(0)


@lru_cache(maxsize=8192)
def bridges_of(tracklets: Tracklets, chain: Chain) -> Rows:
    gaps = [(before.last, after.first) for before, after in pairwise(chain.segments) if after.bridged]
    if not gaps:
        return np.empty(0, ROW)
    rows = rows_of(tracklets, chain)
    afters = np.searchsorted(rows["frame"], [after for _, after in gaps])
    return np.concatenate([_bridge(rows[:at], rows[at:], tracklets.times_s) for at in afters])


def _bridge(before: Rows, after: Rows, times_s: NDArray[np.float64]) -> Rows:
    """A straight line. Its uncertainty grows with how much the motion changed while the grain was unseen."""
    before, after = before[-_STEPS_FOR_A_RATE - 1 :], after[: _STEPS_FOR_A_RATE + 1]
    start, end = before[-1], after[0]
    length = end["frame"] - start["frame"]
    rows = np.zeros(length - 1, ROW)
    rows["frame"] = np.arange(start["frame"] + 1, end["frame"])
    rows["time_s"] = times_s[rows["frame"]]
    share = (rows["frame"] - start["frame"]) / length
    if end["time_s"] > start["time_s"]:
        share = (rows["time_s"] - start["time_s"]) / (end["time_s"] - start["time_s"])
    for name in ("x_px", "y_px", "angle_deg"):
        rows[name] = start[name] + share * (end[name] - start[name])
    for name, early, late in (
        ("position_sd_px", centres(before), centres(after)),
        ("rotation_sd_deg", before["angle_deg"], after["angle_deg"]),
    ):
        line = (late[0] - early[-1]) / length
        bend = max(abs(rate(before, early, True) - line), abs(rate(after, late, False) - line))
        rows[name] = np.hypot(np.maximum(start[name], end[name]), bend * length * share * (1 - share))
    rows["match"] = rows["area_px2"] = np.nan
    return rows
