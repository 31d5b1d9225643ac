"""Checking the tracked grains against a fresh segmentation: who is confirmed, and who is new."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.threads import in_parallel
from inference.engine.track.grain import FINE_CELLS
from inference.engine.track.probe import pack
from inference.engine.track.regrid import regrid_if_needed
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots
from inference.engine.track.sampling import scratch
from inference.engine.track.shape import add_view, ids_under, lay_grid
from inference.engine.track.sighting import Sighting


@dataclass
class Census:
    """For each of `slots`, the outline that it lies on."""

    slots: Slots
    ids: NDArray[np.int64]  # 0 where it has none to itself.
    covered: NDArray[np.float64]  # The share of the grain that the outline covers.
    filled: NDArray[np.float64]  # The share of the outline that the grain fills.
    merged: NDArray[np.bool_]  # It shares one outline with a neighbour.
    split: NDArray[np.bool_]  # It covers a second outline too.
    unclaimed: NDArray[np.int64]  # Outlines that no tracked grain accounts for.

    @property
    def iou(self) -> NDArray[np.float64]:
        return 1 / (1 / np.maximum(self.covered, 1e-6) + 1 / np.maximum(self.filled, 1e-6) - 1)


def take_census(roster: Roster, sighting: Sighting, slots: Slots, poses: NDArray[np.float64]) -> Census:
    overlaps, areas_px2 = sighting.overlaps(roster.grains, slots, poses), sighting.areas_px2
    ids, shared_px2 = overlaps["id"], overlaps["shared_px2"]
    covered, filled = (
        shared_px2 / np.maximum(overlaps["own_px2"], 1),
        np.minimum(shared_px2 / areas_px2[ids], 1),
    )
    on_it = (ids > 0) & ((covered > 0.6) | ((filled > 0.7) & (covered > 0.25)))
    holders = np.bincount(ids[on_it], minlength=len(areas_px2))
    held_px2 = np.bincount(ids[on_it], shared_px2[on_it], len(areas_px2))
    # A small grain on a large one's rim does not take the large one's outline from it.
    merged = on_it & (holders[ids] > 1) & (shared_px2 < 0.85 * held_px2[ids])
    accounted_px2 = np.bincount(ids, shared_px2, len(areas_px2))
    accounted_px2 += np.bincount(overlaps["second_id"], overlaps["second_px2"], len(areas_px2))
    unclaimed = np.flatnonzero((holders == 0) & (accounted_px2 < 0.6 * areas_px2))
    split = (overlaps["second_px2"] > 0.6 * areas_px2[overlaps["second_id"]]) & (overlaps["second_id"] > 0)
    return Census(
        slots, np.where(on_it & ~merged, ids, 0), covered, filled, merged, split, unclaimed[unclaimed > 0]
    )


def view_weights(roster: Roster, census: Census) -> NDArray[np.float64]:
    """Covering only takes away from an outline, so fuller views count for more."""
    fullness = census.covered / np.maximum(census.filled, 1e-6)
    young = roster.tracks["views"][census.slots] < KNOWN_VIEWS
    weights = np.minimum(fullness, np.where(young, 1.25, 1.08)) ** 6
    return np.where(census.split, 1, np.maximum(weights, 0.01))


def start_grains(roster: Roster, sighting: Sighting, ids: NDArray[np.int64], frame: int) -> Slots:
    slots = roster.add(len(ids), frame)
    roster.fits["pose"][slots, :2] = sighting.centres_px[ids]
    for slot, reach_px in zip(slots, sighting.reaches_px[ids], strict=True):
        lay_grid(roster.grains[slot], reach_px)
    return slots


def add_views(
    roster: Roster, sighting: Sighting, slots: Slots, ids: NDArray[np.int64], weights: NDArray[np.float64]
) -> None:
    arguments = roster.grains, roster.fits, slots, sighting.ids, ids, weights
    in_parallel(_add_views, *arguments, over=np.arange(len(slots)), fewest=64)
    roster.tracks["views"][slots] += 1
    roster.tracks["score_sum"][slots] += sighting.scores[ids]


@kernel
def _add_views(
    grains: NDArray[np.void],
    fits: NDArray[np.void],
    slots: Slots,
    picture: NDArray[np.int32],
    ids: NDArray[np.int64],
    weights: NDArray[np.float64],
    which: NDArray[np.int64],
) -> None:
    under, work = np.empty(FINE_CELLS, np.int32), scratch()
    for at in which:
        slot, weight, moved = slots[at], weights[at], False
        for _ in range(4):
            ids_under(grains[slot], fits[slot]["pose"], picture, under)
            add_view(grains[slot], under, ids[at], weight)
            if not regrid_if_needed(grains[slot], fits[slot]):
                break
            weight, moved = 1e-3, True  # Only to fill the cells that the new grid adds.
        if moved:
            for layer in range(2):
                pack(grains[slot], layer, work)
