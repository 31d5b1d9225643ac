"""A second try at doubtful rows before they are sealed, with templates that have seen what came after."""

from collections.abc import Sequence

import numpy as np

from inference.engine.results import Doubt
from inference.engine.track.locator import SURPRISE_COST, Locator, separation
from inference.engine.track.moment import Moment

SHORTFALL = 0.1  # Rows that match this much worse than usual are tried again.
FIRST_ROWS = 6  # And so are a track's first rows, which its template hardly knew.
SURE_SHORTFALL, SURE_STEP = 0.2, 0.1
SAME_START = 0.04
AMBIGUOUS = Doubt.AMBIGUOUS.value


def polish(locator: Locator, moments: Sequence[Moment], count: int) -> None:
    """Go backwards over the first `count` moments, starting each row from the one after it."""
    roster = locator.roster
    for at in reversed(range(min(count, len(moments) - 1))):
        moment, later = moments[at], moments[at + 1]
        rows, seen = moment.rows(roster), moment.seen(roster)
        seen = seen[(later.rows(roster)["id"][seen] > 0) & ~roster.grains["plain"][seen]]
        early = moment.index < roster.tracks["first_frame"][seen] + FIRST_ROWS
        slots = seen[early | (rows["shortfall"][seen] > SHORTFALL) | (rows["doubt"][seen] == AMBIGUOUS)]
        if not len(slots):
            continue
        own, after = moment.grid_poses(roster, slots), later.grid_poses(roster, slots)
        both = (rows["id"] > 0) & (later.rows(roster)["id"] > 0)
        drift = np.median(rows["pose"][both] - later.rows(roster)["pose"][both], axis=0)
        fits = np.tile(roster.fits[slots], 2)
        fits["pose"], fits["roll_px"] = np.r_[own, after + drift], np.tile(rows["roll_px"][slots], (2, 1))
        # Two starts this close would end at the same pose.
        apart = separation(own, after + drift, roster.diameters_px(slots)) > SAME_START
        tried = np.r_[np.ones(len(slots), bool), apart]
        registered, fits["match"] = fits[tried], -9
        locator.register(moment, np.r_[slots, slots[apart]], registered)
        fits[tried] = registered
        fits = fits.reshape(2, -1)
        steps = separation(fits["pose"], after + drift, roster.diameters_px(slots))
        merits = fits["match"] - SURPRISE_COST * np.log1p((steps / 0.04) ** 2) - [[0], [0.01]]
        chosen = merits.argmax(0), np.arange(len(slots))
        best, doubts, next_rows = fits[chosen], rows["doubt"][slots], later.rows(roster)[slots]
        # Of two poses that matched alike, the one that leads straight to a sure row was the right one.
        sure_next = (next_rows["doubt"] == 0) & (next_rows["shortfall"] < SURE_SHORTFALL)
        doubts[sure_next & (doubts == AMBIGUOUS) & (steps[chosen] < SURE_STEP)] = 0
        # The template may have been started afresh since, and know nothing of this frame.
        usable = best["match"] > np.minimum(rows["match"][slots] - 0.1, 0.45)
        moment.record(roster, slots[usable], best[usable], doubts[usable])
