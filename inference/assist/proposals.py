"""Putting a machine's outlines on a frame, beside what people have drawn."""

from collections.abc import Callable
from typing import Any

from annotation.formats import IGNORE, Instance, Shape, instances
from annotation.formats.geometry import Polygon, grains
from annotation.formats.segmentation import overlaps
from annotation.labels import store
from annotation.models import Video
from granreview.jobs import JobContext

_MAX_COVERED = 0.4  # A proposal that lies further inside an outline or an ignored region is not needed.


def polygon_shape(label: str, outline_px: Polygon, group_id: int | None = None) -> Shape:
    return Shape(label, "polygon", outline_px.round(2).tolist(), group_id)


def settled_shapes(video: Video, frame: int) -> list[Shape]:
    labelled = video.frames.filter(frame=frame).first()
    records = store.records(labelled).values() if labelled else []
    return [store.shape_of(record) for record in records if store.is_settled(record)]


def save_proposals(
    context: JobContext,
    video: Video,
    frame: int,
    shapes: list[Shape],
    origin: tuple[str, str],
    replaces: Callable[[Instance], bool],
    **facts: Any,
) -> None:
    """Finish the job. Earlier proposals that it `replaces` go; grains outlined already are not proposed."""
    with context.finishing() as result:
        labelled = store.lock_frame(video, frame)
        records = store.records(labelled)
        changes: dict[str, store.Record | None] = {
            uid: None
            for uid, record in records.items()
            if record["proposal"] and any(map(replaces, instances([store.shape_of(record)])))
        }
        staying = [store.shape_of(record) for uid, record in records.items() if uid not in changes]
        taken = grains(staying) + instances(shape for shape in staying if shape.label == IGNORE)
        found = grains(shapes)
        covered = overlaps(found, taken, video.size_px, of_found=True).sum(axis=1) > _MAX_COVERED
        used_ids = {grain.group_id for grain in grains(staying)} - {None}
        new = [
            grain
            for grain, skip in zip(found, covered, strict=True)
            if not skip and grain.group_id not in used_ids
        ]
        regions = [shape for shape in shapes if not grains([shape]) and shape not in staying]
        for shape in regions + [shape for grain in new for shape in grain.shapes]:
            changes[store.new_id()] = store.record_of(shape, *origin, proposal=True)
        if changes:
            store.write(
                labelled, context.job.created_by, changes, f"Proposed {len(new)} outlines ({origin[1]})"
            )
        result |= {"frame": frame, "proposed": len(new), **facts}
