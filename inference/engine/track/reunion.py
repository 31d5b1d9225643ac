"""Giving outlines back to the grains that were lost: by template where there is one, else by place."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from inference.engine.results import Doubt
from inference.engine.track.locator import CLEAR_LEAD, SURPRISE_COST, WEAK, Locator, best_of
from inference.engine.track.moment import Moment
from inference.engine.track.roster import Slots, as_pairs, as_points, carried
from inference.engine.track.search import CANDIDATES
from inference.engine.track.sighting import Sighting

NEAREST = 6  # Lost grains that are tried on each outline.
COAST_FRAMES = 5  # How long a lost grain is taken to keep its speed.
BRIEF_FRAMES = 3  # After so short a gap, size and place alone can identify a grain.
SHAPE_COST = 1.2  # In match, for an outline that misses the shape altogether.
NO_MATCH = 9.0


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
    """Pair grains in `slots` with outlines in `ids`.

    An outline that a younger track has held since some frame can only go to a grain lost before then.
    """
    roster = locator.roster
    tracks, last = roster.tracks[slots], roster.fits[slots]
    gaps = np.maximum(moment.index - tracks["last_frame"], 0)
    last["pose"] += tracks["velocity"] * np.minimum(gaps, COAST_FRAMES)[:, None]
    expected_px = carried(last["pose"], roster.grains["centre_px"][slots])
    tried = [*range(1, min(len(slots), NEAREST) + 1)]
    distances_px, nearest = KDTree(as_pairs(expected_px)).query(sighting.centres_px[ids], tried)
    outline, grain = np.repeat(np.arange(len(ids)), len(tried)), nearest.ravel()
    away = distances_px.ravel() / roster.diameters_px(slots)[grain]
    size = sighting.areas_px2[ids][outline] / roster.grains["area_px2"][slots][grain]
    plain, gap = roster.grains["plain"][slots][grain], gaps[grain]
    free = held_since[outline] > moment.index
    reach = (
        np.where(gap == 0, 1, 2 + np.sqrt(gap))
        + np.abs(as_points(tracks["velocity"]))[grain] * gap / roster.diameters_px(slots)[grain]
    )
    hopeful = (away < reach) & (size > 0.4) & (size < np.where(tracks["views"][grain] > 2, 1.5, 2.2))
    hopeful &= free | (
        ~plain
        & (gap > 0)
        & (tracks["last_frame"][grain] < held_since[outline] + BRIEF_FRAMES)
        & (tracks["first_frame"][grain] < held_since[outline])
    )
    outline, grain, away, size, plain, gap, free = (
        x[hopeful] for x in (outline, grain, away, size, plain, gap, free)
    )

    starts = last[grain]
    offsets_px = carried(starts["pose"], roster.grains["centre_px"][slots][grain]) - as_points(starts["pose"])
    starts["pose"][:, :2] = sighting.centres_px[ids][outline] - as_pairs(offsets_px)
    reaches_px = roster.diameters_px(slots)[grain] * (0.08 + 0.5 * np.abs(1 - np.minimum(size, 1 / size)))
    trials = locator.search(moment, slots[grain], starts, reaches_px)
    lies_on = sighting.overlaps(
        roster.grains, np.repeat(slots[grain], CANDIDATES), trials["pose"].reshape(-1, 3)
    ).reshape(trials.shape)
    areas_px2 = sighting.areas_px2[ids][outline, None]
    shared_px2 = np.where(lies_on["id"] == ids[outline, None], lies_on["shared_px2"], 0)
    # An outline may lack what is covered, but should not stick out of the grain's shape.
    spill = np.where(
        size[:, None] > 1.15, 1 - shared_px2 / np.maximum(lies_on["own_px2"], 1), 1 - shared_px2 / areas_px2
    )
    misfit = spill + 0.3 * np.abs(1 - shared_px2 / np.maximum(lies_on["own_px2"], 1))
    turns = np.abs(np.sin((trials["pose"][..., 2] - starts["pose"][:, 2:]) / 2))
    usual_turns = 0.05 * np.sqrt(gap + 1) + np.abs(tracks["velocity"][grain, 2]) * gap / 2
    merits = (
        trials["match"]
        - SHAPE_COST * misfit
        - 2 * SURPRISE_COST * np.log1p((turns / usual_turns[:, None]) ** 2)
    )
    fits, leads = best_of(trials, merits, roster.diameters_px(slots)[grain])
    shortfall = tracks["usual_match"][grain] * moment.clarity - merits.max(1)
    # The further a grain would have had to go, the better it must match.
    # One that is only just coming out again can wait for a fuller look, and then be tracked back.
    allowed = np.where(gap <= 2 * BRIEF_FRAMES, 0.7, np.where(size < 0.85, 0.35, 0.55))
    recognised = ~plain & (shortfall < allowed * (1 - 0.55 * np.minimum(away, 1))) & (fits["match"] > 0.3)
    startling = np.abs(np.sin((fits["pose"] - starts["pose"])[:, 2] / 2)) > 0.1 + 2 * usual_turns
    recognised &= ~startling | (fits["match"] > tracks["usual_match"][grain] * moment.clarity - WEAK)
    same_size = (np.abs(np.log(size)) < 0.35) | sighting.cut_off[ids][outline]
    by_place = (
        free
        & same_size
        & (gap > 0)
        & np.where(gap <= BRIEF_FRAMES, away < np.where(plain, 1.5, 0.6), plain & (away < 0.5))
    )
    costs = np.where(
        recognised,
        shortfall + 0.02 * away,
        np.where(by_place, 0.8 + away**2 + 0.05 * np.minimum(gap, 9), NO_MATCH),
    )

    (rows, row_of), (columns, column_of) = (np.unique(x, return_inverse=True) for x in (grain, outline))
    table, pair = np.full((len(rows), len(columns)), NO_MATCH), np.full((len(rows), len(columns)), -1)
    table[row_of, column_of], pair[row_of, column_of] = costs, np.arange(len(costs))
    chosen = pair[linear_sum_assignment(table)]
    chosen = chosen[chosen >= 0]
    chosen = chosen[costs[chosen] < NO_MATCH]
    table[row_of[chosen], column_of[chosen]] = NO_MATCH
    runner_up = np.minimum(
        table.min(1, initial=NO_MATCH)[row_of[chosen]], table.min(0, initial=NO_MATCH)[column_of[chosen]]
    )

    unrecognised = chosen[~recognised[chosen]]
    starts["match"] = fits["match"]
    fits[unrecognised] = starts[unrecognised]
    sure = runner_up > costs[chosen] + np.where(recognised[chosen], CLEAR_LEAD, 0.15)
    sure &= np.where(recognised, leads > CLEAR_LEAD, plain & (gap <= BRIEF_FRAMES))[chosen]
    doubts = np.where(sure, 0, Doubt.UNSURE_RETURN.value).astype(np.uint8)
    return Reunions(slots[grain[chosen]], ids[outline[chosen]], fits[chosen], recognised[chosen], doubts)
