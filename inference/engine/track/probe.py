"""A template made ready for registration: only the cells that count, with their slopes, packed small.

Every frame reads every grain's probe, so its size sets the tracker's speed.
"""

import numpy as np

from inference.engine.jit import kernel
from inference.engine.track.grain import CELL_U, CELL_V, COARSE, LAYER_STARTS, PROBE_ROWS, PROBE_STARTS, SIDE
from inference.engine.track.likeness import typical_contrast
from inference.engine.track.sampling import (
    BLUR,
    CALM,
    DOME,
    DOUBT,
    NORMAL_U,
    NORMAL_V,
    ROLL_U,
    ROLL_V,
    SHADE,
    SLOPE_U,
    SLOPE_V,
    TEMPLATE,
    TRUST,
    TURN,
    UPPER,
    WINDOW,
    Floats,
    LampTable,
    U,
    V,
    f32,
    shading,
)

# A cell is trusted less the stronger its contrast, its shading and its slope, so that no one
# edge or highlight decides the pose, and the more of the surroundings it shows.
CONTRAST_DOUBT, SHADE_DOUBT, SLOPE_DOUBT_CELLS, EXPOSURE_DOUBT, LEAST_DOUBT = 0.22, 0.6, 0.05, 0.05, 0.008
# A bold mark inside a grain may be a speck lying on it, so the coarse layer goes by the outline instead.
SPECK_DOUBT = 0.4

STORED = (SLOPE_U, SLOPE_V, TEMPLATE, BLUR, U, V, DOME, NORMAL_U, NORMAL_V, WINDOW, DOUBT, CALM)
assert len(STORED) == PROBE_ROWS


@kernel
def unlit_template(grain: np.void, layer: int, work: Floats) -> None:
    """Fill TEMPLATE, and WINDOW with 0 where a cell was never seen, for the whole grid."""
    first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
    template, window, lamp_gain = work[TEMPLATE], work[WINDOW], f32(grain["lamp_gain"][layer])
    mean, lamp_share = grain["template"][first:last], grain["lamp_share"][first:last]
    inside, evidence = grain["window"][first:last], grain["evidence"][first:last]
    for i in range(last - first):
        template[i] = mean[i] - lamp_gain * lamp_share[i]
    for i in range(last - first):
        window[i] = inside[i] * f32(evidence[i] > 0)


@kernel
def pack(grain: np.void, layer: int, work: Floats) -> None:
    """Call it whenever the template has changed or its grid has moved."""
    first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
    count, cell_px = last - first, f32(grain["cell_px"])
    unlit_template(grain, layer, work)
    _differences(grain["evidence"][first:last], SIDE >> layer, f32(0.5 / (cell_px * (1 + layer))), work)
    template, slope_u, slope_v = work[TEMPLATE], work[SLOPE_U], work[SLOPE_V]
    us, vs, exposure = CELL_U[first:last], CELL_V[first:last], grain["exposure"][first:last]
    variance, doubt, calm = grain["variance"][first:last], work[DOUBT], work[CALM]
    contrast = grain["contrast"][layer] = typical_contrast(count, work)
    for i in range(count):
        squared = variance[i] + f32(LEAST_DOUBT**2) + (f32(EXPOSURE_DOUBT) * exposure[i]) ** 2
        squared += (f32(CONTRAST_DOUBT) * template[i]) ** 2
        squared += (slope_u[i] ** 2 + slope_v[i] ** 2) * (f32(SLOPE_DOUBT_CELLS) * cell_px) ** 2
        doubt[i] = squared
    dome, speck = grain["dome"][first:last], f32(SPECK_DOUBT * (layer == COARSE)) / contrast
    for i in range(count):
        energy = template[i] ** 2 + (slope_u[i] ** 2 + slope_v[i] ** 2) * (f32(3) * cell_px) ** 2
        doubt[i] = np.sqrt(doubt[i] + (speck * energy * min(f32(2) * dome[i], f32(1))) ** 2)
    restless = f32(0.5) / (contrast * contrast)
    for i in range(count):  # Cells that have always varied, such as where a speck lay at first, say little.
        calm[i] = f32(1) / (f32(1) + variance[i] * restless)

    for row, values in ((U, us), (V, vs)):
        _copy(values, work[row])
    _copy(grain["dome"][first:last], work[DOME])
    _copy(grain["normal_u"][first:last], work[NORMAL_U])
    _copy(grain["normal_v"][first:last], work[NORMAL_V])
    _store(grain, layer, count, work)


@kernel
def _store(grain: np.void, layer: int, count: int, work: Floats) -> None:
    """Keep the STORED rows' cells that lie in the window, each row as 16-bit steps of its own size."""
    window, chosen, kept = work[WINDOW], work[UPPER].view(np.uint32), 0
    for i in range(count):
        chosen[kept] = i
        kept += window[i] > 0
    kept = min(kept, PROBE_STARTS[layer + 1] - PROBE_STARTS[layer]) // 16 * 16  # Whole vectors.
    grain["probe_cells"][layer] = kept
    packed, gathered = grain["probe"][PROBE_ROWS * PROBE_STARTS[layer] :], work[SHADE]
    for at, row in enumerate(STORED):
        source, out, largest = work[row], packed[at * kept :], np.int32(0)
        for i in range(kept):
            gathered[i] = source[chosen[i]]
        bits = gathered.view(np.int32)
        for i in range(kept):  # As integers, because a float maximum is not vectorised.
            largest = max(largest, bits[i] & np.int32(0x7FFFFFFF))
        step = grain["probe_steps"][layer, at] = np.int32(largest).view(np.float32) / f32(32000) + f32(1e-20)
        per_step = f32(1) / step
        for i in range(kept):
            out[i] = np.int16(np.int32(np.rint(gathered[i] * per_step)))


@kernel
def unpack(grain: np.void, angle: float, layer: int, lamp: LampTable, work: Floats) -> int:
    """Fill the Jacobian's rows, SHADE, and TRUST: one over each cell's expected squared error."""
    count, packed = grain["probe_cells"][layer], grain["probe"][PROBE_ROWS * PROBE_STARTS[layer] :]
    for at, row in enumerate(STORED):
        source, out, step = packed[at * count :], work[row], grain["probe_steps"][layer, at]
        for i in range(count):
            out[i] = f32(source[i]) * step
    slope_u, slope_v, roll_u, roll_v = work[SLOPE_U], work[SLOPE_V], work[ROLL_U], work[ROLL_V]
    dome, doubt, shade, trust = work[DOME], work[DOUBT], work[SHADE], work[TRUST]
    for i in range(count):
        roll_u[i], roll_v[i] = slope_u[i] * dome[i], slope_v[i] * dome[i]
    turn, us, vs, cell_px = work[TURN], work[U], work[V], f32(grain["cell_px"])
    for i in range(count):
        turn[i] = (us[i] * slope_v[i] - vs[i] * slope_u[i]) * cell_px
    shading(work[NORMAL_U, :count], work[NORMAL_V], angle, lamp[grain["tone"], layer], work)
    lamp_gain = f32(grain["lamp_gain"][layer])
    for i in range(count):
        shade[i] *= lamp_gain
        trust[i] = f32(1) / (doubt[i] ** 2 + (f32(SHADE_DOUBT) * shade[i]) ** 2 + f32(1e-9))
    return count


@kernel
def _copy(values: Floats, out: Floats) -> None:
    for i in range(len(values)):
        out[i] = values[i]


@kernel
def _differences(evidence: Floats, side: int, per_px: np.float32, work: Floats) -> None:
    """The template's slopes and Laplacian; 0 beside a cell that was never seen."""
    template, inner = work[TEMPLATE], len(evidence) - 2 * side
    for row in (SLOPE_U, SLOPE_V, BLUR):
        for i in range(side):
            work[row, i] = work[row, side + inner + i] = 0
    left, right, above, below = template[side - 1 :], template[side + 1 :], template, template[2 * side :]
    on_left, on_right, on_above, on_below = (
        evidence[side - 1 :],
        evidence[side + 1 :],
        evidence,
        evidence[2 * side :],
    )
    middle, slope_u, slope_v, blur = (
        template[side:],
        work[SLOPE_U, side:],
        work[SLOPE_V, side:],
        work[BLUR, side:],
    )
    for i in range(inner):
        slope_u[i] = (right[i] - left[i]) * per_px * f32(on_left[i] * on_right[i] > 0)
    for i in range(inner):
        slope_v[i] = (below[i] - above[i]) * per_px * f32(on_above[i] * on_below[i] > 0)
    for i in range(inner):
        known = f32(on_left[i] * on_right[i] * on_above[i] * on_below[i] > 0)
        blur[i] = (left[i] + right[i] + above[i] + below[i] - f32(4) * middle[i]) * known
