"""Getting one layer of a template ready for registration."""

import numpy as np

from inference.engine.jit import kernel
from inference.engine.track.grain import CELL_U, CELL_V, LAYER_STARTS, SIDE
from inference.engine.track.sampling import (
    BLUR,
    ROLL_U,
    ROLL_V,
    SHADE,
    SLOPE_U,
    SLOPE_V,
    TEMPLATE,
    TRUST,
    TURN,
    Floats,
    LampTable,
    f32,
    shading,
)

# A cell is trusted less the stronger its contrast, its shading and its slope, so that no one
# edge or highlight decides the pose.
CONTRAST_DOUBT, SHADE_DOUBT, SLOPE_DOUBT_CELLS, LEAST_DOUBT = 0.25, 0.8, 0.05, 0.004


@kernel
def prepare(grain: np.void, angle: float, layer: int, lamp: LampTable, work: Floats) -> None:
    """Fill the Jacobian's rows, SHADE, and TRUST: one over each cell's expected squared error."""
    first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
    count, cell_px, lamp_gain = last - first, f32(grain["cell_px"]), f32(grain["lamp_gain"][layer])
    shading(grain, angle, layer, lamp, work)
    template, shade, trust = work[TEMPLATE], work[SHADE], work[TRUST]
    mean, lamp_share = grain["template"][first:last], grain["lamp_share"][first:last]
    for i in range(count):
        template[i] = mean[i] - lamp_gain * lamp_share[i]
        shade[i] *= lamp_gain
    evidence = grain["evidence"][first:last]
    _differences(evidence, SIDE >> layer, f32(0.5 / (grain["cell_px"] * (1 + layer))), work)

    us, vs, dome = CELL_U[first:last], CELL_V[first:last], grain["dome"][first:last]
    slope_u, slope_v, turn, roll_u, roll_v = (
        work[SLOPE_U],
        work[SLOPE_V],
        work[TURN],
        work[ROLL_U],
        work[ROLL_V],
    )
    for i in range(count):
        turn[i] = (us[i] * slope_v[i] - vs[i] * slope_u[i]) * cell_px
    for i in range(count):
        roll_u[i], roll_v[i] = slope_u[i] * dome[i], slope_v[i] * dome[i]
    variance = grain["variance"][first:last]
    for i in range(count):
        doubt = variance[i] + f32(LEAST_DOUBT**2)
        doubt += (f32(CONTRAST_DOUBT) * template[i]) ** 2 + (f32(SHADE_DOUBT) * shade[i]) ** 2
        doubt += (slope_u[i] ** 2 + slope_v[i] ** 2) * (f32(SLOPE_DOUBT_CELLS) * cell_px) ** 2
        trust[i] = f32(evidence[i] > 0) / doubt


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
