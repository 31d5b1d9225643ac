"""Moving a grain's grid when its outline turns out larger, smaller or elsewhere than first seen."""

import numpy as np

from inference.engine.jit import kernel
from inference.engine.track.grain import CELL_U, CELL_V, FINE_CELLS, LAYER_STARTS, RAYS, SIDE
from inference.engine.track.sampling import Floats
from inference.engine.track.shape import MIN_CELL_PX, OUTLINE_REACH, grid_value, lay_grid, trace

EDGE_CELLS = SIDE / 2 - 1.6  # An outline this far out is cut off by the grid.


@kernel
def regrid_if_needed(grain: np.void, fit: np.void) -> bool:
    old_cell_px, old_level = grain["cell_px"], grain["level"]
    u, v = grain["centre_px"][0] / old_cell_px, grain["centre_px"][1] / old_cell_px
    reach = 0.0
    for ray, radius in enumerate(grain["radii"]):
        reach = max(reach, abs(radius * RAYS[ray] - complex(u, v)))
    cut_off = grain["radii"].max() >= EDGE_CELLS
    loose = reach < 0.75 * OUTLINE_REACH and old_cell_px > MIN_CELL_PX
    if not (cut_off or loose or np.hypot(u, v) > 1.5):
        return False

    lay_grid(grain, reach * old_cell_px * (1.12 if cut_off else 1))
    zoom = grain["cell_px"] / old_cell_px
    for layer in range(2):
        first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
        known = (grain["evidence"][first:last] > 0).astype(np.float32)
        for cells in (grain["template"], grain["variance"], grain["lamp_share"], grain["evidence"]):
            _resample(cells[first:last], known, layer, u, v, zoom)
    _resample(grain["occupancy"], np.ones(FINE_CELLS, np.float32), 0, u, v, zoom)
    _resample(grain["occupancy_weight"], np.ones(FINE_CELLS, np.float32), 0, u, v, zoom)
    if 0.6 < grain["cell_px"] / 2.0**old_level < 3.6:
        grain["level"] = old_level
    elif grain["level"] != old_level:  # The template shows another band now, so it starts afresh.
        grain["evidence"][:], grain["has_template"] = 0, False

    pose, moved = fit["pose"], complex(u, v) * old_cell_px
    grain["anchor_px"][0] -= moved.real
    grain["anchor_px"][1] -= moved.imag
    moved *= np.exp(1j * pose[2])
    pose[0] += moved.real
    pose[1] += moved.imag
    trace(grain)
    return True


@kernel
def _resample(cells: Floats, known: Floats, layer: int, u: float, v: float, zoom: float) -> None:
    old, side, first = cells.copy(), SIDE >> layer, LAYER_STARTS[layer]
    for i in range(len(cells)):
        x, y = (u + CELL_U[first + i] * zoom) / (1 + layer), (v + CELL_V[first + i] * zoom) / (1 + layer)
        cells[i] = grid_value(old, side, x, y) if grid_value(known, side, x, y) > 0.99 else 0
