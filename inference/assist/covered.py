"""Telling covered grains from their outlines alone, for SAM, which has learnt no project's rules."""

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.formats import Instance
from annotation.formats.geometry import grains
from annotation.formats.segmentation import overlaps
from inference.assist.proposals import polygon_shape

_LEAST_BITE = 0.05  # Of the convex hull. A round grain has then lost about a tenth of its area.


def are_covered(found: list[Instance], others: list[Instance], size_px: tuple[int, int]) -> list[bool]:
    """Grains are nearly convex, so where a neighbour fills a hollow in an outline, it lies on top."""
    hulls = grains(
        polygon_shape(grain.label, cv2.convexHull(grain.outline_px.astype(np.float32))[:, 0].astype(float))
        for grain in found
    )

    def shared_px2(outlines: list[Instance]) -> NDArray[np.float64]:
        shares = overlaps(outlines, found + others, size_px, of_found=True).sum(axis=1)
        return shares * [outline.area_px2 for outline in outlines]

    bites_px2 = shared_px2(hulls) - shared_px2(found)
    return [bool(bite > _LEAST_BITE * hull.area_px2) for bite, hull in zip(bites_px2, hulls, strict=True)]
