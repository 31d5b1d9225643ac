"""What a fresh segmentation changes: grains are dropped, taken back, confirmed and born."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from inference.engine.results import Doubt
from inference.engine.track import turn_cues
from inference.engine.track.census import Census, add_views, start_grains, take_census, view_weights
from inference.engine.track.ledger import Ledger
from inference.engine.track.locator import Locator
from inference.engine.track.lookback import look_back, lose
from inference.engine.track.moment import Moment
from inference.engine.track.reunion import reunite
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots, as_pairs, as_points, carried
from inference.engine.track.sighting import Sighting

LAMP_FRAMES = 30  # A lamp changes slowly.
YOUNG_VIEWS = 9  # Until then, a track may turn out to be a lost grain.


def check_up(locator: Locator, ledger: Ledger, moments: Sequence[Moment], sighting: Sighting) -> None:
    """`sighting` is of the newest moment, into which the active grains have been followed."""
    roster, moment = locator.roster, moments[-1]

    def count() -> Census:
        return take_census(roster, sighting, roster.active(), roster.fits["pose"][roster.active()])

    census = count()
    if len(astray := _astray(roster, moment, census)):
        moment.rows(roster)["shortfall"][astray] = 1
        lose(roster, moments, astray)
        census = count()
    if _take_back(locator, ledger, moments, sighting, census):
        census = count()
    _recentre_plain(roster, sighting, census)
    _note_agreement(roster, moment, census)

    seen, weights = census.ids > 0, view_weights(roster, census)
    born = start_grains(roster, sighting, census.unclaimed, moment.index)
    roster.tracks["shadowed"][born] = _near_a_lost_grain(roster, born)
    slots, ids = np.r_[census.slots[seen], born], np.r_[census.ids[seen], census.unclaimed]
    add_views(roster, sighting, slots, ids, np.r_[weights[seen], np.ones(len(born))])
    ledger.vote(roster.tracks["id"][slots], [sighting.labels[outline] for outline in ids])
    turn_cues.judge(roster, moment, slots, ~sighting.cut_off[ids])
    if moment.index % LAMP_FRAMES == 0 or moment.index < LAMP_FRAMES or not locator.lamp.sums.any():
        locator.lamp.learn(roster.grains, roster.fits, slots, moment.bands)

    blank = slots[~roster.grains["has_template"][slots]]
    roster.fits["gain"][blank] = 1
    fits = roster.fits[blank]
    locator.learn(moment, blank, fits)
    locator.register(moment, blank, fits)  # For its uncertainty.
    moment.record(roster, blank, fits, moment.rows(roster)["doubt"][blank] * ~np.isin(blank, born))
    look_back(locator, moments, born, np.full(len(born), np.nan))
    for earlier in moments:  # The segmenter had its chance wherever the newborn turn out to have been.
        roster.tracks["chances"][born] += earlier.checked & (earlier.rows(roster)["id"][born] > 0)
    moment.checked = True


def _astray(roster: Roster, moment: Moment, census: Census) -> Slots:
    """A weak match needs the outline's support; a fair one, only not to be contradicted by it."""
    shortfalls = moment.rows(roster)["shortfall"][census.slots]
    agreement = np.where(census.ids > 0, np.maximum(census.iou, census.filled - 0.1), 0)
    misfits = np.minimum(roster.tracks["usual_iou"][census.slots] - agreement, 0.2)
    return census.slots[
        ~census.merged & (shortfalls > 0.08) & (misfits > 0.05) & (shortfalls + 2 * misfits > 0.45)
    ]


def _take_back(
    locator: Locator, ledger: Ledger, moments: Sequence[Moment], sighting: Sighting, census: Census
) -> bool:
    """Reunite lost grains with free outlines, or with those of young tracks, which they then replace."""
    roster, moment = locator.roster, moments[-1]
    tracks, lost = roster.tracks, roster.lost()
    young = (census.ids > 0) & (tracks["views"][census.slots] < YOUNG_VIEWS)
    ids = np.r_[census.unclaimed, census.ids[young]]
    if not (len(lost) and len(ids)):
        return False
    held_since = np.r_[
        np.full(len(census.unclaimed), moment.index + 1), tracks["first_frame"][census.slots[young]]
    ]
    found = reunite(locator, moment, sighting, lost, ids, held_since)
    slots, last_poses = found.slots, roster.fits["pose"][found.slots]
    just_lost = moment.index - tracks["last_frame"][slots] == 1
    tracks["velocity"][slots] = (found.fits["pose"] - last_poses) * just_lost[:, None]
    tracks["active"][slots], tracks["last_frame"][slots] = True, moment.index
    roster.fits[slots] = found.fits
    moment.record(roster, slots, found.fits, found.doubts)

    holders = dict(zip(census.ids[young].tolist(), census.slots[young].tolist(), strict=True))
    replaced = np.isin(found.ids, census.ids[young])
    elders, youngers = (
        slots[replaced],
        np.array([holders[outline] for outline in found.ids[replaced]], np.int64),
    )
    ledger.note(roster, np.r_[elders, youngers])
    younger_rows = moment.rows(roster)[youngers]
    tracks["id"][youngers], tracks["active"][youngers] = 0, False
    for earlier in moments:
        earlier.rows(roster)["id"][youngers] = 0
    # One that was known only by its place looks different now.
    renewed = slots[~found.recognised]
    roster.drop_templates(renewed)
    tracks["turn_broken"][renewed] = True
    locator.learn(moment, renewed, roster.fits[renewed])
    look_back(locator, moments, slots, last_poses[:, 2])
    ledger.link(younger_rows, moment.rows(roster)[elders])
    return len(slots) > 0


def _recentre_plain(roster: Roster, sighting: Sighting, census: Census) -> None:
    """A plain grain's template is mostly its neighbours and drifts with them; its outline does not."""
    chosen = roster.grains["plain"][census.slots] & (census.ids > 0) & ~sighting.cut_off[census.ids]
    chosen &= np.abs(census.covered - census.filled) < 0.15
    slots, ids = census.slots[chosen], census.ids[chosen]
    centres_px = carried(roster.fits["pose"][slots], roster.grains["centre_px"][slots])
    offsets_px = as_points(sighting.centres_px[ids]) - centres_px
    drifted = np.abs(offsets_px) > np.maximum(0.03 * roster.diameters_px(slots), 0.6)
    roster.fits["pose"][slots[drifted], :2] += as_pairs(offsets_px[drifted])
    roster.drop_templates(slots[drifted])


def _note_agreement(roster: Roster, moment: Moment, census: Census) -> None:
    tracks, slots, seen = roster.tracks, census.slots, census.ids > 0
    sticks_out = seen & (census.filled < tracks["usual_iou"][slots] - 0.15)
    tracks["misfits"][slots] = (tracks["misfits"][slots] + 1) * sticks_out
    moment.rows(roster)["doubt"][slots[tracks["misfits"][slots] >= 2]] |= Doubt.SHAPE_CHANGED.value
    tracks["usual_iou"][slots] += 0.2 * seen * (census.iou - tracks["usual_iou"][slots])
    tracks["chances"][slots] += ~census.merged & (seen | (roster.fits["in_view"][slots] > 0.9))


def _near_a_lost_grain(roster: Roster, born: Slots) -> NDArray[np.bool_]:
    lost = roster.lost()
    lost = lost[(roster.tracks["views"][lost] >= KNOWN_VIEWS) & ~roster.grains["plain"][lost]]
    if not (len(lost) and len(born)):
        return np.zeros(len(born), bool)
    distances_px, nearest = KDTree(roster.fits["pose"][lost, :2]).query(roster.fits["pose"][born, :2])
    return distances_px < roster.diameters_px(lost[nearest])
