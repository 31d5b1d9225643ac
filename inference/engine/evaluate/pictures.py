"""One picture's grains, true or predicted, whatever they were read from."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from scipy import ndimage

from annotation.formats import IGNORE, REGION, RESERVED_LABELS, Instance, Shape, instances
from annotation.formats.segmentation import pixel_runs
from inference.engine.results import OUTLINE_POINTS, outlines_of, place_outlines
from inference.engine.segment import Segmentation

Detail = Literal["mask", "box", "point"]
Pose = tuple[float, float, float]  # x_px, y_px and rotation_deg, which is NaN where it was not measured.


@dataclass
class Grain:
    instance: Instance
    score: float = 1
    pose: Pose | None = None
    pixels: Any = None  # Run lengths, where they are known more exactly than the outline.


@dataclass
class Picture:
    video: str
    frame: int
    size_px: tuple[int, int] | None
    grains: list[Grain] = field(default_factory=list)
    ignored: list[Instance] = field(default_factory=list)
    regions: list[Instance] = field(default_factory=list)  # With none, the whole picture is labelled.
    detail: Detail = "mask"
    has_identities: bool = True
    name: str = ""


def picture_of_shapes(
    video: str, frame: int, size_px: tuple[int, int] | None, shapes: list[Shape]
) -> Picture:
    picture = Picture(video, frame, size_px)
    for found in instances(shapes):
        if found.label not in RESERVED_LABELS:
            score = found.shapes[0].extra.get("score")
            picture.grains.append(Grain(found, score if isinstance(score, int | float) else 1))
        elif found.label in (IGNORE, REGION):
            (picture.ignored if found.label == IGNORE else picture.regions).append(found)
    kinds = {shape.shape_type for grain in picture.grains for shape in grain.instance.shapes}
    picture.detail = "box" if kinds == {"rectangle"} else "mask"
    picture.has_identities = all(grain.instance.group_id is not None for grain in picture.grains)
    return picture


def picture_of_segmentation(video: str, frame: int, found: Segmentation) -> Picture:
    size_px = found.ids.shape[1], found.ids.shape[0]
    grains = [
        Grain(Instance(label, None, [outline], False), float(score), pixels=pixels)
        for label, outline, score, pixels in zip(
            found.labels, found.polygons(), found.scores, runs_by_id(found.ids).values(), strict=True
        )
    ]
    return Picture(video, frame, size_px, grains, has_identities=False)


def runs_by_id(ids: np.ndarray) -> dict[int, Any]:
    return {
        number: pixel_runs(ids[box] == number, (box[1].start, box[0].start), (ids.shape[1], ids.shape[0]))
        for number, box in enumerate(ndimage.find_objects(ids), 1)
        if box
    }


def pictures_of_poses(
    video: str, frames: range, size_px: tuple[int, int], poses: pa.Table, grains: pa.Table
) -> Iterator[Picture]:
    """A row's own outline where it has one, and else its track's, placed by its pose."""
    grains = grains.sort_by("track_id")
    columns = {name: poses[name].to_numpy() for name in ("frame", "track_id", "angle_deg", "score")}
    places = np.searchsorted(grains["track_id"].to_numpy(), columns["track_id"])
    xy_px = np.column_stack([poses["x_px"], poses["y_px"]]).astype(float)
    outlines = place_outlines(outlines_of(grains)[places], xy_px, columns["angle_deg"])
    if "outline_px" in poses.column_names:
        own = poses["outline_px"].is_valid().to_numpy()
        outlines[own] = outlines_of(poses.filter(own)).reshape(-1, OUTLINE_POINTS, 2) + xy_px[own, None]
    rotations = np.where(np.isnan(poses["rotation_sd_deg"]), math.nan, columns["angle_deg"])
    labels = grains["label"].to_pylist()
    for frame in frames:
        rows = range(*np.searchsorted(columns["frame"], [frame, frame + 1]))
        found = [
            Grain(
                Instance(labels[places[row]], int(columns["track_id"][row]), [outlines[row]], False),
                float(columns["score"][row]),
                (xy_px[row, 0], xy_px[row, 1], float(rotations[row])),
            )
            for row in rows
        ]
        yield Picture(video, frame, size_px, found)
