"""The compiled loops that put grains, light and noise into a picture."""

import math

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel

_MOST_BLUR_SAMPLES = 9


@kernel
def paint_grain(
    layer: NDArray[np.float32],
    ids: NDArray[np.int32],
    grain_id: int,
    surface: NDArray[np.float32],
    colours: NDArray[np.float32],
    pose: NDArray[np.float64],
    sweep: NDArray[np.float64],
    gloss: float,
) -> int:
    """Paints over `layer` (premultiplied RGBA) and returns how many pixels the grain took in `ids`.

    `pose` is x, y and turn at mid-exposure; `sweep` is their change while the shutter is open.
    """
    half = surface.shape[0] // 2
    travel = math.hypot(sweep[0], sweep[1])
    samples = min(1 + 2 * int((travel + abs(sweep[2]) * half) / 1.5), _MOST_BLUR_SAMPLES)
    moments = (np.arange(samples) - samples // 2) / samples
    cosines, sines = np.cos(pose[2] + moments * sweep[2]), np.sin(pose[2] + moments * sweep[2])
    reach = half + travel / 2
    taken = 0
    for row in range(max(int(pose[1] - reach), 0), min(int(pose[1] + reach) + 1, ids.shape[0])):
        for column in range(max(int(pose[0] - reach), 0), min(int(pose[0] + reach) + 1, ids.shape[1])):
            cover = lit = toned = glint = 0.0
            for sample in range(samples):
                dx = column + 0.5 - pose[0] - moments[sample] * sweep[0]
                dy = row + 0.5 - pose[1] - moments[sample] * sweep[1]
                cos, sin = cosines[sample], sines[sample]
                u, v = half + cos * dx - sin * dy, half + sin * dx + cos * dy
                if not (0 <= u < 2 * half and 0 <= v < 2 * half) or surface[int(v), int(u), 0] < -2.5:
                    continue
                depth = _between(surface, u, v, 0)
                if sample == samples // 2 and depth > 0:
                    ids[row, column] = grain_id
                    taken += 1
                alpha = min(max(depth + 0.5, 0.0), 1.0) / samples
                slope_u, slope_v = _between(surface, u, v, 2), _between(surface, u, v, 3)
                # The lamp is up and to the left in the picture, however the grain has turned.
                toward = -0.6 * (cos * slope_u + sin * slope_v) - 0.8 * (cos * slope_v - sin * slope_u)
                upright = 1 / math.sqrt(1 + slope_u**2 + slope_v**2)
                light = alpha * (0.2 + 0.16 * upright + 0.76 * max((0.5 * toward + 0.866) * upright, 0.0))
                cover += alpha
                lit += light
                toned += light * _between(surface, u, v, 1)
                glint += alpha * gloss * max((0.259 * toward + 0.966) * upright, 0.0) ** 128
            if cover > 0:
                for band in range(3):
                    colour = colours[0, band] * (lit - toned) + colours[1, band] * toned + glint
                    layer[row, column, band] = colour + (1 - cover) * layer[row, column, band]
                layer[row, column, 3] = cover + (1 - cover) * layer[row, column, 3]
    return taken


@kernel
def _between(surface: NDArray[np.float32], u: float, v: float, band: int) -> float:
    column, row = int(u), int(v)
    across, down = u - column, v - row
    upper = surface[row, column, band] * (1 - across) + surface[row, column + 1, band] * across
    lower = surface[row + 1, column, band] * (1 - across) + surface[row + 1, column + 1, band] * across
    return float(upper * (1 - down) + lower * down)


@kernel
def expose(
    floor: NDArray[np.uint8],
    shadow: NDArray[np.float32],
    layer: NDArray[np.float32],
    lamp: NDArray[np.float32],
    noise: NDArray[np.float32],
) -> NDArray[np.uint8]:
    picture = np.empty_like(floor)
    for row in range(floor.shape[0]):
        for column in range(floor.shape[1]):
            bare = (1 - layer[row, column, 3]) * (1 - 0.7 * shadow[row, column])
            for band in range(3):
                value = (layer[row, column, band] + bare * floor[row, column, band]) * lamp[row, column]
                picture[row, column, band] = min(max(value + noise[row, column] + 0.5, 0), 255)
    return picture
