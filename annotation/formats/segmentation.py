"""COCO's polygons, run lengths and boxes, which YouTube-VIS uses too, to and from shapes."""

import math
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
    rle = run_lengths(instance, size_px)
    as_text = {"size": [height_px, width_px], "counts": rle["counts"].decode()}
    return as_text, coco_mask.toBbox(rle).tolist(), float(coco_mask.area(rle))


def overlaps(
    found: Sequence[Instance], drawn: Sequence[Instance], size_px: tuple[int, int], *, of_found: bool = False
) -> NDArray[np.float64]:
    """(found, drawn) IoUs; with `of_found`, the share of the found instance that lies in the drawn one."""
    if not found or not drawn:
        return np.zeros((len(found), len(drawn)))
    masks = ([run_lengths(instance, size_px) for instance in side] for side in (found, drawn))
    return np.asarray(coco_mask.iou(*masks, [of_found] * len(drawn)))


def box_of(instance: Instance) -> list[float]:
    left, top, right, bottom = instance.bounds_px
    return [left, top, right - left, bottom - top]


def run_lengths(instance: Instance, size_px: tuple[int, int]) -> Any:
    """The instance's pixels within the picture, as pycocotools takes them. Masks keep their holes."""
    masks = [shape for shape in instance.shapes if shape.shape_type == "mask"]
    others = [shape for shape in instance.shapes if shape.shape_type != "mask"]
    polygons = [polygons_of(shape)[0] for shape in others] if masks else instance.polygons
    parts = [pixel_runs(decode_mask(shape.extra["mask"]), mask_origin_px(shape), size_px) for shape in masks]
    if polygons:
        parts += coco_mask.frPyObjects([polygon.ravel().tolist() for polygon in polygons], *size_px[::-1])
    return coco_mask.merge(parts)


def pixel_runs(mask: NDArray[np.bool_], origin_px: tuple[int, int], size_px: tuple[int, int]) -> Any:
    """A small mask placed in a picture, without making the whole picture."""
    (width_px, height_px), (columns, rows) = size_px, np.nonzero(mask.T)
    columns, rows = columns + origin_px[0], rows + origin_px[1]
    inside = (rows >= 0) & (rows < height_px) & (columns >= 0) & (columns < width_px)
    places = (columns * height_px + rows)[inside]
    counts = np.diff(np.r_[0, np.setxor1d(places, places + 1), width_px * height_px])
    rle: Any = {"size": [height_px, width_px], "counts": np.trim_zeros(counts, "b").tolist()}
    return coco_mask.frPyObjects(rle, height_px, width_px)


def scored(shapes: list[Shape], score: Any) -> list[Shape]:
    """A prediction's confidence is kept under the key that LabelMe's forks use."""
    if score is not None:
        if not math.isfinite(float(score)):
            raise ValueError("a score is not finite")
        for shape in shapes:
            shape.extra["score"] = float(score)
    return shapes
