"""The job that follows outlined grains to another frame and proposes them there, under the same ids."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from annotation.formats import RESERVED_LABELS, Instance, Shape
from annotation.formats.geometry import grains, polygons_of
from annotation.media.playback import frames_between
from annotation.models import Video
from granreview.errors import InputError
from granreview.jobs import JobContext
from inference.assist.jobs import video_of
from inference.assist.proposals import polygon_shape, save_proposals, settled_shapes
from inference.engine.results import place_outlines
from inference.engine.track.follow import follow_outlines


def chosen_grains(context: JobContext, video: Video) -> list[Instance]:
    wanted = set(context.params["group_ids"])
    chosen = [one for one in grains(settled_shapes(video, context.params["frame"])) if one.group_id in wanted]
    if not chosen:
        raise InputError("The chosen grains have been deleted.")
    return chosen


def follow(
    context: JobContext, video: Video, chosen: list[Instance], last: int
) -> Iterator[tuple[int, NDArray[np.float64]]]:
    """Each frame's number and (N, 3) poses, NaN where lost, from the job's own frame to `last`."""
    first = context.params["frame"]
    frames = frames_between(video.open(), first, last)
    for index, poses, _ in follow_outlines(frames, [grain.outline_px for grain in chosen]):
        context.progress("Following the grains", abs(index - first), abs(last - first))
        yield index, np.array(poses, np.float64)


def carry(context: JobContext) -> None:
    video, frame, to_frame = video_of(context), context.params["frame"], context.params["to_frame"]
    context.progress("Starting the tracker")
    chosen = chosen_grains(context, video)
    poses = {
        index: found
        for index, found in follow(context, video, chosen, to_frame)
        if index in (frame, to_frame)
    }
    moves = [
        (grain, start, end)
        for grain, start, end in zip(chosen, poses[frame], poses[to_frame], strict=True)
        if np.isfinite([start, end]).all()
    ]
    shapes = [
        moved for grain, start, end in moves for shape in grain.shapes for moved in _moved(shape, start, end)
    ]
    # Without its regions, a frame that was labelled in part would teach that the rest is background.
    regions = [shape for shape in settled_shapes(video, frame) if shape.label in RESERVED_LABELS]
    ids = {grain.group_id for grain in chosen}
    origin = ("carried", f"From frame {frame}")
    lost = len(chosen) - len(moves)
    save_proposals(
        context, video, to_frame, regions + shapes, origin, lambda one: one.group_id in ids, lost=lost
    )


def _moved(shape: Shape, start: NDArray[np.float64], end: NDArray[np.float64]) -> list[Shape]:
    is_circle = shape.shape_type == "circle"
    moved = []
    for points in [np.array(shape.points)] if is_circle else polygons_of(shape):
        placed = place_outlines((points - start[:2])[None], end[None, :2], end[2:] - start[2:])[0]
        outline = polygon_shape(shape.label, placed, shape.group_id)
        moved.append(replace(outline, shape_type="circle" if is_circle else "polygon", flags=shape.flags))
    return moved
