"""Changing the frames still in memory: tracking a found grain backwards, and trimming a lost one."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from inference.engine.results import Doubt
from inference.engine.track.locator import FADING, SAME_POSE, WEAK, Locator, separation
from inference.engine.track.moment import Moment
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots, as_points

SAFE_TURN = 0.6 * np.pi  # A larger turn while unseen could as well have gone the other way round.


def lose(roster: Roster, moments: Sequence[Moment], slots: Slots) -> None:
    """A grain that is being covered can be dragged along by what covers it, so its last weak rows go."""
    roster.tracks["active"][slots] = False
    for moment in reversed(moments):
        if not len(slots):
            break
        rows = moment.rows(roster)
        good = (rows["id"][slots] > 0) & (rows["shortfall"][slots] < FADING)
        roster.fits["pose"][slots[good]] = moment.grid_poses(roster, slots[good])
        dragged = slots[(rows["id"][slots] > 0) & ~good]
        roster.tracks["velocity"][dragged] *= 0.5
        rows["id"][dragged], roster.tracks["last_frame"][dragged] = 0, moment.index - 1
        slots = slots[~good]


def look_back(
    locator: Locator, moments: Sequence[Moment], slots: Slots, last_angles: NDArray[np.float64]
) -> None:
    """Fill in or correct the rows of `slots` before the newest moment.

    `last_angles` are the angles at which they were last seen; NaN for new grains.
    """
    roster, tracks, last_angles = locator.roster, locator.roster.tracks, last_angles.copy()
    fits, velocities, going = roster.fits[slots], np.zeros((len(slots), 3)), np.arange(len(slots))
    # The earliest row that was written, and the earliest that will stay, with its angle.
    written, kept = np.full((2, len(slots)), len(moments) - 1)
    kept_angles = fits["pose"][:, 2].copy()
    for at in reversed(range(len(moments) - 1)):
        if not len(going):
            break
        moment, own = moments[at], slots[going]
        placed = locator.place(moment, own, fits[going], velocities[going], forwards=False)
        rows, poses, old = moment.rows(roster)[own], placed.fits["pose"], moment.grid_poses(roster, own)
        had_row = rows["id"] > 0
        last_angles[going[had_row]] = old[had_row, 2]
        agrees = had_row & (separation(poses, old, roster.diameters_px(own)) < SAME_POSE)
        settled = (agrees & (rows["shortfall"] < WEAK)) | (
            had_row & (rows["match"] > placed.fits["match"] + 0.02)
        )
        joined = going[settled & agrees]
        kept[joined], kept_angles[joined] = at + 1, fits["pose"][joined, 2]

        taken = placed.found & ~settled
        taken[taken] = _make_room(locator, moment, own[taken], poses[taken])
        moment.record(roster, own[taken], placed.fits[taken], placed.doubts[taken])
        clear = taken & ~placed.weak
        locator.learn(moment, own[clear], placed.fits[clear])
        velocities[going] = poses - fits["pose"][going]
        if at == len(moments) - 2:
            tracks["velocity"][own[taken]] = -velocities[going[taken]]
        firm = taken & (moment.rows(roster)["shortfall"][own] < FADING)
        kept[going[firm]], kept_angles[going[firm]] = at, poses[firm, 2]
        fits[going[taken]], going = placed.fits[taken], going[taken]
        written[going] = at

    # Registration knows an angle only up to whole turns: take the one nearest to the last seen.
    turned = np.nan_to_num(kept_angles - last_angles)
    whole_turns = 2 * np.pi * np.rint(turned / (2 * np.pi))
    roster.fits["pose"][slots, 2] -= whole_turns
    for at in range(written.min(initial=len(moments)), len(moments)):
        rows = moments[at].rows(roster)
        rows["id"][slots[(written <= at) & (at < kept)]] = 0
        rows["pose"][slots, 2] -= whole_turns * (kept <= at)
        rows["doubt"][slots[(kept == at) & (np.abs(turned - whole_turns) > SAFE_TURN)]] |= (
            Doubt.UNSURE_RETURN.value
        )
    tracks["first_frame"][slots] = np.minimum(tracks["first_frame"][slots], moments[0].index + kept)


def _make_room(
    locator: Locator, moment: Moment, slots: Slots, poses: NDArray[np.float64]
) -> NDArray[np.bool_]:
    """Which grains can lie at these poses, once mere glimpses of them have been taken out of the way."""
    roster, tracks = locator.roster, locator.roster.tracks
    others = moment.seen(roster, but=slots)
    mine, theirs = locator.spaces(slots, poses), locator.spaces(others, moment.grid_poses(roster, others))
    clashes = np.abs(as_points(mine)[:, None] - as_points(theirs)) < mine[:, 2:] + theirs[:, 2]
    glimpses = ~tracks["active"][others] & (tracks["views"][others] < KNOWN_VIEWS)
    free = ~(clashes & ~glimpses).any(1)
    moment.rows(roster)["id"][others[clashes[free].any(0)]] = 0
    return free
