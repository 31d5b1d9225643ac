"""Placing grains in the next frame, forwards or backwards: predict, register, and search if that fails."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from inference.engine.results import Doubt
from inference.engine.threads import in_parallel
from inference.engine.track.grain import FINE
from inference.engine.track.lamp import Lamp
from inference.engine.track.moment import Moment
from inference.engine.track.register import register_all
from inference.engine.track.roster import LEAST_ROLL_GIVE, Roster, Slots, as_points
from inference.engine.track.search import CANDIDATES, QUERY, search_all
from inference.engine.track.template import learn_all

WEAK = 0.17  # A match this far below the grain's usual calls for a search.
LOST = 0.55  # This far below, the grain is not there.
LEAP = 0.3  # A pose far from the prediction must be within this.
FADING = 0.3  # Rows this far below, next to where a grain is lost, are dropped.
MIN_MATCH = 0.25
CLEAR_LEAD = 0.04  # Over the next best pose.
SAME_POSE = 0.1  # See `separation`.
SURPRISE_COST = 0.035  # In match, for each e-fold of a pose's unlikeliness.
LEARN_EVERY, LEARN_SLOWING = 6, 10  # The frames between lessons grow by one every so many, to a limit.
PERFECT = 0.96
MIN_IN_VIEW = 0.4
OWN_SPACE = 0.62  # Circles with this share of each grain's smallest radius never overlap.


def separation(
    a: NDArray[np.float64], b: NDArray[np.float64], diameters_px: NDArray[np.float64]
) -> NDArray[np.float64]:
    """How far apart two poses put a point on the rim, at most, in diameters."""
    return np.abs(as_points(a - b)) / diameters_px + np.abs(np.sin((a - b)[..., 2] / 2))


def best_of(
    fits: NDArray[np.void], merits: NDArray[np.float64], diameters_px: NDArray[np.float64]
) -> tuple[NDArray[np.void], NDArray[np.float64]]:
    """Each row's best candidate, and its lead over the best one that lies elsewhere."""
    best = fits[np.arange(len(fits)), merits.argmax(1)]
    elsewhere = separation(fits["pose"], best["pose"][:, None], diameters_px[:, None]) > SAME_POSE
    return best, merits.max(1) - np.where(elsewhere, merits, -9).max(1)


def _tree(points: NDArray[np.float64]) -> KDTree:
    """Quick to build, since it is asked only once."""
    return KDTree(points[:, :2], compact_nodes=False, balanced_tree=False)


@dataclass
class Placement:
    fits: NDArray[np.void]
    found: NDArray[np.bool_]
    weak: NDArray[np.bool_]
    doubts: NDArray[np.uint8]


class Locator:
    def __init__(self, roster: Roster) -> None:
        self.roster, self.lamp = roster, Lamp()

    def advance(self, moment: Moment, slots: Slots, frame: int) -> Placement:
        """Place grains in the next frame, and record and learn from those that are found."""
        roster, tracks = self.roster, self.roster.tracks
        before = roster.fits[slots]
        if len(slots):  # Where grains are seen to roll, they are allowed to roll faster.
            rolled_cells = np.median(np.abs(as_points(before["roll_px"])) / roster.grains["cell_px"][slots])
            before["roll_give_cells"] = LEAST_ROLL_GIVE + 0.1 * min(rolled_cells, 1)
        placed = self.place(moment, slots, before, tracks["velocity"][slots])
        kept, fits = slots[placed.found], placed.fits[placed.found]
        moment.record(roster, kept, fits, placed.doubts[placed.found])
        tracks["velocity"][kept] = fits["pose"] - before["pose"][placed.found]
        tracks["last_frame"][kept], roster.fits[kept] = frame, fits
        # A template that is past its first frames gains little from every single one.
        every = np.minimum(1 + (frame - tracks["first_frame"][kept]) // LEARN_SLOWING, LEARN_EVERY)
        due = (frame + tracks["id"][kept]) % every == 0
        # One that still matches almost perfectly has nothing to learn but drift.
        due &= (every == 1) | (fits["match"] < PERFECT)
        clear = due & ~placed.weak[placed.found]
        self.learn(moment, kept[clear], fits[clear])
        # Allowing fully for the clarity, which is measured against the usual, would let both drift for ever.
        drift = fits["match"] / np.sqrt(moment.clarity) - tracks["usual_match"][kept]
        tracks["usual_match"][kept] += np.where(drift > 0, 0.2, 0.012) * drift
        return placed

    def place(
        self,
        moment: Moment,
        slots: Slots,
        before: NDArray[np.void],
        velocities: NDArray[np.float64],
        forwards: bool = True,
    ) -> Placement:
        """`before` are the fits in the frame that the grains come from. Records nothing."""
        roster = self.roster
        fits, diameters_px = before.copy(), roster.diameters_px(slots)
        fits["pose"] += velocities
        predicted, doubts = fits["pose"].copy(), np.zeros(len(slots), np.uint8)
        self.register(moment, slots, fits)
        usual, plain = roster.tracks["usual_match"][slots], roster.grains["plain"][slots]
        if forwards and len(slots) >= 8:
            moment.clarity = float(np.clip(np.percentile(fits["match"] / usual, 60), 0.7, 1))
            moment.blur = float(np.median(fits["blur"][:, FINE]))
        expected, surprises = usual * moment.clarity, separation(fits["pose"], predicted, diameters_px)
        unsure = (
            (fits["match"] < np.minimum(expected - WEAK, before["match"] - 0.06))
            | (surprises > 0.2)
            | (fits["match"] < expected - LEAP)
        )
        if len(at := np.flatnonzero(unsure)):
            # A grain's motion changes about as much as it, or the grains around it, are moving.
            unrest = np.maximum(separation(predicted, before["pose"], diameters_px)[at], 0.03)
            if (sure := np.flatnonzero(~unsure)).size:
                near = sure[
                    _tree(fits["pose"][sure]).query(predicted[at, :2], [*range(1, min(len(sure), 6) + 1)])[1]
                ]
                unrest = np.maximum(
                    unrest, separation(fits["pose"], before["pose"], diameters_px)[near].max(1)
                )
            others = moment.seen(roster, but=slots)
            taken = self.spaces(
                np.r_[slots[sure], others], np.r_[fits["pose"][sure], moment.grid_poses(roster, others)]
            )
            gone, starts = (
                fits["match"][at] < np.minimum(expected[at] - LEAP, before["match"][at] - 0.15),
                before[at],
            )
            starts["pose"] += 0.5 * velocities[at]
            reaches = np.where(gone, 0.8, 0.15) + unrest
            found = self.search(
                moment,
                slots[at],
                starts,
                reaches * diameters_px[at],
                1.3 * reaches,
                np.where(plain[at], 0.3, 0.08),
                taken,
            )
            found = np.c_[fits[at], found]
            leaps = separation(found["pose"], starts["pose"][:, None], diameters_px[at, None])
            merits = found["match"] - SURPRISE_COST * np.log1p((leaps / unrest[:, None]) ** 2)
            merits[(leaps > 0.2 + unrest[:, None]) & (found["match"] < expected[at, None] - LEAP)] = -9
            fits[at], leads = best_of(found, merits, diameters_px[at])
            fits["match"][at[merits.max(1) == -9]] = -1
            leapt = separation(fits["pose"][at], predicted[at], diameters_px[at]) > SAME_POSE
            doubts[at[~plain[at] & leapt & (leads < CLEAR_LEAD)]] |= Doubt.AMBIGUOUS.value

        x, y = fits["pose"][:, :2].T
        inside = (
            (fits["in_view"] > MIN_IN_VIEW)
            & (x > 0)
            & (y > 0)
            & (x < moment.width_px)
            & (y < moment.height_px)
        )
        found = inside & (fits["match"] > np.maximum(expected - LOST, MIN_MATCH))
        missed_by = np.abs(as_points(fits["pose"] - predicted)) / diameters_px
        found &= ~self._crowded_out(
            slots, fits, found, fits["match"] - expected - np.where(plain, 1, 0.3) * missed_by
        )
        too_fast = (missed_by > np.where(plain, 0.75, 1.5)) | (
            np.abs(fits["pose"] - before["pose"])[:, 2] > 2
        )
        doubts[too_fast] |= Doubt.TOO_FAST.value
        return Placement(fits, found, fits["match"] < expected - WEAK, doubts)

    def register(self, moment: Moment, slots: Slots, fits: NDArray[np.void]) -> None:
        arguments = self.roster.grains, slots, fits, moment.bands, self.lamp.table
        in_parallel(register_all, *arguments, over=np.arange(len(slots)))

    def learn(self, moment: Moment, slots: Slots, fits: NDArray[np.void]) -> None:
        arguments = self.roster.grains, slots, fits, moment.bands, self.lamp.table
        in_parallel(learn_all, *arguments, over=np.arange(len(slots)), fewest=64)

    def search(
        self,
        moment: Moment,
        slots: Slots,
        starts: NDArray[np.void],
        reaches_px: NDArray[np.float64] | float,
        turn_reaches: NDArray[np.float64] | float = np.pi,
        pulls: NDArray[np.float64] | float = 0.01,
        taken: NDArray[np.float64] | None = None,
    ) -> NDArray[np.void]:
        """Candidate fits (N, CANDIDATES) about each start."""
        queries, fits = np.empty(len(slots), QUERY), np.repeat(starts[:, None], CANDIDATES, 1)
        queries["slot"], queries["reach_px"], queries["turn_reach"], queries["pull"] = (
            slots,
            reaches_px,
            turn_reaches,
            pulls,
        )
        queries["space_px"] = self.spaces(slots, starts["pose"])[:, 2]
        taken = np.zeros((0, 3)) if taken is None else taken
        arguments = self.roster.grains, queries, fits, taken, moment.bands, self.lamp.table
        in_parallel(search_all, *arguments, over=np.arange(len(slots)), fewest=2)
        return fits

    def spaces(self, slots: Slots, poses: NDArray[np.float64]) -> NDArray[np.float64]:
        """The circle that each grain keeps to itself: x, y and radius."""
        return np.column_stack([poses[:, :2], OWN_SPACE * self.roster.grains["least_radius_px"][slots]])

    def _crowded_out(
        self, slots: Slots, fits: NDArray[np.void], found: NDArray[np.bool_], merits: NDArray[np.float64]
    ) -> NDArray[np.bool_]:
        """Of two tracks on one grain, the one with less claim to it."""
        out, at = np.zeros(len(slots), bool), np.flatnonzero(found)
        if len(at) > 1:
            spaces = self.spaces(slots[at], fits["pose"][at])
            distances, nearest = (x[:, 0] for x in _tree(spaces).query(spaces[:, :2], [2]))
            clash = distances < spaces[:, 2] + spaces[nearest, 2]
            ranks = np.argsort(np.argsort(merits[at], kind="stable"))
            out[at[clash & (ranks < ranks[nearest])]] = True
        return out
