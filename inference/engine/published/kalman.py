"""Deep SORT's Kalman filter, for many tracks at once.

A state is (u, v, r, h) and their changes in a frame: the box's centre, width over height, and height.
The noise grows with the height, by the factors of Wojke, Bewley and Paulus (2017).
"""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

GATE = 9.4877  # χ² with four degrees of freedom, at 95%.
POSITION_NOISE, VELOCITY_NOISE = 1 / 20, 1 / 160
_MOTION = np.eye(8) + np.eye(8, k=4)


def measurements_of(boxes_px: Array) -> Array:
    low, high = boxes_px[:, :2], boxes_px[:, 2:]
    width, height = (high - low).T
    return np.column_stack([(low + high) / 2, width / height, height])


def boxes_of(means: Array) -> Array:
    half = np.column_stack([means[:, 2] * means[:, 3], means[:, 3]]) / 2
    return np.hstack([means[:, :2] - half, means[:, :2] + half])


def _noise(heights_px: Array, *parts: tuple[float, float]) -> Array:
    """Diagonal covariances. Each part is a share of the height for u, v and h, and a deviation for r."""
    shares = np.concatenate([[share, share, 0, share] for share, _ in parts])
    fixed = np.concatenate([[0, 0, ratio, 0] for _, ratio in parts])
    return ((heights_px[:, None] * shares + fixed) ** 2)[:, None] * np.eye(len(shares))


def initiate(measurements: Array) -> tuple[Array, Array]:
    covariances = _noise(measurements[:, 3], (2 * POSITION_NOISE, 1e-2), (10 * VELOCITY_NOISE, 1e-5))
    return np.hstack([measurements, np.zeros_like(measurements)]), covariances


def predict(means: Array, covariances: Array) -> tuple[Array, Array]:
    noise = _noise(means[:, 3], (POSITION_NOISE, 1e-2), (VELOCITY_NOISE, 1e-5))
    return means @ _MOTION.T, _MOTION @ covariances @ _MOTION.T + noise


def _innovation_covariances(means: Array, covariances: Array) -> Array:
    return covariances[:, :4, :4] + _noise(means[:, 3], (POSITION_NOISE, 1e-1))


def correct(means: Array, covariances: Array, measurements: Array) -> tuple[Array, Array]:
    gains = covariances[:, :, :4] @ np.linalg.inv(_innovation_covariances(means, covariances))
    moved = (gains @ (measurements - means[:, :4])[..., None])[..., 0]
    return means + moved, covariances - gains @ covariances[:, :4]


def mahalanobis(means: Array, covariances: Array, measurements: Array) -> Array:
    """Eq. 7, as (tracks, measurements). Multiplied out, it needs no array of every pair's differences."""
    inverse, expected = np.linalg.inv(_innovation_covariances(means, covariances)), means[:, :4]
    weighted = (inverse @ expected[..., None])[..., 0]
    products = (measurements[:, :, None] * measurements[:, None]).reshape(-1, 16)
    own = (weighted * expected).sum(axis=1, keepdims=True)
    return inverse.reshape(-1, 16) @ products.T - 2 * weighted @ measurements.T + own
