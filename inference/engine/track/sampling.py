"""Reading a frame, or the lamp's table, through a grain's grid.

These loops are most of the tracker's time. Each is kept free of branches and to a few arrays,
so that the compiler turns it into vector instructions.
"""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.track.bands import UNITS, Bands
from inference.engine.track.grain import CELL_U, CELL_V, FINE_CELLS, LAYER_STARTS

f32 = np.float32
Floats = NDArray[np.float32]
LampTable = NDArray[np.int16]  # (TONES, 2, LAMP_SIDE, LAMP_SIDE), in the units of Bands.

LINE_VALUES = 32  # Of a band, in one cache line.
LAMP_SIDE = 32
LAMP_REACH = 1.3  # The lamp's table covers normals up to this long.

# Rows of the scratch array. The first seven are the Jacobian's.
SLOPE_U, SLOPE_V, TURN, TEMPLATE, ROLL_U, ROLL_V, BLUR = range(7)
U, V, DOME, NORMAL_U, NORMAL_V, WINDOW, DOUBT, CALM = range(7, 15)
VALUES, SEEN, SHADE, TRUST, WEIGHT, RESIDUAL, XS, YS, UPPER, LOWER = range(15, 25)


@kernel
def scratch() -> Floats:
    """Rows of one value a cell, each starting on a cache line."""
    flat = np.zeros((LOWER + 1) * FINE_CELLS + 16, np.float32)
    skip = np.int64(-flat.ctypes.data % 64) // 4
    return flat[skip : skip + (LOWER + 1) * FINE_CELLS].reshape(LOWER + 1, FINE_CELLS)


@kernel
def interpolate(picture: NDArray[np.int16], width: int, count: int, work: Floats, out: Floats) -> None:
    """Bilinear values at work[XS], work[YS], which must lie inside the picture."""
    xs, ys, upper, lower = work[XS], work[YS], work[UPPER].view(np.uint32), work[LOWER].view(np.uint32)
    for i in range(count):
        upper[i] = np.int32(ys[i]) * np.int32(width) + np.int32(xs[i])
    bits, one, row = picture.view(np.uint16), np.uint64(1), np.uint64(width)
    for i in range(count):  # Two neighbours come in one load.
        at = np.uint64(upper[i])
        above, below = bits[at] | bits[at + one] << 16, bits[at + row] | bits[at + row + one] << 16
        upper[i], lower[i] = above, below
    for i in range(count):
        across, down = xs[i] - f32(np.int32(xs[i])), ys[i] - f32(np.int32(ys[i]))
        p, q = f32(np.int16(upper[i])), f32(np.int16(upper[i] >> 16))
        r, s = f32(np.int16(lower[i])), f32(np.int16(lower[i] >> 16))
        top, low = p + (q - p) * across, r + (s - r) * across
        out[i] = (top + (low - top) * down) * f32(1 / UNITS)


@kernel
def read_band(bands: Bands, level: int, weights: Floats, work: Floats) -> None:
    """Fill VALUES at XS, YS, and SEEN with the weights; both are 0 outside the picture."""
    start, height, width = bands.layout[level]
    xs, ys, values, seen = work[XS], work[YS], work[VALUES], work[SEEN]
    for i in range(len(weights)):
        inside = (
            (xs[i] >= 0)
            & (ys[i] >= 0)
            & (xs[i] < f32(width - 1))
            & (ys[i] < f32(height - 1))
            & (weights[i] > 0)
        )
        xs[i], ys[i], seen[i] = xs[i] * f32(inside), ys[i] * f32(inside), weights[i] * f32(inside)
    if min(height, width) > 1:
        interpolate(bands.values[start:], width, len(weights), work, values)
    for i in range(len(weights)):
        values[i] *= f32(seen[i] > 0)


@kernel
def fetch(grain: np.void, pose: NDArray[np.float64], bands: Bands, work: Floats) -> None:
    """Read one value from each cache line under a grain. These loads overlap, as those of `sample` cannot."""
    total = 0
    for level in (grain["level"], grain["level"] + 1):
        start, height, width = bands.layout[level]
        x, y, reach = pose[0] / (1 << level), pose[1] / (1 << level), 18 * grain["cell_px"] / (1 << level)
        left, right = max(int(x - reach), 0), min(int(x + reach), width - 1)
        for row in range(max(int(y - reach), 0), min(int(y + reach), height)):
            for column in range(left, right + LINE_VALUES * (left <= right), LINE_VALUES):
                total += bands.values[np.uint64(start + row * width + min(column, right))]
    work[VALUES, 0] = total  # Or the compiler would drop the loop.


@kernel
def sample(
    grain: np.void,
    fit: np.void,
    layer: int,
    cells: tuple[Floats, Floats, Floats, Floats],
    bands: Bands,
    work: Floats,
) -> None:
    """Read some of one layer's cells, given by their u, v, dome and window. The window's length counts."""
    level, pose, (us, vs, dome, window) = grain["level"] + layer, fit["pose"], cells
    shrink = 1 / (1 << level)
    cos, sin = np.cos(pose[2]) * shrink, np.sin(pose[2]) * shrink
    a, b = f32(cos * grain["cell_px"]), f32(sin * grain["cell_px"])
    x0, y0 = f32((pose[0] - 0.5) * shrink), f32((pose[1] - 0.5) * shrink)
    roll_u, roll_v = fit["roll_px"]
    roll_x, roll_y = f32(cos * roll_u - sin * roll_v), f32(sin * roll_u + cos * roll_v)
    xs, ys = work[XS], work[YS]
    for i in range(len(window)):
        xs[i] = x0 + a * us[i] - b * vs[i] + roll_x * dome[i]
        ys[i] = y0 + b * us[i] + a * vs[i] + roll_y * dome[i]
    read_band(bands, level, window, work)


@kernel
def sample_grid(grain: np.void, fit: np.void, layer: int, bands: Bands, work: Floats) -> None:
    first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
    cells = CELL_U[first:], CELL_V[first:], grain["dome"][first:], grain["window"][first:last]
    sample(grain, fit, layer, cells, bands, work)


@kernel
def lamp_places(normals_u: Floats, normals_v: Floats, angle: float, work: Floats) -> None:
    """Fill XS, YS with where each cell falls in the lamp's table, which does not turn with the grain."""
    scale, middle, end = LAMP_SIDE / 2 / LAMP_REACH, f32(LAMP_SIDE / 2 - 0.5), f32(LAMP_SIDE - 1.001)
    cos, sin, xs, ys = f32(np.cos(angle) * scale), f32(np.sin(angle) * scale), work[XS], work[YS]
    for i in range(len(normals_u)):
        xs[i] = min(max(middle + cos * normals_u[i] - sin * normals_v[i], f32(0)), end)
        ys[i] = min(max(middle + sin * normals_u[i] + cos * normals_v[i], f32(0)), end)


@kernel
def shading(normals_u: Floats, normals_v: Floats, angle: float, table: LampTable, work: Floats) -> None:
    """Fill SHADE with what the lamp adds to each cell of an average grain at this angle."""
    lamp_places(normals_u, normals_v, angle, work)
    interpolate(table.ravel(), LAMP_SIDE, len(normals_u), work, work[SHADE])


@kernel
def dot(a: Floats, b: Floats, count: int) -> np.float32:
    total = f32(0)
    for i in range(count):
        total += a[i] * b[i]
    return total
