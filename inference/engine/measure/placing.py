"""Picks the poses that are measured, and places them in the plane and the reference frame."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.chunks import frames_between
from inference.engine.measure.geometry import Geometry, Patch, Points, inside, upright
from inference.engine.measure.rig import RigFrame
from inference.engine.measure.settings import MeasureSettings


@dataclass(frozen=True)
class Placed:
    patch: Patch
    screen_rad: NDArray[np.float64]  # The outline's turn in the picture.
    turn_rad: NDArray[np.float64]  # The grain's turn in the plane.
    turn_measured: NDArray[np.bool_]


def centres_of(poses: pa.Table) -> Points:
    return np.asarray(poses["x_px"].to_numpy() - 1j * poses["y_px"].to_numpy(), np.complex128)


class Placer:
    def __init__(self, settings: MeasureSettings) -> None:
        self.calibration = settings.effective
        self.geometry = Geometry(self.calibration)
        reference = self.calibration.reference
        self.rig = RigFrame(reference, settings.rig, self.geometry) if reference else None
        # Angles are taken from the view's direction at one point, so that none wraps round.
        plane = self.calibration.plane
        self.view_turn = (
            self.geometry.patch(upright(plane.points_px)).turn[0] if plane else 1 / self.geometry.heading
        )

    def select(self, blocks: Iterable[pa.Table]) -> Iterator[pa.Table]:
        """Only the rows within the frame range and the region."""
        last_frame, region = self.calibration.last_frame, self.calibration.region_px
        stop = 2**31 if last_frame is None else last_frame + 1
        for block in blocks:
            if block.num_rows and block["frame"][0].as_py() >= stop:
                return
            kept = frames_between(block, self.calibration.first_frame, stop)
            if region:
                kept = kept.filter(inside(centres_of(kept), upright(region)))
            if kept.num_rows:
                yield kept

    def place(self, poses: pa.Table) -> Placed:
        screen_rad = np.radians(poses["angle_deg"].to_numpy(), dtype=np.float64)
        patch, carried_rad = self.locate(poses["frame"].to_numpy(), centres_of(poses))
        measured = ~np.isnan(poses["rotation_sd_deg"].to_numpy())
        return Placed(patch, screen_rad, screen_rad + carried_rad, measured)

    def locate(self, frames: NDArray[np.integer], points: Points) -> tuple[Patch, NDArray[np.float64]]:
        """Picture points at the grains' height, and what to add to a turn seen there.

        Foreshortening leaves a registered turn unchanged to first order. What does change it is that
        the view's own direction varies over the picture, and that the rig turns.
        """
        patch = self.geometry.patch(points)
        view_rad = np.angle(patch.turn / self.view_turn)
        if self.rig is None:
            return patch, view_rad
        at, rig_rad = self.rig.undo(frames, patch.at)
        back = np.exp(-1j * rig_rad)
        return Patch(at, patch.turn * back, patch.skew * back), view_rad - rig_rad
