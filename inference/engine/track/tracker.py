"""The `rigid` tracker: registration in every frame, checked against a segmentation now and then."""

from collections import deque

import numpy as np

from inference.engine.segment import Segmenter
from inference.engine.track.checkup import check_up
from inference.engine.track.ledger import Ledger
from inference.engine.track.locator import WEAK, Locator
from inference.engine.track.lookback import lose
from inference.engine.track.moment import Moment
from inference.engine.track.polish import polish
from inference.engine.track.roster import Roster
from inference.engine.track.sighting import Sighting

MIN_REMEMBERED = 1000  # Lost grains that are still looked for; as many as are in view, if that is more.
EXTRA_LOOKS = 3  # For each regular segmentation, on average.
MAX_SPARE_LOOKS = 10


class RigidTracker:
    def __init__(self, segmenter: Segmenter) -> None:
        self.segmenter = segmenter
        self.roster, self.ledger = Roster(), Ledger()
        self.locator = Locator(self.roster)
        self.moments: deque[Moment] = deque()
        self.spare_looks = float(EXTRA_LOOKS)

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
        earned = EXTRA_LOOKS / self.segmenter.every_frames
        self.spare_looks = min(self.spare_looks + earned, MAX_SPARE_LOOKS)
        due = last or self.is_due(moment.index)
        if troubled and not due and self.spare_looks >= 1:
            self.spare_looks, due = self.spare_looks - 1, True
        if due:
            check_up(self.locator, self.ledger, self.moments, self.look(moment))
        moment.frame = None

    def release(self, count: int) -> list[Moment]:
        """The oldest moments, which can no longer change."""
        polish(self.locator, self.moments, count)
        return [self.moments.popleft() for _ in range(count)]

    def forget(self) -> None:
        """Free the slots of grains that are no longer looked for. Call it once released rows are sealed."""
        tracks, lost = self.roster.tracks, self.roster.lost()
        lost = lost[tracks["last_frame"][lost] < self.moments[0].index]
        lost = lost[np.argsort(-tracks["last_frame"][lost], kind="stable")]
        self.ledger.note(self.roster, lost)
        real = self.ledger.entries["real"][tracks["id"][lost]]
        tracks["id"][np.r_[lost[~real], lost[real][max(MIN_REMEMBERED, len(self.roster.active())) :]]] = 0

    def _advance(self, moment: Moment) -> bool:
        """Follow the active grains into this frame. Says whether a segmentation would help."""
        roster, slots = self.roster, self.roster.active()
        was_whole = roster.fits["in_view"][slots] > 0.9
        was_clear = roster.fits["match"][slots] > roster.tracks["usual_match"][slots] - WEAK
        placed = self.locator.advance(moment, slots, moment.index)
        lose(roster, self.moments, slots[~placed.found])
        troubled = (was_clear & ~placed.found) | (roster.grains["plain"][slots] & placed.weak)
        return bool((troubled & was_whole).any())
