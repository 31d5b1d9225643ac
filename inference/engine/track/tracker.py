"""The `rigid` tracker: registration in every frame, checked against a segmentation now and then."""

from collections import deque

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from inference.engine.results import Doubt
from inference.engine.segment import Segmenter
from inference.engine.track import turn_cues
from inference.engine.track.census import Census, add_views, start_grains, take_census, view_weights
from inference.engine.track.ledger import Ledger
from inference.engine.track.locator import FADING, WEAK, Locator
from inference.engine.track.lookback import look_back
from inference.engine.track.moment import Moment
from inference.engine.track.polish import polish
from inference.engine.track.reunion import reunite
from inference.engine.track.roster import Roster, Slots, as_pairs, as_points, carried
from inference.engine.track.sighting import Sighting

YOUNG_VIEWS = 6  # Until then, a track may turn out to be a lost grain.
MAX_LOST = 4000  # Beyond this, those lost the longest are forgotten.


class RigidTracker:
    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self.roster, self.ledger = Roster(), Ledger()
        self.locator = Locator(self.roster)
        self.moments: deque[Moment] = deque()
        self._spare_looks = 3.0

    def is_due(self, frame: int) -> bool:
        """Whether this frame is segmented come what may."""
        return frame % self.segmenter.every_frames == 0

    def look(self, moment: Moment) -> Sighting:
        if moment.sighting is None:
            assert moment.frame is not None
            moment.sighting = Sighting(self.segmenter.segment(moment.frame.rgb()))
        return moment.sighting

    def update(self, moment: Moment, last: bool) -> None:
        self.moments.append(moment)
        troubled = self._advance(moment)
        # Extra looks are rationed by frames, never by the clock, so that a run can be repeated exactly.
        self._spare_looks = min(self._spare_looks + 3 / self.segmenter.every_frames, 10)
        due = last or self.is_due(moment.index)
        if troubled and not due and self._spare_looks >= 1:
            self._spare_looks, due = self._spare_looks - 1, True
        if due:
            self._check(moment, self.look(moment))
        moment.frame = None

    def release(self, count: int) -> list[Moment]:
        """The oldest moments, which can no longer change."""
        polish(self.locator, self.moments, count)
        return [self.moments.popleft() for _ in range(count)]

    def forget(self) -> None:
        """Free the slots of grains that will not be looked for any more. Call once released rows are sealed."""
        tracks, lost = self.roster.tracks, self.roster.lost()
        lost = lost[tracks["last_frame"][lost] < self.moments[0].index]
        lost = lost[np.argsort(-tracks["last_frame"][lost], kind="stable")]
        self.ledger.note(self.roster, lost)
        tracks["id"][lost[MAX_LOST:]] = 0
        tracks["id"][lost[~self.ledger.entries["real"][tracks["id"][lost]]]] = 0

    def _advance(self, moment: Moment) -> bool:
        """Follow the active grains into this frame. Says whether a segmentation would help."""
        roster, tracks, slots = self.roster, self.roster.tracks, self.roster.active()
        before = roster.fits[slots]
        placed = self.locator.advance(moment, slots, moment.index)
        sudden = (
            ~placed.found
            & (before["match"] > tracks["usual_match"][slots] - WEAK)
            & (before["in_view"] > 0.9)
        )
        self._lose(slots[~placed.found])
        return bool(
            sudden.any() or (roster.grains["plain"][slots] & placed.weak & (before["in_view"] > 0.9)).any()
        )

    def _lose(self, slots: Slots) -> None:
        """A grain that is being covered can be dragged along by what covers it, so its last rows go."""
        roster = self.roster
        roster.tracks["active"][slots] = False
        for moment in reversed(self.moments):
            if not len(slots):
                break
            rows = moment.rows(roster)
            good = (rows["id"][slots] > 0) & (rows["shortfall"][slots] < FADING)
            roster.fits["pose"][slots[good]] = moment.grid_poses(roster, slots[good])
            dragged = slots[(rows["id"][slots] > 0) & ~good]
            roster.tracks["velocity"][dragged] *= 0.5
            rows["id"][dragged], roster.tracks["last_frame"][dragged] = 0, moment.index - 1
            slots = slots[~good]

    def _census(self, sighting: Sighting) -> Census:
        slots = self.roster.active()
        return take_census(self.roster, sighting, slots, self.roster.fits["pose"][slots])

    def _check(self, moment: Moment, sighting: Sighting) -> None:
        roster = self.roster
        census = self._census(sighting)
        shortfalls = moment.rows(roster)["shortfall"][census.slots]
        # A weak match needs the outline's support; a fair one, not to be contradicted by it.
        misfits = roster.tracks["usual_iou"][census.slots] - np.where(
            census.ids > 0, np.maximum(census.iou, census.filled - 0.1), 0
        )
        astray = (
            ~census.merged
            & (shortfalls > 0.08)
            & (shortfalls + np.minimum(misfits, 0.2) * 2 > 0.45)
            & (misfits > 0.05)
        )
        if astray.any():
            moment.rows(roster)["shortfall"][census.slots[astray]] = 1
            self._lose(census.slots[astray])
            census = self._census(sighting)
        returned, last_angles = self._take_back(moment, sighting, census)
        if len(returned):
            census = self._census(sighting)

        seen = census.ids > 0
        self._recentre_plain(moment, sighting, census)
        misfits = roster.tracks["misfits"]
        misfits[census.slots] = (misfits[census.slots] + 1) * (
            seen & (census.filled < roster.tracks["usual_iou"][census.slots] - 0.15)
        )
        moment.rows(roster)["doubt"][census.slots[misfits[census.slots] >= 2]] |= Doubt.SHAPE_CHANGED.value
        usual_ious = roster.tracks["usual_iou"]
        usual_ious[census.slots[seen]] += 0.2 * (census.iou[seen] - usual_ious[census.slots[seen]])
        weights = view_weights(roster, sighting, census)
        roster.tracks["chances"][
            census.slots[~census.merged & (seen | (roster.fits["in_view"][census.slots] > 0.9))]
        ] += 1
        born = start_grains(roster, sighting, census.unclaimed, moment.index)
        roster.tracks["chances"][born], roster.tracks["shadowed"][born] = 1, self._shadowed(born)
        slots, ids = np.r_[census.slots[seen], born], np.r_[census.ids[seen], census.unclaimed]
        add_views(roster, sighting, slots, ids, np.r_[weights[seen], np.ones(len(born))])
        self.ledger.vote(roster.tracks["id"][slots], [sighting.labels[outline] for outline in ids])

        self.locator.lamp.learn(roster.grains, roster.fits, slots, moment.bands)
        blank = slots[roster.grains["evidence"][slots].max(1, initial=0) == 0]
        fits = roster.fits[blank]
        self.locator.learn(moment, blank, fits)
        self.locator.register(moment, blank, fits)  # For its uncertainty.
        moment.record(roster, blank, fits)
        turn_cues.judge(roster, moment, slots, ~sighting.cut_off[ids])
        look_back(
            self.locator, self.moments, np.r_[returned, born], np.r_[last_angles, np.full(len(born), np.nan)]
        )

    def _shadowed(self, born: Slots) -> NDArray[np.bool_]:
        roster, lost = self.roster, self.roster.lost()
        lost = lost[(roster.tracks["views"][lost] >= 3) & ~roster.grains["plain"][lost]]
        if not (len(lost) and len(born)):
            return np.zeros(len(born), bool)
        distances_px, nearest = KDTree(roster.fits["pose"][lost, :2]).query(roster.fits["pose"][born, :2])
        return distances_px < roster.diameters_px(lost[nearest])

    def _take_back(
        self, moment: Moment, sighting: Sighting, census: Census
    ) -> tuple[Slots, NDArray[np.float64]]:
        """Reunite lost grains with free outlines, or with those of young tracks, which they then replace."""
        roster, tracks, lost = self.roster, self.roster.tracks, self.roster.lost()
        young = (census.ids > 0) & (tracks["views"][census.slots] < YOUNG_VIEWS)
        ids = np.r_[census.unclaimed, census.ids[young]]
        if not (len(lost) and len(ids)):
            return lost[:0], np.zeros(0)
        held_since = np.r_[
            np.full(len(census.unclaimed), moment.index + 1), tracks["first_frame"][census.slots[young]]
        ]
        found = reunite(self.locator, moment, sighting, lost, ids, held_since)
        slots, last_angles = found.slots, roster.fits["pose"][found.slots, 2]
        brief = moment.index - tracks["last_frame"][slots] == 1
        tracks["velocity"][slots] = np.where(
            brief[:, None], found.fits["pose"] - roster.fits["pose"][slots], 0
        )
        roster.fits[slots], tracks["active"][slots], tracks["last_frame"][slots] = (
            found.fits,
            True,
            moment.index,
        )
        # One that was known only by its place looks different now.
        roster.grains["evidence"][slots[~found.recognised]] = 0
        roster.fits["gain"][slots[~found.recognised]] = 1
        moment.record(roster, slots, found.fits, found.doubts)

        holders = dict(zip(census.ids[young].tolist(), census.slots[young].tolist(), strict=True))
        for elder, outline in zip(slots.tolist(), found.ids.tolist(), strict=True):
            if (younger := holders.get(outline)) is not None:
                rows = moment.rows(roster)
                self.ledger.note(roster, np.array([younger, elder]))
                self.ledger.link(
                    tracks["id"][younger], rows["pose"][younger], tracks["id"][elder], rows["pose"][elder]
                )
                tracks["id"][younger], tracks["active"][younger] = 0, False
                for earlier in self.moments:
                    earlier.rows(roster)["id"][younger] = 0
        return slots, last_angles

    def _recentre_plain(self, moment: Moment, sighting: Sighting, census: Census) -> None:
        """A plain grain's template is mostly its neighbours and drifts with them; its outline does not."""
        roster = self.roster
        chosen = roster.grains["plain"][census.slots] & (census.ids > 0) & ~sighting.cut_off[census.ids]
        chosen &= np.abs(census.covered - census.filled) < 0.15
        slots, ids = census.slots[chosen], census.ids[chosen]
        offsets_px = as_points(sighting.centres_px[ids]) - carried(
            roster.fits["pose"][slots], roster.grains["centre_px"][slots]
        )
        drifted = np.abs(offsets_px) > np.maximum(0.03 * roster.diameters_px(slots), 0.6)
        roster.fits["pose"][slots[drifted], :2] += as_pairs(offsets_px[drifted])
        roster.grains["evidence"][slots[drifted]] = 0
        roster.fits["gain"][slots[drifted]] = 1
