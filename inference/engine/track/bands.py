"""A frame as the tracker sees it: log intensity, split into octaves of detail.

The logarithm turns a change of lighting into an offset, and the band-pass removes the offset.
"""

from functools import cache
from typing import Any, NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

LEVELS = 8
UNITS = 2000  # int16 steps for each e-fold of brightness.
BLACK_LIFT = 0.06  # Share of white added before the logarithm, which would blow up noise in the dark.


class Bands(NamedTuple):
    """Level n has one value for every 2^n pixels; its first lies on the first pixel."""

    values: NDArray[np.int16]  # All levels, one after the other.
    layout: NDArray[np.int64]  # (LEVELS, 3): start, height, width.


@cache
def _log_table(white_level: int, dtype: np.dtype[Any]) -> NDArray[np.int16]:
    brightness = np.arange(np.iinfo(dtype).max + 1) / white_level
    return np.rint(UNITS * np.log1p(brightness / BLACK_LIFT)).astype(np.int16)


def make_bands(gray: NDArray[Any], white_level: int, spent: Bands | None = None) -> Bands:
    """`spent`, of another frame this size, is overwritten: fresh memory costs more than the filters do."""
    table = _log_table(white_level, gray.dtype)
    pyramid = [cv2.LUT(gray, table) if gray.dtype == np.uint8 else table[gray]]
    for _ in range(LEVELS + 1):
        pyramid.append(cv2.pyrDown(pyramid[-1]))
    sizes = np.array([level.shape for level in pyramid[:LEVELS]])
    ends = np.cumsum(sizes.prod(1))
    bands = spent or Bands(np.empty(ends[-1], np.int16), np.c_[ends - sizes.prod(1), sizes])
    for level, (start, height, width) in enumerate(bands.layout):
        band, sharp = bands.values[start : start + height * width].reshape(height, width), pyramid[level]
        smooth = cv2.pyrUp(pyramid[level + 2], dstsize=pyramid[level + 1].shape[::-1])
        if level == 0:
            sharp = cv2.GaussianBlur(sharp, (3, 3), 0.7, band)
        cv2.subtract(sharp, cv2.pyrUp(smooth, band if level else pyramid[0], (width, height)), band)
    return bands
