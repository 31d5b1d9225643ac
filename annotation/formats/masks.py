"""Pixel masks: LabelMe's embedded PNG, and outlines along pixel edges."""

import base64
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.media.images import decode_image
from granreview.errors import InputError


def decode_base64(text: Any, where: str) -> bytes:
    try:
        return base64.b64decode(text)
    except (TypeError, ValueError) as error:
        raise InputError(f"{where} is missing or is not base64.") from error


def decode_mask(text: Any, where: str = "A shape") -> NDArray[np.bool_]:
    name = f"{where}'s mask"
    pixels = decode_image(decode_base64(text, name), name, upright=False)
    return np.atleast_3d(pixels).max(axis=2) > 0


def encode_mask(mask: NDArray[np.bool_]) -> str:
    return base64.b64encode(cv2.imencode(".png", mask.astype(np.uint8))[1].tobytes()).decode()


def mask_outlines(mask: NDArray[np.bool_]) -> list[NDArray[np.float64]]:
    """The outer edge of each part, along pixel edges, so that a part without holes keeps its exact area."""
    # OpenCV traces pixel centres. At twice the size, each of those rounds to a corner of a real pixel.
    doubled = mask.astype(np.uint8).repeat(2, axis=0).repeat(2, axis=1)
    outlines = []
    for contour in cv2.findContours(doubled, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
        corners = (contour[:, 0] + 1) // 2
        outlines.append(corners[(corners != np.roll(corners, 1, axis=0)).any(axis=1)].astype(np.float64))
    return outlines
