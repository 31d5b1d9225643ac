"""COCO's polygons, run lengths and boxes, which YouTube-VIS uses too, to and from shapes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from annotation.formats.geometry import Instance, mask_origin_px, polygons_of
from annotation.formats.masks import decode_mask, encode_mask
from annotation.formats.shapes import Shape, parse_points
from annotation.media.frame import check_size
from granreview.errors import InputError


def shapes_from(segmentation: Any, box: Any, label: str, where: str) -> list[Shape]:
    """One object's parts. Run lengths become a mask, which keeps holes; a bare box becomes a rectangle."""
    if isinstance(segmentation, dict):
        return _mask_shapes(segmentation, label, where)
    parts = [part for part in segmentation or [] if len(part) >= 6]  # LabelMe exports lines as two points.
    if any(len(part) % 2 for part in parts):
        raise InputError(f"{where} has a polygon with an odd count of numbers.")
    if parts:
        pairs = ([part[at : at + 2] for at in range(0, len(part), 2)] for part in parts)
        return [Shape(label, "polygon", parse_points(points, where)) for points in pairs]
    if segmentation or not box:
        return []
    left, top, width, height = box
    return [Shape(label, "rectangle", parse_points([[left, top], [left + width, top + height]], where))]


def _mask_shapes(rle: dict[str, Any], label: str, where: str) -> list[Shape]:
    height_px, width_px = map(int, rle["size"])
    check_size(where, width_px, height_px)
    counts = rle["counts"]
    runs = _decompress(counts) if isinstance(counts, str) else [int(run) for run in counts]
    if min(height_px, width_px, *runs) < 0 or sum(runs) != height_px * width_px:
        raise InputError(f"{where} has run lengths that do not add up to its size.")
    runs = runs[
        : len(runs) // 2 * 2
    ]  # Without the background at the end, only the object's columns are made.
    if not any(runs[1::2]):
        return []
    first_column, runs[0] = divmod(runs[0], height_px)
    pixels = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    mask = np.pad(pixels, (0, -len(pixels) % height_px)).reshape(-1, height_px).T
    (top, bottom), (left, right) = (np.flatnonzero(mask.any(axis=axis))[[0, -1]].tolist() for axis in (1, 0))
    corners = [[first_column + left, top], [first_column + right, bottom]]
    return [
        Shape(label, "mask", corners, extra={"mask": encode_mask(mask[top : bottom + 1, left : right + 1])})
    ]


def _decompress(text: str) -> list[int]:
    """pycocotools would do this in C, without checking that the text is whole."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(letter) - 48 for letter in text):
        value |= (code & 0x1F) << shift
        shift += 5
        if shift > 40:
            raise ValueError("a run length never ends")
        if not code & 0x20:
            value -= (1 << shift) if code & 0x10 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def describe(instance: Instance, size_px: tuple[int, int]) -> tuple[Any, list[float], float]:
    """Segmentation, box and area. Masks are written as run lengths, so that their holes survive."""
    if all(shape.shape_type != "mask" for shape in instance.shapes):
        return (
            [polygon.ravel().tolist() for polygon in instance.polygons],
            box_of(instance),
            instance.area_px2,
        )
    width_px, height_px = size_px
    check_size("The picture", width_px, height_px)
    parts = []
    for shape in instance.shapes:
        if shape.shape_type == "mask":
            parts.append(coco_mask.encode(_placed(shape, width_px, height_px)))
        else:
            parts += coco_mask.frPyObjects([polygons_of(shape)[0].ravel().tolist()], height_px, width_px)
    rle = coco_mask.merge(parts)
    as_text = {"size": [height_px, width_px], "counts": rle["counts"].decode()}  # type: ignore[union-attr]
    return as_text, coco_mask.toBbox(rle).tolist(), float(coco_mask.area(rle))


def overlaps(
    found: Sequence[Instance], drawn: Sequence[Instance], size_px: tuple[int, int], *, of_found: bool = False
) -> NDArray[np.float64]:
    """(found, drawn) IoUs; with `of_found`, the share of the found instance that lies in the drawn one."""
    if not found or not drawn:
        return np.zeros((len(found), len(drawn)))

    def encoded(instance: Instance) -> Any:
        parts = [polygon.ravel().tolist() for polygon in instance.polygons]
        return coco_mask.merge(coco_mask.frPyObjects(parts, size_px[1], size_px[0]))

    return np.asarray(coco_mask.iou([*map(encoded, found)], [*map(encoded, drawn)], [of_found] * len(drawn)))


def box_of(instance: Instance) -> list[float]:
    left, top, right, bottom = instance.bounds_px
    return [left, top, right - left, bottom - top]


def _placed(shape: Shape, width_px: int, height_px: int) -> NDArray[np.uint8]:
    left, top = mask_origin_px(shape)
    rows, columns = np.nonzero(decode_mask(shape.extra["mask"]))
    rows, columns = rows + top, columns + left
    inside = (rows >= 0) & (rows < height_px) & (columns >= 0) & (columns < width_px)
    picture = np.zeros((height_px, width_px), np.uint8, order="F")
    picture[rows[inside], columns[inside]] = 1
    return picture
