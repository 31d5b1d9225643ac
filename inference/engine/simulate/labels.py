"""LabelMe files for chosen frames: the visible part of each grain, with its id as the group."""

import json
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inference.engine.simulate.camera import Camera
from inference.engine.simulate.render import Picture

_FINE = 4  # Masks are traced this much finer, since a contour runs through pixel centres.
_SMALLEST_PART_PX2 = 12


def write_labels(
    path: Path,
    rgb: NDArray[np.uint8],
    picture: Picture,
    outlines: NDArray[np.complex128],
    labels: list[str],
    camera: Camera | None,
) -> None:
    shapes = []
    for at in np.flatnonzero(picture.visible > 0).tolist():
        whole = picture.visible[at] > 0.995
        for part in [outlines[at, ::4]] if whole else _visible_parts(picture.ids, at + 1, outlines[at]):
            points = camera.project(part) if camera else part
            shapes.append(
                {
                    "label": labels[at],
                    "points": np.column_stack([points.real, points.imag]).round(2).tolist(),
                    "group_id": at + 1,
                    "shape_type": "polygon",
                    "flags": {},
                }
            )
    Image.fromarray(rgb).save(path.with_suffix(".jpg"), quality=95)
    document = {
        "version": "5.5.0",
        "flags": {},
        "shapes": shapes,
        "imagePath": path.with_suffix(".jpg").name,
        "imageData": None,
        "imageHeight": rgb.shape[0],
        "imageWidth": rgb.shape[1],
    }
    path.write_text(json.dumps(document), "utf-8")


def _visible_parts(
    ids: NDArray[np.int32], grain_id: int, outline: NDArray[np.complex128]
) -> Iterator[NDArray[np.complex128]]:
    left, top = max(int(outline.real.min()) - 1, 0), max(int(outline.imag.min()) - 1, 0)
    mask = ids[top : int(outline.imag.max()) + 2, left : int(outline.real.max()) + 2] == grain_id
    fine = cv2.resize(mask.astype(np.float32), None, fx=_FINE, fy=_FINE) >= 0.5
    for contour in cv2.findContours(fine.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        points = (cv2.approxPolyDP(contour, 0.4 * _FINE, closed=True)[:, 0] + 0.5) / _FINE
        if len(points) >= 3 and cv2.contourArea(contour) >= _SMALLEST_PART_PX2 * _FINE**2:
            yield points[:, 0] + left + 1j * (points[:, 1] + top)
