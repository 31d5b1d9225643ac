"""The job that outlines every grain in a frame or a region, with SAM or the project's model."""

from collections.abc import Callable
from contextlib import suppress

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.formats import REGION, Instance, Shape, instances
from annotation.formats.geometry import grains
from annotation.formats.segmentation import overlaps
from annotation.models import LabelPolicy
from annotation.videos.stills import still_rgb
from granreview.errors import InputError
from granreview.jobs import JobContext
from inference.assist.covered import are_covered
from inference.assist.jobs import model_of, video_of
from inference.assist.proposals import polygon_shape, save_proposals, settled_shapes
from inference.engine.segment import load_segmenter
from inference.runs.progress import reporter
lazy from inference.engine.segment.sam import estimate_grain_px, propose_all

_MARGIN_PX = 64  # Round a region, so that a grain on its edge is seen whole.


def propose(context: JobContext) -> None:
    params, video = context.params, video_of(context)
    context.progress("Loading the model")
    drawn = settled_shapes(video, params["frame"])
    areas = instances(shape for shape in drawn if shape.label == REGION)
    if params["region"]:
        areas = instances([Shape(REGION, "rectangle", [params["region"][:2], params["region"][2:]])])
    inside = _inside(areas)
    left, top, right, bottom = _crop_px(areas, video.size_px)
    # A model has learnt from the full range, so only SAM sees the person's brightness window.
    levels = params["levels"] if video.white_level > 255 and not params["model"] else None
    rgb = np.ascontiguousarray(still_rgb(video, params["frame"], *levels or ())[top:bottom, left:right])
    policy = LabelPolicy.of(video.project)
    smallest_px = policy.min_diameter_px
    if params["model"]:
        model = model_of(context)
        segmentation = load_segmenter(model.path, params["grain_px"]).segment(rgb)
        outlines, labels, origin = segmentation.polygons(), segmentation.labels, ("model", model.name)
    else:
        outlines = _with_sam(context, rgb, grains(drawn), smallest_px)
        labels, origin = [params["label"]] * len(outlines), ("sam", "SAM 2.1")
    shapes = [
        polygon_shape(label, outline + np.array([left, top]))
        for label, outline in zip(labels, outlines, strict=True)
    ]
    found = grains(shapes)
    if not params["model"] and policy.covered != "object":
        for grain, covered in zip(found, are_covered(found, grains(drawn), video.size_px), strict=True):
            grain.shapes[0].flags.update({"occluded": True} if covered else {})
        found = [grain for grain in grains(shapes) if not grain.occluded or policy.covered == "ignore"]
    found = [grain for grain in found if inside(grain) and grain.diameter_px >= smallest_px]
    known = [grain for grain in grains(drawn) if inside(grain)]
    matched = int((overlaps(found, known, video.size_px) >= 0.5).any(axis=0).sum())
    shapes = [grain.shapes[0] for grain in found]
    save_proposals(
        context, video, params["frame"], shapes, origin, inside, outlines=len(known), matched=matched
    )


def _with_sam(
    context: JobContext, rgb: NDArray[np.uint8], outlined: list[Instance], smallest_px: float
) -> list[NDArray[np.float64]]:
    grain_px = context.params["grain_px"]
    if grain_px is None and len(outlined) >= 3:
        # People outline the large grains first, so what they drew may only lower the estimate.
        grain_px = float(np.median([grain.diameter_px for grain in outlined]))
        with suppress(InputError):
            grain_px = min(grain_px, estimate_grain_px(rgb))
    return propose_all(rgb, grain_px, reporter(context), smallest_px)


def _inside(areas: list[Instance]) -> Callable[[Instance], bool]:
    polygons = [polygon.astype(np.float32) for area in areas for polygon in area.polygons]
    return lambda grain: (
        not areas or any(cv2.pointPolygonTest(one, grain.centre_px, False) >= 0 for one in polygons)
    )


def _crop_px(areas: list[Instance], size_px: tuple[int, int]) -> list[int]:
    bounds_px = np.array([area.bounds_px for area in areas] or [(0, 0, *size_px)])
    corners_px = [bounds_px[:, :2].min(axis=0) - _MARGIN_PX, bounds_px[:, 2:].max(axis=0) + _MARGIN_PX]
    low, high = np.clip(corners_px, 0, size_px).astype(int)
    if (high - low).min() < 16:
        raise InputError("The region lies outside the picture.")
    return [*low.tolist(), *high.tolist()]
