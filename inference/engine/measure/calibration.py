"""A video's clock, geometry and filter: one document, in a file or on the video."""

import json
import math
from itertools import combinations
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from granreview.errors import InputError

MAX_FILE_BYTES = 2**20

FilterName = Literal["vibration", "trend"]
Coordinate = Annotated[float, Field(ge=-1e7, le=1e7)]
Positive = Annotated[float, Field(ge=1e-9, le=1e9)]
FrameNumber = Annotated[int, Field(ge=0, lt=2**31)]
Side = Annotated[int, Field(ge=1, le=100_000)]
Point = tuple[Coordinate, Coordinate]
Polygon = Annotated[list[Point], Field(min_length=3, max_length=500)]
Corners = Annotated[list[Point], Field(min_length=4, max_length=4)]


class Document(BaseModel):
    # A misspelt key would otherwise leave a default in force without a word.
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Ruler(Document):
    points_px: tuple[Point, Point]
    length_mm: Positive

    @model_validator(mode="after")
    def _has_length(self) -> Self:
        if math.dist(*self.points_px) < 1:
            raise ValueError("its two points are less than a pixel apart")
        return self


class Plane(Document):
    """Four points in the picture, and where they are on the plane with y up."""

    points_px: Corners
    points_mm: Corners

    @model_validator(mode="after")
    def _is_a_view_of_a_plane(self) -> Self:
        for three in combinations(range(4), 3):
            in_picture = _bend([self.points_px[at] for at in three])
            on_plane = _bend([self.points_mm[at] for at in three])
            if min(abs(in_picture), abs(on_plane)) < 1e-3:
                raise ValueError("three of its points lie on one line")
            if in_picture * on_plane > 0:
                raise ValueError("its points are mirrored or in different orders (y in mm must point up)")
        return self


class Lens(Document):
    """OpenCV's model, with the origin at the picture's top-left corner."""

    picture_px: tuple[Side, Side]
    focal_px: tuple[Positive, Positive]
    centre_px: Point
    distortion: tuple[Coordinate, Coordinate, Coordinate, Coordinate, Coordinate]  # k1, k2, p1, p2, k3
    rms_px: float | None = None


class Reference(Document):
    """Parts of the rig, outlined on one frame. Motion is given relative to them."""

    frame: FrameNumber = 0
    outlines_px: Annotated[list[Polygon], Field(min_length=1, max_length=20)]

    @model_validator(mode="after")
    def _has_area(self) -> Self:
        if min(map(_area, self.outlines_px)) < 64:
            raise ValueError("an outline covers less than 8 by 8 pixels")
        return self


class Calibration(Document):
    picture_px: tuple[Side, Side] | None = None
    capture_fps: Positive | None = None
    time_zero_s: Coordinate = 0  # Capture time after the first frame.
    first_frame: FrameNumber = 0
    last_frame: FrameNumber | None = None
    region_px: Polygon | None = None
    mm_per_px: Positive | None = None
    ruler: Ruler | None = None
    plane: Plane | None = None
    lens: Lens | None = None
    origin_px: Point | None = None
    x_axis_px: Point | None = None  # The x axis points from the origin to here.
    grain_height_mm: Coordinate = 0  # Toward the camera from the calibrated plane.
    camera_distance_mm: Positive | None = None  # From the calibrated plane, at right angles to it.
    reference: Reference | None = None
    filter: FilterName = "vibration"
    window_s: Positive | None = None
    drive_hz: Positive | None = None

    @property
    def unit(self) -> Literal["mm", "px"]:
        return "mm" if self.mm_per_px or self.ruler or self.plane else "px"

    def with_scale(self, mm_per_px: float) -> Calibration:
        return self.changed(mm_per_px=mm_per_px)

    def changed(self, **changes: Any) -> Calibration:
        return parse_calibration(self.model_dump() | changes)

    def for_picture(self, width_px: int, height_px: int) -> Calibration:
        if self.picture_px not in (None, (width_px, height_px)):
            made_for = "{}×{}".format(*self.picture_px or ())
            raise InputError(
                f"The calibration is for {made_for} pictures, and these are {width_px}×{height_px}."
            )
        return self.changed(picture_px=(width_px, height_px))

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json", exclude_defaults=True)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        scales = sum(scale is not None for scale in (self.mm_per_px, self.ruler, self.plane))
        distance = self.camera_distance_mm
        faults = {
            "give only one of mm_per_px, ruler and plane": scales > 1,
            "the last frame comes before the first": self.last_frame is not None
            and self.last_frame < self.first_frame,
            "the region has no area": self.region_px and _area(self.region_px) < 1,
            "the x axis needs an origin at least a pixel away from it": self.x_axis_px
            and (self.origin_px is None or math.dist(self.origin_px, self.x_axis_px) < 1),
            "the grains' height needs a scale": self.grain_height_mm and not scales,
            "the grains' height needs the camera's distance": self.grain_height_mm
            and not (distance or (self.lens and self.plane)),
            "the grains would lie behind the camera": distance and self.grain_height_mm >= distance,
            "the lens was calibrated on pictures of another size": self.lens
            and self.picture_px not in (None, self.lens.picture_px),
            "the reference frame must be marked on or before the first measured frame": self.reference
            and self.reference.frame > self.first_frame,
        }
        for fault, present in faults.items():
            if present:
                raise ValueError(fault)
        return self


def parse_document[D: Document](kind: type[D], data: Any, name: str) -> D:
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"]))
        why = first["msg"].removeprefix("Value error, ")
        why = "there is no such setting" if first["type"] == "extra_forbidden" else why[0].lower() + why[1:]
        raise InputError(f"{name} is wrong{f' at {where}' if where else ''}: {why}.") from error


def parse_calibration(data: Any) -> Calibration:
    return parse_document(Calibration, data, "The calibration")


def read_calibration(path: Path) -> Calibration:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path.name} is over 1 MB, so it is not a calibration file.")
    try:
        data = json.loads(path.read_bytes())
    except json.JSONDecodeError as error:
        raise InputError(
            f"{path.name} is not valid JSON at line {error.lineno}, column {error.colno}."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path.name} is not JSON text in UTF-8.") from error
    return parse_document(Calibration, data, path.name)


def _signed_area(points: list[Point]) -> float:
    return sum(a[0] * b[1] - a[1] * b[0] for a, b in zip(points, points[1:] + points[:1], strict=True)) / 2


def _area(points: list[Point]) -> float:
    return abs(_signed_area(points))


def _bend(three: list[Point]) -> float:
    """A triangle's signed area, relative to its size."""
    return _signed_area(three) / max(1e-30, *(math.dist(a, b) ** 2 for a, b in combinations(three, 2)))
