"""Shapes as LabelMe defines them, which every other format is converted to and from."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.formats.masks import decode_mask
from annotation.formats.text import check_storable
from granreview.errors import InputError

IGNORE = "__ignore__"  # Disregard what lies inside.
REGION = "__region__"  # Where a picture has any of these, only their insides are labelled.
BACKGROUND = "_background_"
RESERVED_LABELS = frozenset({IGNORE, REGION, BACKGROUND})

MAX_VERTICES = 20_000
MAX_SHAPES = 50_000  # In one picture.
MAX_LABEL_LENGTH = 200
MAX_COORDINATE_PX = 1e6
MAX_GROUP_ID = 2**53 - 1  # What a browser holds exactly.

# How many points each type may have. Unknown types, from LabelMe's forks, are kept but have no area.
_POINT_COUNTS = {
    "line": (2,),
    "point": (1,),
    "rectangle": (2, 4),
    "circle": (2,),
    "mask": (2,),
    "oriented_rectangle": (4,),
}
_OWN_KEYS = ("label", "points", "group_id", "shape_type", "flags")


@dataclass
class Shape:
    label: str
    shape_type: str
    points: list[list[float]]  # [x, y] from the outer corner of the top-left pixel, y down; never rounded.
    group_id: int | None = None
    flags: dict[str, bool] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)  # `description`, `mask` and any key unknown to us.

    def as_labelme(self) -> dict[str, Any]:
        return {key: getattr(self, key) for key in _OWN_KEYS} | self.extra


@dataclass(frozen=True)
class LabelledImage:
    name: str
    load_rgb: Callable[[], NDArray[np.uint8]]
    shapes: list[Shape]
    video: str | None = None  # The same for the frames of one video.


def parse_shape(raw: Any, where: str) -> Shape:
    """Check one LabelMe shape from outside. `where` starts the message: "Shape 3 of a.json"."""
    if not isinstance(raw, dict):
        raise InputError(f"{where} is not an object with a label and points.")
    shape_type = raw.get("shape_type") or "polygon"
    if not isinstance(shape_type, str) or not shape_type.isidentifier() or len(shape_type) > 40:
        raise InputError(f"{where} has a shape_type that is not a name.")
    shape = Shape(
        label=parse_label(raw.get("label"), where),
        shape_type=shape_type,
        points=parse_points(raw.get("points"), where),
        group_id=parse_group_id(raw.get("group_id"), where),
        flags=parse_flags(raw.get("flags"), where),
        extra={key: value for key, value in raw.items() if key not in _OWN_KEYS},
    )
    check_storable(shape.extra, where)
    counts = _POINT_COUNTS.get(shape_type)
    if counts and len(shape.points) not in counts:
        raise InputError(f"{where} is a {shape_type} with {len(shape.points)} points instead of {counts[0]}.")
    if shape_type == "mask":
        decode_mask(shape.extra.get("mask"), where)
    return shape


def parse_label(raw: Any, where: str) -> str:
    label = str(raw) if type(raw) is int else raw
    if not isinstance(label, str):
        raise InputError(f"{where} has no label.")
    if len(label) > MAX_LABEL_LENGTH:
        raise InputError(f"{where} has a label of over {MAX_LABEL_LENGTH} characters.")
    check_storable(label, where)
    return label


def parse_points(raw: Any, where: str) -> list[list[float]]:
    if not isinstance(raw, list) or not raw:
        raise InputError(f"{where} has no points.")
    if len(raw) > MAX_VERTICES:
        raise InputError(f"{where} has {len(raw):,} points, over the limit of {MAX_VERTICES:,}.")
    # Sets and maps keep the loop in C: an import checks millions of points.
    if set(map(type, raw)) == {list} and set(map(len, raw)) == {2}:
        values = list(chain.from_iterable(raw))
        numeric = set(map(type, values)) <= {int, float}
        if numeric and max(map(abs, values)) <= MAX_COORDINATE_PX and math.isfinite(sum(values)):
            return raw
    raise InputError(f"{where} has a point that is not two numbers within {MAX_COORDINATE_PX:,.0f} pixels.")


def parse_flags(raw: Any, where: str) -> dict[str, bool]:
    if not raw:
        return {}
    if not isinstance(raw, dict) or any(value not in (True, False, None) for value in raw.values()):
        raise InputError(f"{where} has flags that are not true or false.")
    check_storable(raw, where)
    return {name: bool(value) for name, value in raw.items()}


def parse_group_id(raw: Any, where: str) -> int | None:
    if raw in (None, "", "null", "None"):  # Converters write "no group" in all of these ways.
        return None
    whole = isinstance(raw, float) and raw.is_integer()
    if whole or (isinstance(raw, str) and raw.isdecimal() and len(raw) < 17):
        raw = int(raw)
    if type(raw) is not int or abs(raw) > MAX_GROUP_ID:
        raise InputError(f"{where} has a group_id that is not a whole number.")
    return raw
