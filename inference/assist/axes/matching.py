"""Marked long axes against a run's tracks. Ids differ from run to run, so they are matched by position."""

import math
from collections import defaultdict
from dataclasses import dataclass

import numpy as np
from pydantic_core import from_json

from annotation.models import StoredShape, Video
from inference.assist.axes.angles import axis_angle_deg, nearest_turn_deg
from inference.runs.tracks import Tracks

FROM_THE_OUTLINE = "From the outline"  # The editor's `origin_detail` for an axis that it proposed.
_REACH = 0.35  # Of the axis's length: how far from its middle the track's centre may be.


@dataclass
class Axis:
    frame: int
    grain: int | None  # Its group_id, where that is an identity.
    points: list[list[float]]
    angle_deg: float
    guided: bool  # Marked in a guided session, with nothing to lean on.
    from_outline: bool  # Computed by the editor, so no independent truth.
    track_id: int | None = None
    distance_px: float | None = None
    track_angle_deg: float | None = None  # None where the run could not measure rotation.
    # Since the grain's first matched axis. The marks cannot count half turns, so the track supplies those.
    marked_turn_deg: float | None = None
    tracked_turn_deg: float | None = None
    error_deg: float | None = None  # Tracked minus marked, within ±90°.
    switched: bool = False  # It lies on another track than the grain's first axis does.


def marked_axes(video: Video) -> list[Axis]:
    lines = StoredShape.objects.filter(labelled_frame__video=video, kind=StoredShape.Kind.LINE)
    rows = lines.order_by("labelled_frame__frame", "id")
    axes = []
    for frame, local_ids, text in rows.values_list(
        "labelled_frame__frame", "labelled_frame__local_ids", "json"
    ):
        line = from_json(text)
        grain = None if local_ids and line["origin"] == "imported" else line["group_id"]
        how = line["origin"] == "guided", line["origin_detail"] == FROM_THE_OUTLINE
        axes.append(Axis(frame, grain, line["points"], axis_angle_deg(line["points"]), *how))
    return axes


def match_axes(axes: list[Axis], tracks: Tracks) -> list[Axis]:
    """Fills in each axis's track and turns. `axes` are in frame order."""
    by_frame = defaultdict(list)
    for axis in axes:
        by_frame[axis.frame].append(axis)
    for frame, marked in by_frame.items():
        poses = tracks.window(frame, frame + 1)[0].to_pydict()
        centres_px = np.column_stack([poses["x_px"], poses["y_px"]])
        for axis in marked if len(centres_px) else []:
            distances_px = np.linalg.norm(centres_px - np.mean(axis.points, axis=0), axis=1)
            at = int(distances_px.argmin())
            if distances_px[at] <= _REACH * math.dist(*axis.points):
                axis.track_id, axis.distance_px = poses["track_id"][at], float(distances_px[at])
                measured = math.isfinite(poses["rotation_sd_deg"][at])
                axis.track_angle_deg = poses["angle_deg"][at] if measured else None
    _compare_turns(axes)
    return axes


def _compare_turns(axes: list[Axis]) -> None:
    # Guided marks are compared only among themselves, so that they stay an independent truth.
    firsts: dict[tuple[int, bool], Axis] = {}
    zeros: dict[tuple[int, bool], tuple[Axis, float]] = {}
    for axis in axes:
        if axis.grain is None or axis.track_id is None:
            continue
        first = firsts.setdefault((axis.grain, axis.guided), axis)
        axis.switched = axis.track_id != first.track_id
        if axis.switched or axis.track_angle_deg is None:
            continue
        # The first axis may lie on a frame in which the track has no angle.
        zero, zero_deg = zeros.setdefault((axis.grain, axis.guided), (axis, axis.track_angle_deg))
        if axis.frame != zero.frame:
            axis.tracked_turn_deg = axis.track_angle_deg - zero_deg
            axis.error_deg = nearest_turn_deg(axis.tracked_turn_deg - (axis.angle_deg - zero.angle_deg))
            axis.marked_turn_deg = axis.tracked_turn_deg - axis.error_deg
