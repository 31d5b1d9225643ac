"""The reference frame: parts of the rig, followed through the video."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from annotation.media import FrameSource
from granreview.errors import InputError
from inference.engine.measure.calibration import Reference
from inference.engine.measure.geometry import Geometry, Points, upright
from inference.engine.measure.settings import MeasureSettings
from inference.engine.progress import OnProgress, Progress, ignore_progress
lazy from inference.engine.track.follow import follow_outlines  # Most callers need none of the tracker.


def follow_rig(
    settings: MeasureSettings, source: FrameSource, on_progress: OnProgress = ignore_progress
) -> MeasureSettings:
    """Ties the settings to their footage: checks that they fit it, and follows any reference frame."""
    calibration = settings.effective.for_picture(source.width_px, source.height_px)
    Geometry(calibration)  # What cannot be measured is refused before the tracking, not after it.
    if source.frame_count and calibration.first_frame >= source.frame_count:
        raise InputError(
            f"The calibration's first frame is past the last, which is {source.frame_count - 1}."
        )
    settings = replace(settings, calibration=calibration)
    if calibration.reference is None:
        return settings
    first = calibration.reference.frame
    outlines = [np.array(outline, np.float64) for outline in calibration.reference.outlines_px]
    poses = []
    for frame, pose, _ in follow_outlines(source.frames(first), outlines):
        poses.append(pose)
        on_progress(Progress("Following the reference frame", frame + 1, source.frame_count))
    if not poses:
        raise InputError(f"The reference frame is marked on frame {first}, which is past the video's end.")
    return replace(settings, rig=np.array(poses, np.float64))


class RigFrame:
    """The rig's rigid motion in the plane. Its own frame is the laboratory's on the marked frame."""

    def __init__(self, reference: Reference, poses: NDArray[np.float64] | None, geometry: Geometry) -> None:
        if poses is None:
            raise InputError("The reference frame has not been followed through the video yet.")
        self.first_frame = reference.frame
        centres = upright(poses[..., :2]).ravel()
        at = geometry.on_plane(centres).reshape(poses.shape[:2])
        view = geometry.patch(centres).turn.reshape(at.shape)
        turns = np.radians(poses[..., 2] - poses[0, :, 2]) + np.angle(view * view[0].conj())
        seen = np.isfinite(at) & np.isfinite(turns)
        self.lost_frames = int(np.sum(~seen.any(axis=1)))

        def mean(values: NDArray[np.inexact]) -> NDArray[np.inexact]:
            return np.where(seen, values, 0).sum(axis=1) * (
                1 / np.where(seen.any(axis=1), seen.sum(axis=1), np.nan)
            )

        self.centre, self.home, self.turn_rad = mean(at), mean(at[:1]), mean(turns)
        # Parts far apart fix the angle much better than each part's own turn does.
        agreement = mean((at - self.centre[:, None]) * (at[0] - self.home[:, None]).conj())
        finer = np.angle(agreement * np.exp(-1j * self.turn_rad))
        self.turn_rad = self.turn_rad + np.where(seen.sum(axis=1) > 1, finer, 0)

    def undo(self, frames: NDArray[np.integer], at: Points) -> tuple[Points, NDArray[np.float64]]:
        """The points in the rig's frame, and the rig's turn in radians; NaN where the rig was lost."""
        index = frames - self.first_frame
        known = (index >= 0) & (index < len(self.centre))
        index = np.where(known, index, 0)
        turn = np.where(known, self.turn_rad[index], np.nan)
        return (at - self.centre[index]) * np.exp(-1j * turn) + self.home[index], turn
