"""The job that makes a session's steps, by following its grains through the video."""

import math
import random
from copy import copy

import numpy as np

from granreview.errors import InputError
from granreview.jobs import JobContext
from inference.assist.axes.actions import announce
from inference.assist.carry import chosen_grains, follow
from inference.assist.jobs import video_of
from inference.assist.models import AxisSession, AxisStep

REPEATED_SHARE = 0.1


def plan(context: JobContext) -> None:
    video, frames = video_of(context), set(context.params["frames"])
    context.progress("Starting the tracker")
    chosen = chosen_grains(context, video)
    centres_px = np.array([grain.centre_px for grain in chosen])
    radii_px = [np.linalg.norm(grain.outline_px - grain.centre_px, axis=1).max() for grain in chosen]
    steps = []
    for frame, poses in follow(context, video, chosen, max(frames)):
        seen = np.isfinite(poses[:, 0])
        centres_px[seen] = poses[seen, :2]
        if frame in frames:
            steps += [
                AxisStep(
                    grain=grain.group_id or 0,
                    label=grain.label,
                    frame=frame,
                    centre_px=centres_px[at].round(1).tolist(),
                    radius_px=radii_px[at],
                    lost=not seen[at] and frame != min(frames),
                    repeat=False,
                )
                for at, grain in enumerate(chosen)
            ]
    # Repeats come last and from the earlier steps, so that the first mark has been forgotten.
    earlier = [step for step in steps[: max(1, len(steps) * 3 // 4)] if not step.lost]
    count = min(len(earlier), math.ceil(REPEATED_SHARE * len(steps)))
    for step in map(copy, random.Random(context.params["session"]).sample(earlier, count)):
        step.repeat = True
        steps.append(step)
    with context.finishing():
        session = AxisSession.objects.filter(pk=context.params["session"]).first()
        if session is None:
            raise InputError("The session has been deleted.")
        for index, step in enumerate(steps):
            step.session, step.index = session, index
        AxisStep.objects.bulk_create(steps)
        announce(session, context.job.created_by)
