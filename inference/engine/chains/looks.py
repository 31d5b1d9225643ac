"""What a grain looks like, in a form that compares at any angle: harmonics of rings about its centre."""

from collections.abc import Iterable
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.chains.chain import Points, wrapped_deg

Looks = NDArray[np.complex64]  # (N, rings, harmonics)

_DIRECTIONS = 64
# The first two are the ring's brightness and the lamp's shading, which stay put while the grain turns.
_HARMONICS = np.arange(2, 14)
_RING_RATIO = 1.14
_INNER, _OUTER = 0.12, 0.5  # Of the minor axis.
_GRAINS_AT_ONCE = 500  # OpenCV remaps to at most 32,767 rows.


def ring_radii_px(minor_axes_px: Iterable[float]) -> NDArray[np.float64]:
    """The same for every grain of a run, since a swapped row carries the wrong grain's size."""
    axes_px = list(minor_axes_px) or [1.0]
    least_px = max(1.5, _INNER * min(axes_px))
    count = np.log(max(_OUTER * max(axes_px), 2 * least_px) / least_px) / np.log(_RING_RATIO)
    return least_px * _RING_RATIO ** np.arange(int(count) + 1)


def take_looks(gray: NDArray[Any], points: Points, radii_px: NDArray[np.float64]) -> Looks:
    picture = cv2.GaussianBlur(gray.astype(np.float32), (0, 0), max(0.7, radii_px[0] / 5))
    rings = radii_px[:, None] * np.exp(2j * np.pi * np.arange(_DIRECTIONS) / _DIRECTIONS)
    looks = np.empty((len(points), len(radii_px), len(_HARMONICS)), np.complex64)
    for start in range(0, len(points), _GRAINS_AT_ONCE):
        some = slice(start, start + _GRAINS_AT_ONCE)
        at = (points[some, None, None] - (0.5 + 0.5j) + rings).reshape(-1, _DIRECTIONS)
        x, y = at.real.astype(np.float32), at.imag.astype(np.float32)
        values = cv2.remap(picture, x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
        spectra = np.fft.rfft(values)[:, _HARMONICS].reshape(-1, len(radii_px), len(_HARMONICS))
        # Fine texture tells grains apart; the low harmonics of any two pebbles are much alike.
        looks[some] = spectra * radii_px[:, None] * np.sqrt(_HARMONICS)
    return looks


def compare(
    before: Looks, after: Looks, minor_axes_px: NDArray[np.float64], radii_px: NDArray[np.float64]
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """For each pair, the best correlation over all turns, and that turn in degrees."""
    outer_px = np.maximum(_OUTER * minor_axes_px, radii_px[0])[:, None]
    inside = ((radii_px <= outer_px) & (radii_px >= outer_px * _INNER / _OUTER))[..., None]
    before, after = before * inside, after * inside
    cross = np.zeros((len(before), _HARMONICS[-1] + 1), complex)
    cross[:, _HARMONICS] = (before * after.conj()).sum(axis=1)
    steps = 2 * _DIRECTIONS
    correlation = np.fft.irfft(cross, steps) * steps / 2
    norms = [np.linalg.norm(looks, axis=(1, 2)) for looks in (before, after)]
    likeness = correlation.max(axis=1) / np.maximum(norms[0] * norms[1], 1e-9)
    return likeness, wrapped_deg(correlation.argmax(axis=1) * 360 / steps)
