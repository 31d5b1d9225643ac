import math
from typing import Any

import numpy as np
from django.db import transaction

from annotation.formats import Shape
from annotation.labels import store
from annotation.media.index import FrameIndex
from annotation.models import Video
from granreview.errors import InputError
from granreview.events import record_event
from granreview.jobs import start_job
from granreview.models import User
from inference.assist.axes.angles import Line
from inference.assist.identities import give_identities
from inference.assist.models import AxisSession, AxisStep

MAX_MARKS = 5000


def _frames_at(video: Video, first: int, last: int, interval_s: float) -> list[int]:
    if capture_fps := video.calibration.get("capture_fps"):
        times_s = np.arange(video.frame_count) / capture_fps
    elif video.kind == Video.Kind.VIDEO:
        times_s = np.array(FrameIndex.beside(video.source_path).times_s)
    else:
        raise InputError("Images have no clock; set the capture rate under Calibrate first.")
    count = min(math.floor((times_s[last] - times_s[first]) / interval_s + 1e-6), video.frame_count) + 1
    if count < 2:
        raise InputError(
            f"Only {times_s[last] - times_s[first]:.3g} s follow this frame; choose a shorter interval."
        )
    wanted_s = np.linspace(0, (count - 1) * interval_s, count) + times_s[first]
    return np.unique(np.rint(np.interp(wanted_s, times_s, np.arange(len(times_s))))).astype(int).tolist()


@transaction.atomic
def start_session(
    video: Video, actor: User, *, frame: int, shapes: list[str], interval_s: float, last_frame: int | None
) -> AxisSession:
    last = video.frame_count - 1 if last_frame is None else last_frame
    if not frame < last < video.frame_count:
        raise InputError(f"The last frame must come after frame {frame} and before {video.frame_count}.")
    frames = _frames_at(video, frame, last, interval_s)
    group_ids = give_identities(video, frame, actor, shapes)
    if len(frames) * len(group_ids) > MAX_MARKS:
        raise InputError(f"That is over {MAX_MARKS:,} marks; choose fewer grains or a longer interval.")
    interval_frames = (frames[-1] - frames[0]) / max(1, len(frames) - 1)
    session = AxisSession.objects.create(
        video=video, marker=actor, frame=frame, interval_frames=interval_frames
    )
    params: dict[str, Any] = {
        "video": video.pk,
        "session": session.pk,
        "frame": frame,
        "frames": frames,
        "group_ids": group_ids,
    }
    session.job = start_job(
        "plan_axes", video.project, actor, title=f"Finding the grains in {video.name}", **params
    )
    session.save()
    announce(session, actor)
    return session


@transaction.atomic
def mark(step: AxisStep, actor: User, points: list[list[float]] | None) -> None:
    """None skips the step. A first mark also becomes a line on its frame; a repeat stays in the session."""
    if points and math.dist(*points) < 1:
        raise InputError("An axis needs two different ends.")
    if (step.points, step.skipped) == (points, points is None):
        return  # Sent again, because the answer was lost.
    session = step.session
    step.points, step.skipped = points, points is None
    step.save()
    if not step.repeat:
        labelled, uid = store.lock_frame(session.video, step.frame), f"{session.line_prefix}-{step.index}"
        line = Shape(step.label, "line", points or [], step.grain)
        record = store.record_of(line, "guided", f"Session {session.pk}") if points else None
        if record or store.texts(labelled, [uid]):
            store.write(labelled, actor, {uid: record}, f"Marked the long axis of grain {step.grain}")
    announce(session, actor)


def announce(session: AxisSession, actor: User | None) -> None:
    record_event("axes.changed", session.video.project_id, actor, video=session.video_id, session=session.pk)


def repeated_marks(steps: list[AxisStep]) -> list[tuple[Line, Line]]:
    first = {(step.grain, step.frame): step.points for step in steps if not step.repeat and step.points}
    again = [step for step in steps if step.repeat and step.points and (step.grain, step.frame) in first]
    return [(first[step.grain, step.frame], step.points) for step in again if step.points]
