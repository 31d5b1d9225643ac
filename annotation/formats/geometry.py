"""The areas that shapes enclose, and the grains that they make up."""

import math
from collections.abc import Container, Iterable
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from annotation.formats.masks import decode_mask, mask_outlines
from annotation.formats.shapes import RESERVED_LABELS, Shape

Polygon = NDArray[np.float64]  # (N, 2) of x, y.

_CORNERED_TYPES = ("polygon", "rectangle", "oriented_rectangle", "rotation", "quadrilateral")
_CIRCLE_ANGLES = np.linspace(0, 2 * np.pi, 48, endpoint=False)
# Slightly larger than 1, so that the polygon has the circle's area.
_UNIT_CIRCLE = np.column_stack([np.cos(_CIRCLE_ANGLES), np.sin(_CIRCLE_ANGLES)]) / np.sqrt(np.sinc(2 / 48))


@dataclass
class Instance:
    label: str
    group_id: int | None
    polygons: list[Polygon]
    occluded: bool
    shapes: list[Shape] = field(default_factory=list)  # What it was made from.

    @property
    def area_px2(self) -> float:
        return sum(map(polygon_area_px2, self.polygons))

    @property
    def diameter_px(self) -> float:
        """Of a disc with the same area."""
        return 2 * math.sqrt(self.area_px2 / math.pi)

    @property
    def outline_px(self) -> Polygon:
        """Its largest part."""
        return max(self.polygons, key=polygon_area_px2)

    @property
    def centre_px(self) -> tuple[float, float]:
        x_px, y_px = polygon_centre_px(self.outline_px).tolist()
        return x_px, y_px

    @property
    def bounds_px(self) -> tuple[float, float, float, float]:
        """Left, top, right, bottom."""
        points = np.concatenate(self.polygons)
        (left, top), (right, bottom) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
        return left, top, right, bottom


def mask_origin_px(shape: Shape) -> tuple[int, int]:
    (x0, y0), (x1, y1) = shape.points
    return math.floor(min(x0, x1)), math.floor(min(y0, y1))


def has_area(shape_type: str, point_count: int) -> bool:
    return shape_type in ("circle", "mask", "rectangle") or (
        shape_type in _CORNERED_TYPES and point_count >= 3
    )


def polygons_of(shape: Shape) -> list[Polygon]:
    """Empty for lines and points. A mask's holes are filled."""
    points = np.asarray(shape.points, np.float64)
    if shape.shape_type == "circle":
        return [points[0] + _UNIT_CIRCLE * np.linalg.norm(points[1] - points[0])]
    if shape.shape_type == "mask":
        return [part + mask_origin_px(shape) for part in mask_outlines(decode_mask(shape.extra["mask"]))]
    if shape.shape_type == "rectangle" and len(points) == 2:
        (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
        return [np.array([[left, top], [right, top], [right, bottom], [left, bottom]])]
    return [points] if has_area(shape.shape_type, len(points)) else []


def instances(shapes: Iterable[Shape]) -> list[Instance]:
    """Shapes with an area, in order; those that share a label and a group_id are parts of one.

    Shapes with reserved labels are included.
    """
    found: dict[object, Instance] = {}
    for at, shape in enumerate(shapes):
        if polygons := polygons_of(shape):
            key = at if shape.group_id is None else (shape.label, shape.group_id)
            instance = found.setdefault(key, Instance(shape.label, shape.group_id, [], False))
            instance.polygons += polygons
            instance.shapes.append(shape)
            instance.occluded |= shape.flags.get("occluded", False)
    return list(found.values())


def grains(shapes: Iterable[Shape]) -> list[Instance]:
    """The instances that are not regions."""
    return instances(shape for shape in shapes if shape.label not in RESERVED_LABELS)


def cropped(
    shapes: Iterable[Shape], box_px: tuple[int, int, int, int], always: Container[str]
) -> list[Shape]:
    """The shapes that reach into the box, or have a label in `always`, measured from its corner and uncut."""
    kept = []
    for shape in shapes:
        extent = np.concatenate(polygons_of(shape) or [np.asarray(shape.points)])
        inside = (extent.max(axis=0) > box_px[:2]).all() and (extent.min(axis=0) < box_px[2:]).all()
        if inside or shape.label in always:
            kept.append(replace(shape, points=[[x - box_px[0], y - box_px[1]] for x, y in shape.points]))
    return kept


def _cross_products(polygon: Polygon) -> tuple[Polygon, NDArray[np.float64]]:
    following = np.concatenate([polygon[1:], polygon[:1]])
    return following, polygon[:, 0] * following[:, 1] - following[:, 0] * polygon[:, 1]


def polygon_area_px2(polygon: Polygon) -> float:
    return abs(float(_cross_products(polygon)[1].sum())) / 2


def polygon_centre_px(polygon: Polygon) -> NDArray[np.float64]:
    following, cross = _cross_products(polygon)
    if abs(cross.sum()) < 1e-9:
        return polygon.mean(axis=0)
    return cross @ (polygon + following) / (3 * cross.sum())
