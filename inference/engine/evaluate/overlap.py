"""How much each predicted grain of one picture overlaps each true one."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pycocotools import mask as coco_mask

from annotation.formats.segmentation import box_of, run_lengths
from annotation.media.frame import check_size
from granreview.errors import InputError
from inference.engine.evaluate.pictures import Grain, Picture

MIN_OVERLAP = 0.5

Matrix = NDArray[np.float64]  # (true, found).


@dataclass(frozen=True)
class Overlaps:
    true: list[Grain]
    found: list[Grain]  # Without those that lie where nothing is known.
    best: Matrix  # By the finest detail that both sides have.
    boxes: Matrix | None
    masks: Matrix | None
    areas: tuple[NDArray[np.float64], NDArray[np.float64]]  # Of the true and the found masks.
    right_px: int
    known_px: int


def compare(truth: Picture, result: Picture) -> Overlaps:
    true, found = truth.grains, result.grains
    details = {picture.detail for picture in (truth, result) if picture.grains}
    size_px = _size_px(truth, result)
    boxes = _iou(*([box_of(grain.instance) for grain in side] for side in (true, found)))
    has_masks = details <= {"mask"} and truth.detail == "mask"
    true_runs, found_runs = (
        [grain.pixels or run_lengths(grain.instance, size_px) for grain in side] if wanted else []
        for side, wanted in ((true, has_masks), (found, has_masks or truth.ignored or truth.regions))
    )
    masks = _iou(true_runs, found_runs) if has_masks else None
    best = _nearness(true, found) if "point" in details else boxes if masks is None else masks

    unknown, kept = _unknown(truth, size_px), np.ones(len(found), bool)
    if unknown and found:
        inside = np.asarray(coco_mask.iou(found_runs, [unknown], [True]))[:, 0]
        kept = (inside <= 0.5) | (best >= MIN_OVERLAP).any(axis=0)
    true_areas, found_areas = (
        np.array([coco_mask.area(one) for one in side], float) for side in (true_runs, found_runs)
    )
    right_px, known_px = _pixels(true_runs, found_runs, unknown, size_px) if has_masks else (0, 0)
    return Overlaps(
        true,
        [grain for grain, keep in zip(found, kept, strict=True) if keep],
        best[:, kept],
        None if "point" in details or truth.detail == "point" else boxes[:, kept],
        None if masks is None else masks[:, kept],
        (true_areas, found_areas[kept] if has_masks else found_areas),
        right_px,
        known_px,
    )


def _size_px(truth: Picture, result: Picture) -> tuple[int, int]:
    if truth.size_px and result.size_px and truth.size_px != result.size_px:
        raise InputError(
            "The truth is for pictures of {}×{} pixels, but the result for {}×{}.".format(
                *truth.size_px, *result.size_px
            )
        )
    size_px = truth.size_px or result.size_px
    if not size_px:
        corners = [grain.instance.bounds_px[2:] for grain in (*truth.grains, *result.grains)]
        width_px, height_px = map(math.ceil, np.max([(1, 1), *corners], axis=0))
        size_px = width_px, height_px
    check_size(f"Frame {truth.frame}", *size_px)
    return size_px


def _iou(true: list[Any], found: list[Any]) -> Matrix:
    if not (true and found):
        return np.zeros((len(true), len(found)))
    return np.asarray(coco_mask.iou(true, found, [False] * len(found)))


def _nearness(true: list[Grain], found: list[Grain]) -> Matrix:
    """1 at the true centre, and `MIN_OVERLAP` one radius away."""
    true_px, found_px = (
        np.array([complex(*(grain.pose or grain.instance.centre_px)[:2]) for grain in side])
        for side in (true, found)
    )
    diameters_px = np.array([grain.instance.diameter_px for grain in true])
    return (1 - np.abs(true_px[:, None] - found_px) / diameters_px[:, None]).clip(0)


def _unknown(truth: Picture, size_px: tuple[int, int]) -> Any:
    parts = [run_lengths(shape, size_px) for shape in truth.ignored]
    if truth.regions:
        labelled = coco_mask.merge([run_lengths(region, size_px) for region in truth.regions])
        parts.append(coco_mask.encode(np.asfortranarray(1 - coco_mask.decode(labelled))))
    return coco_mask.merge(parts) if parts else None


def _pixels(true: list[Any], found: list[Any], unknown: Any, size_px: tuple[int, int]) -> tuple[int, int]:
    """How many of the known pixels are rightly grain or background, and how many are known."""

    def area(*sides: list[Any]) -> int:
        parts = [part for side in (*sides, [unknown] if unknown else []) for part in side]
        return int(coco_mask.area(coco_mask.merge(parts))) if parts else 0

    known_px = size_px[0] * size_px[1] - area()
    return known_px - (2 * area(true, found) - area(true) - area(found)), known_px
