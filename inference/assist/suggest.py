"""The job that says which frames to label next."""

from typing import Any

import numpy as np

from annotation.videos.stills import still_rgb
from granreview.jobs import JobContext
from inference.assist.jobs import model_of, video_of
from inference.engine.segment import load_segmenter

_LOOKS_PER_SUGGESTION = 5
_MAX_LOOKS = 200


def suggest(context: JobContext) -> dict[str, Any]:
    video, count = video_of(context), context.params["count"]
    labelled = set(video.frames.filter(outline_count__gt=0).values_list("frame", flat=True))
    if not context.params["model"]:
        every = context.params["every"] or max(1, video.frame_count // (count + len(labelled)))
        return {"frames": [n for n in range(0, video.frame_count, every) if n not in labelled][:count]}

    context.progress("Loading the model")
    segmenter = load_segmenter(model_of(context).path)
    looks = np.linspace(0, video.frame_count - 1, min(_MAX_LOOKS, max(20, _LOOKS_PER_SUGGESTION * count)))
    frames, doubts = sorted(set(looks.astype(int).tolist()) - labelled), {}
    for done, frame in enumerate(frames):
        context.progress("Looking for frames that the model is unsure of", done, len(frames))
        scores = segmenter.segment(still_rgb(video, frame)).scores
        doubts[frame] = float(1 - scores.mean()) if len(scores) else 1.0
    chosen = spread_out(doubts, labelled, count, video.frame_count / (3 * (count + len(labelled))))
    return {"frames": chosen, "doubts": [round(doubts[frame], 3) for frame in chosen]}


def spread_out(doubts: dict[int, float], labelled: set[int], count: int, gap_frames: float) -> list[int]:
    """The most doubtful first; a frame close to one that is labelled or chosen would teach nothing new."""
    chosen: list[int] = []
    for frame in sorted(doubts, key=lambda frame: -doubts[frame]):
        if len(chosen) < count and all(abs(frame - other) >= gap_frames for other in (*labelled, *chosen)):
            chosen.append(frame)
    return chosen
