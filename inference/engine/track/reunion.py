"""Giving outlines back to the grains that were lost: by template where there is one, else by place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from inference.engine.results import Doubt
from inference.engine.track.locator import CLEAR_LEAD, SURPRISE_COST, WEAK, Locator, best_of
from inference.engine.track.moment import Moment
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots, as_pairs, as_points, carried
from inference.engine.track.search import CANDIDATES
from inference.engine.track.sighting import Sighting

NEAREST = 6  # Lost grains that are tried on each outline.
COAST_FRAMES = 5  # How long a lost grain is taken to keep its speed.
BRIEF_FRAMES = 3  # After so short a gap, size and place alone can identify a grain.
PATIENCE_FRAMES = 40
SHAPE_COST = 1.2  # In match, for an outline that misses the shape altogether.
AWAY_COST = 0.06  # For each diameter: twins match alike, and only their places tell them apart.
FAR = 2  # Diameters. A grain that comes back this far off may be its twin.
NO_MATCH = 9.0

# A lost grain and an outline that could be it.
PAIR = np.dtype(
    [
        ("slot", "i8"),
        ("id", "i8"),
        ("gap", "i8"),  # In frames.
        ("away", "f8"),  # From where the grain was expected, in diameters.
        ("size", "f8"),  # The outline's area over the grain's.
        ("held", "i8"),  # For how many frames a young track has had the outline; -1 if none has.
    ]
)


@dataclass
class Reunions:
    slots: Slots
    ids: NDArray[np.int64]
    fits: NDArray[np.void]
    recognised: NDArray[np.bool_]  # By its template, and not only by its place.
    doubts: NDArray[np.uint8]


def reunite(
    locator: Locator,
    moment: Moment,
    sighting: Sighting,
    slots: Slots,
    ids: NDArray[np.int64],
    held_since: NDArray[np.int64],
) -> Reunions:
    """Pair the lost grains in `slots` with the outlines in `ids`.

    An outline that a younger track has held since some frame can only go to a grain lost before then.
    """
    roster = locator.roster
    pairs = _hopeful_pairs(roster, moment, sighting, slots, ids, held_since)
    gap, away, plain = pairs["gap"], pairs["away"], roster.grains["plain"][pairs["slot"]]
    starts = roster.fits[pairs["slot"]]
    starts["pose"] = _coasted(roster, pairs["slot"], gap)
    centres_px = carried(starts["pose"], roster.grains["centre_px"][pairs["slot"]])
    starts["pose"][:, :2] += sighting.centres_px[pairs["id"]] - as_pairs(centres_px)
    fits, shortfalls, recognised, certain = _try_templates(locator, moment, sighting, pairs, starts)
    starts["match"] = fits["match"]
    fits[~recognised] = starts[~recognised]

    brief = gap <= BRIEF_FRAMES
    by_place = (
        np.where(brief, away < np.where(plain, 1.5, 0.6), plain & (away < 0.5))
        & (pairs["held"] < 0)
        & (gap > 0)
    )
    by_place &= (np.abs(np.log(pairs["size"])) < 0.35) | sighting.cut_off[pairs["id"]]
    place_costs = np.where(by_place, 0.8 + away**2 + 0.05 * np.minimum(gap, 9), NO_MATCH)
    chosen, leads = _assign(pairs, np.where(recognised, shortfalls + AWAY_COST * away, place_costs))
    # At the picture's edge, one bead may have left and another come in.
    obvious = plain & brief & (away < np.where(sighting.cut_off[pairs["id"]], 0.3, 0.8))
    sure = np.where(recognised, certain, obvious)[chosen] & (
        leads > np.where(recognised[chosen], CLEAR_LEAD, 0.15)
    )
    doubts = np.where(sure, 0, Doubt.UNSURE_RETURN.value).astype(np.uint8)
    return Reunions(pairs["slot"][chosen], pairs["id"][chosen], fits[chosen], recognised[chosen], doubts)


def _coasted(roster: Roster, slots: Slots, gaps: NDArray[np.int64]) -> NDArray[np.float64]:
    return (
        roster.fits["pose"][slots]
        + roster.tracks["velocity"][slots] * np.minimum(gaps, COAST_FRAMES)[:, None]
    )


def _hopeful_pairs(
    roster: Roster,
    moment: Moment,
    sighting: Sighting,
    slots: Slots,
    ids: NDArray[np.int64],
    held_since: NDArray[np.int64],
) -> NDArray[np.void]:
    gaps = np.maximum(moment.index - roster.tracks["last_frame"][slots], 0)
    expected_px = carried(_coasted(roster, slots, gaps), roster.grains["centre_px"][slots])
    ranks = [*range(1, min(len(slots), NEAREST) + 1)]
    distances_px, nearest = (
        x.ravel() for x in KDTree(as_pairs(expected_px)).query(sighting.centres_px[ids], ranks)
    )
    pairs, held_since = np.empty(len(nearest), PAIR), np.repeat(held_since, len(ranks))
    pairs["slot"], pairs["id"], pairs["gap"] = slots[nearest], np.repeat(ids, len(ranks)), gaps[nearest]
    tracks, diameters_px, gap = roster.tracks[pairs["slot"]], roster.diameters_px(pairs["slot"]), pairs["gap"]
    pairs["away"], pairs["held"] = distances_px / diameters_px, moment.index - held_since
    pairs["size"] = sighting.areas_px2[pairs["id"]] / roster.grains["area_px2"][pairs["slot"]]

    reach = (
        np.where(gap == 0, 1, 2 + np.sqrt(gap)) + np.abs(as_points(tracks["velocity"])) * gap / diameters_px
    )
    fitting = (pairs["size"] > 0.4) & (pairs["size"] < np.where(tracks["cue_views"] >= KNOWN_VIEWS, 1.3, 2.2))
    elder = (
        (gap > 0) & (tracks["last_frame"] < held_since + BRIEF_FRAMES) & (tracks["first_frame"] < held_since)
    )
    return pairs[
        (pairs["away"] < reach)
        & fitting
        & ((pairs["held"] < 0) | (elder & ~roster.grains["plain"][pairs["slot"]]))
    ]


def _try_templates(
    locator: Locator, moment: Moment, sighting: Sighting, pairs: NDArray[np.void], starts: NDArray[np.void]
) -> tuple[NDArray[np.void], NDArray[np.float64], NDArray[np.bool_], NDArray[np.bool_]]:
    """Each pair's best fit at any angle, how far it falls short, and whether it is passable and certain."""
    roster, slots, gap, size = locator.roster, pairs["slot"], pairs["gap"], pairs["size"]
    tracks, diameters_px = roster.tracks[slots], roster.diameters_px(slots)
    trials = locator.search(moment, slots, starts, diameters_px * (0.58 - 0.5 * np.minimum(size, 1 / size)))
    lies_on = sighting.overlaps(roster.grains, np.repeat(slots, CANDIDATES), trials["pose"].reshape(-1, 3))
    lies_on = lies_on.reshape(trials.shape)
    shared_px2 = np.where(lies_on["id"] == pairs["id"][:, None], lies_on["shared_px2"], 0)
    lacking = 1 - shared_px2 / np.maximum(lies_on["own_px2"], 1)
    # An outline may lack what is covered, but should not stick out of the grain's shape.
    spill = np.where(size[:, None] > 1.15, lacking, 1 - shared_px2 / sighting.areas_px2[pairs["id"], None])
    usual_turns = 0.05 * np.sqrt(gap + 1) + np.abs(tracks["velocity"][:, 2]) * gap / 2
    turns = np.abs(np.sin((trials["pose"][..., 2] - starts["pose"][:, 2:]) / 2))
    surprises = np.log1p((turns / usual_turns[:, None]) ** 2)
    merits = trials["match"] - SHAPE_COST * (spill + 0.3 * lacking) - 2 * SURPRISE_COST * surprises
    fits, leads = best_of(trials, merits, diameters_px)

    expected, long_gone = tracks["usual_match"] * moment.clarity, gap > 2 * BRIEF_FRAMES
    shortfalls, clear = expected - merits.max(1), fits["match"] > expected - WEAK
    # One that is only just coming out again can wait for a fuller look, and then be tracked back.
    allowed = np.where(long_gone, np.where(size < 0.85, 0.35, 0.55), 0.7)
    allowed *= 1 - 0.55 * np.minimum(pairs["away"], 1)  # The further it had to go, the better it must match.
    startling = np.abs(np.sin((fits["pose"] - starts["pose"])[:, 2] / 2)) > 0.1 + 2 * usual_turns
    passable = (shortfalls < allowed) & (fits["match"] > 0.3) & (clear | ~(startling | (pairs["away"] > 1.5)))
    # Any two grains of one size and shape correlate fairly, so what counts is how much is left unexplained.
    unexplained = long_gone * (1 - fits["match"]) / (1.03 - expected)
    # A young track can stand in until the grain is seen sharp and whole, and then hand over its rows.
    convincing = long_gone * (1 - fits["match"]) < np.clip(2 * (1.03 - tracks["usual_match"]), 0.22, 0.38)
    passable &= (unexplained < 4) & (convincing | (pairs["held"] >= PATIENCE_FRAMES))
    certain = (leads > CLEAR_LEAD) & (unexplained < np.where(pairs["away"] > 0.5, 1.7, 2.3))
    certain &= ~long_gone | (pairs["away"] < FAR)
    return fits, shortfalls, passable & ~roster.grains["plain"][slots], certain


def _assign(
    pairs: NDArray[np.void], costs: NDArray[np.float64]
) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
    """The cheapest pairs that share no grain and no outline, and each one's lead over its best rival."""
    (rows, row_of), (columns, column_of) = (
        np.unique(pairs[side], return_inverse=True) for side in ("slot", "id")
    )
    table, pair_at = (
        np.full((len(rows), len(columns)), NO_MATCH),
        np.zeros((len(rows), len(columns)), np.int64),
    )
    table[row_of, column_of], pair_at[row_of, column_of] = costs, np.arange(len(costs))
    cells = linear_sum_assignment(table)
    chosen = pair_at[cells][table[cells] < NO_MATCH]
    table[cells] = NO_MATCH
    rivals = np.minimum(table.min(1, initial=NO_MATCH)[row_of], table.min(0, initial=NO_MATCH)[column_of])
    return chosen, (rivals - costs)[chosen]
