"""Following a grain through frames in which the tracker did not: a missed grain, or more of a known one."""

from collections.abc import Sequence

import numpy as np

from annotation.formats.geometry import polygon_centre_px
from annotation.media.frame import FrameSource
from annotation.media.playback import frames_between
from granreview.errors import InputError
from inference.engine.chains.chain import Chain, Points, Segment, centres, flat_outline, pairs, turned
from inference.engine.chains.chains import Chains
from inference.engine.chains.edited import EditedResult
from inference.engine.chains.edits import resampled
from inference.engine.chains.joining import REGISTRATION_SD_DEG, REGISTRATION_SD_PX, counted_from_start
from inference.engine.chains.tracklets import ROW, Rows
from inference.engine.progress import OnProgress, Progress
from inference.engine.results import Doubt
lazy from inference.engine.track.follow import follow_outlines

PATIENCE = 5  # Frames in a row in which it may be lost.
SURE_MATCH = 0.6
_FRAMES_CHECKED_AT_ONCE = 60


def add_grain(
    chains: Chains,
    source: FrameSource,
    frame: int,
    polygon_px: Sequence[Sequence[float]],
    label: str,
    on_progress: OnProgress,
) -> tuple[Chain, Rows]:
    """The new chain, and the rows of its tracklet."""
    centre, outline = resampled(polygon_px)
    follower = _Follower(chains, source, centre + outline, frame, on_progress)
    if other := follower.track_at(frame, centre):
        raise InputError(f"Track {other} already follows that grain in frame {frame}.")
    rows = follower.rows([*reversed(follower.poses(-1)), (frame, centre, 0.0, 1.0), *follower.poses(1)])
    outline = turned(outline, rows["angle_deg"][0])
    rows["angle_deg"] -= rows["angle_deg"][0]
    whole = Segment(chains.tracklets.add(rows), int(rows["frame"][0]), int(rows["frame"][-1]))
    return Chain(label, flat_outline(outline), (whole,)), rows


def extend_track(
    chains: Chains, source: FrameSource, track: int, backwards: bool, on_progress: OnProgress
) -> tuple[Chain, Rows]:
    chain = chains.get(track)
    frame = chain.first if backwards else chain.last
    [row] = chains.rows(track, frame, frame)
    outline = centres(row) + turned(chain.outline, row["angle_deg"])
    follower = _Follower(chains, source, outline, frame, on_progress, centres(row))
    if not (poses := follower.poses(-1 if backwards else 1)):
        raise InputError(not_followed(track, frame, backwards))
    rows = follower.rows(poses[::-1] if backwards else poses)
    rows["angle_deg"] += row["angle_deg"]
    rows["rotation_sd_deg"] = np.hypot(rows["rotation_sd_deg"], row["rotation_sd_deg"])
    rows["position_sd_px"] = np.hypot(rows["position_sd_px"], row["position_sd_px"])
    new = Segment(chains.tracklets.add(rows), int(rows["frame"][0]), int(rows["frame"][-1]))
    segments = (new, *chain.segments) if backwards else (*chain.segments, new)
    longer = Chain(chain.label, chain.outline_px, segments, chain.redrawn)
    return counted_from_start(chains.tracklets, longer) if backwards else longer, rows


def not_followed(track: int, frame: int, backwards: bool) -> str:
    return f"Track {track} could not be followed {'before' if backwards else 'past'} frame {frame}."


Pose = tuple[int, complex, float, float]  # Frame, centre, turn and match.


class _Follower:
    def __init__(
        self,
        chains: Chains,
        source: FrameSource,
        outline: Points,
        frame: int,
        on_progress: OnProgress,
        centre: complex | None = None,
    ) -> None:
        self.chains, self.source, self.outline, self.frame = chains, source, outline, frame
        self.on_progress = on_progress
        centroid = complex(*polygon_centre_px(pairs(outline)))
        self._arm = 0 if centre is None else centre - centroid
        self._reach_px = 0.6 * np.abs(outline - centroid).mean()
        self._others = EditedResult(chains)
        self._window: tuple[int, int, dict[str, Rows]] = 0, 0, {}

    def track_at(self, frame: int, point: complex) -> int | None:
        start, stop, columns = self._window
        if not start <= frame < stop:
            start = frame - frame % _FRAMES_CHECKED_AT_ONCE
            poses = self._others.window(start, start + _FRAMES_CHECKED_AT_ONCE)[0]
            columns = {name: poses[name].to_numpy() for name in ("frame", "track_id", "x_px", "y_px")}
            self._window = start, start + _FRAMES_CHECKED_AT_ONCE, columns
        near = (columns["frame"] == frame) & (np.abs(centres(columns) - point) < self._reach_px)
        return int(columns["track_id"][near][0]) if near.any() else None

    def poses(self, direction: int) -> list[Pose]:
        """Until it is lost, or meets a track; the queue then proposes to merge the two."""
        count, found, last_seen = self.chains.tracklets.summary.frame_count, [], self.frame
        frames = frames_between(self.source, self.frame, count - 1 if direction > 0 else 0)
        stage, total = (
            ("Following", count - self.frame) if direction > 0 else ("Following back", self.frame + 1)
        )
        for frame, [(x_px, y_px, turn_deg)], [match] in follow_outlines(frames, [pairs(self.outline)]):
            self.on_progress(Progress(stage, abs(frame - self.frame), total))
            if frame != self.frame and np.isfinite(x_px):
                point = complex(x_px, y_px) + turned(self._arm, turn_deg)
                if self.track_at(frame, point):
                    break
                found.append((frame, point, float(turn_deg), float(match)))
                last_seen = frame
            elif abs(frame - last_seen) > PATIENCE:
                break
        while found and found[-1][3] < SURE_MATCH:
            found.pop()
        return found

    def rows(self, poses: list[Pose]) -> Rows:
        frames, points, turns_deg, matches = map(np.array, zip(*poses, strict=True))
        rows = np.zeros(len(poses), ROW)
        rows["frame"], rows["time_s"] = frames, self.chains.tracklets.times_s[frames]
        rows["x_px"], rows["y_px"], rows["angle_deg"] = points.real, points.imag, turns_deg
        rows["position_sd_px"] = REGISTRATION_SD_PX
        # The follower holds the angle of a grain on which nothing shows a turn.
        rows["rotation_sd_deg"] = REGISTRATION_SD_DEG if turns_deg.any() else np.nan
        rows["match"], rows["score"], rows["area_px2"] = matches, matches.clip(0, 1), np.nan
        rows["doubt"] = np.where(matches < SURE_MATCH, Doubt.WEAK_MATCH, 0)
        return rows
