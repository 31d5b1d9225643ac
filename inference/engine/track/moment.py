"""A frame that the tracker can still go back to, with its rows so far."""

import numpy as np
from numpy.typing import NDArray

from annotation.media import Frame
from inference.engine.track import uncertainty
from inference.engine.track.bands import Bands, make_bands
from inference.engine.track.grain import RAYS
from inference.engine.track.roster import Roster, Slots, as_pairs, as_points, carried, padded
from inference.engine.track.sighting import Sighting

ROW = np.dtype(
    [
        ("id", "i8"),  # 0 where the slot's grain was not seen.
        ("frame", "i8"),
        ("time_s", "f8"),  # NaN where the footage has no clock.
        ("pose", "f8", 3),  # Of the anchor.
        ("roll_px", "f4", 2),
        ("match", "f4"),
        ("shortfall", "f4"),  # How far the match is below what was expected.
        ("blur", "f4"),  # Of the frame.
        ("position_sd_px", "f4"),
        ("angle_sd", "f4"),  # NaN where the angle is no measurement.
        ("doubt", "u1"),
    ],
    align=True,
)


class Moment:
    def __init__(self, frame: Frame, white_level: int, spent: Bands | None = None) -> None:
        self.index, self.time_s, self.white_level = frame.index, frame.time_s, white_level
        self.frame: Frame | None = frame  # Dropped once it cannot be segmented any more.
        self.height_px, self.width_px = frame.gray().shape
        self.bands: Bands = make_bands(frame.gray(), white_level, spent)
        self.sighting: Sighting | None = None
        self.checked = False  # Whether the tracks were compared with a segmentation of it.
        self.clarity = 1.0  # This frame's matches against the usual: below 1 when out of focus.
        self.blur = 0.0  # The median of its fits' blur, on the fine layer.
        self._rows = np.zeros(0, ROW)

    def rows(self, roster: Roster) -> NDArray[np.void]:
        """By slot."""
        if len(self._rows) < len(roster.tracks):
            self._rows = padded(self._rows, len(roster.tracks))
        return self._rows

    def record(
        self, roster: Roster, slots: Slots, fits: NDArray[np.void], doubts: NDArray[np.integer] | int = 0
    ) -> None:
        rows = self.rows(roster)
        rows["id"][slots], rows["doubt"][slots] = roster.tracks["id"][slots], doubts
        rows["frame"][slots], rows["time_s"][slots] = (
            self.index,
            np.nan if self.time_s is None else self.time_s,
        )
        rows["pose"][slots, :2] = as_pairs(carried(fits["pose"], roster.grains["anchor_px"][slots]))
        rows["pose"][slots, 2], rows["roll_px"][slots] = fits["pose"][:, 2], fits["roll_px"]
        grains, plain = roster.grains, roster.grains["plain"][slots]
        factors = uncertainty.inflation(fits, grains["cell_px"][slots] / 2.0 ** grains["level"][slots])
        rows["match"][slots], rows["position_sd_px"][slots] = (
            fits["match"],
            uncertainty.position_sd_px(fits, factors, plain),
        )
        rows["blur"][slots] = self.blur
        rows["shortfall"][slots] = roster.tracks["usual_match"][slots] * self.clarity - fits["match"]
        rows["angle_sd"][slots] = np.where(
            plain | roster.tracks["turn_broken"][slots], np.nan, fits["angle_sd"] * factors
        )

    def seen(self, roster: Roster, but: Slots | None = None) -> Slots:
        has_row = self.rows(roster)["id"] > 0
        if but is not None:
            has_row[but] = False
        return np.flatnonzero(has_row)

    def outlines_px(self, roster: Roster, slots: Slots, inset_px: float = 0) -> NDArray[np.complex128]:
        poses = self.grid_poses(roster, slots)
        return as_points(poses)[:, None] + (roster.radii_px(slots) - inset_px) * RAYS * np.exp(
            1j * poses[:, 2:]
        )

    def grid_poses(self, roster: Roster, slots: Slots) -> NDArray[np.float64]:
        poses = self.rows(roster)["pose"][slots]
        poses[:, :2] = as_pairs(carried(poses, -roster.grains["anchor_px"][slots]))
        return poses
