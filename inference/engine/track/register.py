"""Robust Gauss-Newton registration of a grain's template to a frame.

The unknowns are those of the Jacobian's rows: shift along the grid's two axes, turn, gain, the
slide of the texture as the grain rolls, and blur.
"""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.track.algebra import invert
from inference.engine.track.bands import Bands
from inference.engine.track.grain import COARSE, FINE, SIDE
from inference.engine.track.likeness import likeness
from inference.engine.track.probe import unpack
from inference.engine.track.sampling import (
    BLUR,
    DOME,
    RESIDUAL,
    ROLL_U,
    SEEN,
    SHADE,
    TEMPLATE,
    TRUST,
    TURN,
    VALUES,
    WEIGHT,
    WINDOW,
    XS,
    Floats,
    LampTable,
    U,
    V,
    dot,
    f32,
    fetch,
    sample,
    scratch,
)

UNKNOWNS = BLUR + 1
MAX_STEPS = 7
DONE_CELLS = (0.05, 0.2)  # A step this short ends the search, on the fine and the coarse layer.
STALE_CELLS = 0.3  # After a longer step, the normal matrix is built again.
OVERSTEP = 1.2  # Down-weighting outliers makes each step fall short.
OUTLIER = 5.0  # A squared residual this many times the usual counts for a quarter.
COARSE_HOLD = 0.03  # The weight of the coarse layer's answer in the fine one's.
# The coarse layer of a finely textured bead shows only the lamp, so it is held near the predicted angle.
COARSE_TURN_SD = 0.02
ROLL_REACH_FRAMES = 25  # A texture is expected to slide no further than it may in this many frames.
BLUR_SD = 0.1
HELD = 1e12


@kernel
def register_all(
    grains: NDArray[np.void],
    slots: NDArray[np.int64],
    fits: NDArray[np.void],
    bands: Bands,
    lamp: LampTable,
    which: NDArray[np.int64],
) -> None:
    work = scratch()
    for at in which:
        fetch(grains[slots[at]], fits[at]["pose"], bands, work)
        register(grains[slots[at]], fits[at], bands, lamp, work)


@kernel
def register(grain: np.void, fit: np.void, bands: Bands, lamp: LampTable, work: Floats) -> None:
    """Move `fit` to the nearest best pose: on the coarse layer, then on the fine one."""
    for layer in (COARSE, FINE):
        count = _refine(grain, fit, layer, bands, lamp, work)
    window = work[WINDOW]
    fit["in_view"] = dot(work[SEEN], window, count) / (dot(window, window, count) + 1e-6)
    shade, template = work[SHADE], work[TEMPLATE]
    fit["lit"] = np.sqrt(dot(shade, shade, count) / (dot(template, template, count) + 1e-6))
    fit["match"] = 0.6 * fit["matches"][FINE] + 0.4 * fit["matches"][COARSE]


@kernel
def _refine(grain: np.void, fit: np.void, layer: int, bands: Bands, lamp: LampTable, work: Floats) -> int:
    count, cell_px = unpack(grain, fit["pose"][2], layer, lamp, work), grain["cell_px"] * (1 + layer)
    cells = work[U], work[V], work[DOME], work[WINDOW, :count]
    pose, gain, blur = fit["pose"], fit["gain"][layer], fit["blur"][layer]
    # Two springs on each unknown: one to where this layer began, and one to zero.
    space = np.zeros((2 * UNKNOWNS + 4, UNKNOWNS))
    inverse, spare = space[:UNKNOWNS], space[UNKNOWNS : 2 * UNKNOWNS]
    to_start, to_zero, moved, pull = space[-4], space[-3], space[-2], space[-1]
    if layer == FINE:
        to_start[0] = to_start[1] = COARSE_HOLD / fit["position_sd_px"] ** 2
        to_start[TURN] = COARSE_HOLD / (fit["angle_sd"] ** 2 + 1 / HELD)
    else:
        to_start[TURN] = 1 / COARSE_TURN_SD**2
    if grain["plain"]:
        to_start[TURN] = HELD
    for axis in range(2):
        rolls = layer == FINE and not grain["plain"]
        give_px = fit["roll_give_cells"] * cell_px
        # Out of focus, the outline cannot be told from the texture.
        to_start[ROLL_U + axis] = 1 / (give_px * min(gain + 0.1, 1)) ** 2 if rolls else HELD
        to_zero[ROLL_U + axis] = 1 / (ROLL_REACH_FRAMES * give_px) ** 2
    to_zero[BLUR] = 1 / BLUR_SD**2

    stride, overstep, last_step = np.inf, OVERSTEP, (0.0, 0.0, 0.0)
    reach_px = 0.35 * SIDE * grain["cell_px"]
    for _ in range(MAX_STEPS):
        sample(grain, fit, layer, cells, bands, work)
        _weigh(count, f32(gain), f32(blur), work)
        # The residual falls as the grid moves up the template's slopes, which the gain scales.
        scales = (-gain, -gain, -gain, 1.0, -gain, -gain, 1.0)
        if stride > STALE_CELLS * cell_px:
            weight, weighted = work[WEIGHT], work[XS]
            for row in range(UNKNOWNS):
                jacobian = work[row]
                for i in range(count):
                    weighted[i] = weight[i] * jacobian[i]
                for column in range(row + 1):
                    product = dot(weighted, work[column], count) * scales[row] * scales[column]
                    spare[row, column] = spare[column, row] = product
                spare[row, row] += to_start[row] + to_zero[row] + 1e-3
            invert(spare, inverse)
        sizes = (0.0, 0.0, 0.0, 0.0, fit["roll_px"][0], fit["roll_px"][1], blur)
        for row in range(UNKNOWNS):
            pull[row] = (
                scales[row] * dot(work[RESIDUAL], work[row], count)
                - to_start[row] * moved[row]
                - to_zero[row] * sizes[row]
            )
        step = spare[0]
        for row in range(UNKNOWNS):
            step[row] = 0
            for column in range(UNKNOWNS):
                step[row] += inverse[row, column] * pull[column]

        this_step = step[0], step[1], step[TURN] * reach_px
        if this_step[0] * last_step[0] + this_step[1] * last_step[1] + this_step[2] * last_step[2] < 0:
            overstep *= 0.6  # The cells' slopes understate fine texture, and the last step went too far.
        stride, last_step = np.hypot(step[0], step[1]) + abs(this_step[2]), this_step
        brake = min(overstep, 1.5 * cell_px / (stride + 1e-9))
        for row in range(UNKNOWNS):
            step[row] *= brake if row <= TURN else min(brake, 1)
            moved[row] += step[row]
        cos, sin = np.cos(pose[2]), np.sin(pose[2])
        pose[0] += cos * step[0] - sin * step[1]
        pose[1] += sin * step[0] + cos * step[1]
        pose[2] += step[TURN]
        for axis in range(2):
            fit["roll_px"][axis] += step[ROLL_U + axis]
        gain, blur = min(max(gain + step[TEMPLATE], 0.15), 3), min(max(blur + step[BLUR], -0.3), 0.3)
        if stride < DONE_CELLS[layer] * cell_px:
            break
    fit["matches"][layer], fit["gain"][layer], fit["blur"][layer] = (
        likeness(count, grain["contrast"][layer], gain, work),
        gain,
        blur,
    )
    fit["position_sd_px"] = np.sqrt(abs(inverse[0, 0] + inverse[1, 1]) / 2)
    fit["angle_sd"] = np.sqrt(abs(inverse[TURN, TURN]))
    if layer == COARSE:  # It stops early, and must not hold the fine layer to what it left undone.
        fit["position_sd_px"] = np.hypot(fit["position_sd_px"], 0.2 * stride)
        fit["angle_sd"] = np.hypot(fit["angle_sd"], 0.2 * stride / reach_px)
    return count


@kernel
def _weigh(count: int, gain: np.float32, blur: np.float32, work: Floats) -> None:
    """Fill WEIGHT with each cell's robust weight, and RESIDUAL with its weighted residual."""
    values, seen, shade, trust = work[VALUES], work[SEEN], work[SHADE], work[TRUST]
    template, laplacian, weight, residual = work[TEMPLATE], work[BLUR], work[WEIGHT], work[RESIDUAL]
    dim, cells, size = min(gain, f32(1)), f32(1e-6), f32(0)
    for i in range(count):
        residual[i] = values[i] - dim * shade[i] - gain * template[i] - blur * laplacian[i]
    for i in range(count):
        cells += seen[i]
        size += seen[i] * abs(residual[i]) * np.sqrt(trust[i])
    spread = (size / cells) ** 2 + f32(0.02)
    soften = f32(1 / OUTLIER) / spread
    for i in range(count):
        fade = f32(1) + residual[i] * residual[i] * trust[i] * soften
        weight[i] = seen[i] * trust[i] / (spread * fade * fade)
        residual[i] *= weight[i]
