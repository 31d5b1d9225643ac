"""All that the tracker remembers about one grain, as a record that compiled code can work on.

A grain carries a square grid that moves and turns with it. The grid has two layers: a fine one,
which gives precision, and a coarse one at twice the spacing, which finds the grain from further
away. Poses are the grid centre's x and y in pixels and its angle in radians, clockwise on screen.
"""

import numpy as np

from inference.engine.results import OUTLINE_POINTS

FINE, COARSE = 0, 1
SIDE = 40  # Cells along the fine layer's side.
FINE_CELLS = SIDE**2
CELLS = FINE_CELLS + FINE_CELLS // 4
LAYER_STARTS = (0, FINE_CELLS, CELLS)
PROBE_ROWS, PROBE_STARTS = 12, (0, 1216, 1568)  # Room for the cells of the largest circle; see `probe`.
TONES = 16


def _layer(spacing: int) -> np.ndarray:
    along = (np.arange(SIDE // spacing) + 0.5) * spacing - SIDE / 2
    return (along + 1j * along[:, None]).ravel()


_cells = np.r_[_layer(1), _layer(2)]
# Where each cell lies, in fine cells from the grid's centre.
CELL_U, CELL_V = _cells.real.astype(np.float32), _cells.imag.astype(np.float32)
CELL_RADIUS = np.abs(_cells).astype(np.float32)
CELL_RAY = (np.angle(_cells) / (2 * np.pi) % 1 * OUTLINE_POINTS).astype(np.float32)
RAYS = np.exp(2j * np.pi * np.arange(OUTLINE_POINTS) / OUTLINE_POINTS)
RING_SHARES = np.array([0.25, 0.45, 0.62])  # Of the radius; see `turn_cues`.

GRAIN = np.dtype(
    [
        # The grid.
        ("cell_px", "f8"),
        ("level", "i8"),  # The band of the fine layer; the coarse layer has the next.
        ("anchor_px", "f8", 2),  # The point that rows report. It stays put when the grid is moved.
        # What is read of every grain in every frame lies together, in few cache lines.
        ("area_px2", "f8"),
        ("centre_px", "f8", 2),  # The outline's centroid, from the grid's centre.
        ("least_radius_px", "f8"),
        ("plain", "?"),  # Nothing on it shows a turn, so its angle is held.
        # The look.
        ("has_template", "?"),
        ("template", "f4", CELLS),
        ("variance", "f4", CELLS),  # Of what was seen, about the template.
        ("evidence", "f4", CELLS),  # How many frames the template averages.
        ("lamp_share", "f4", CELLS),  # The lamp's mark, averaged as the template was.
        ("lamp_gain", "f8", 2),  # How strongly this grain shows that mark, on each layer.
        ("lamp_sums", "f8", (2, 4)),  # What the gain is estimated from.
        ("rings", "c8", (len(RING_SHARES), OUTLINE_POINTS // 2 - 2)),
        ("tone", "i8"),  # From 0 for black to TONES - 1 for white.
        ("contrast", "f4", 2),  # The template's typical size, on each layer.
        ("probe_cells", "i8", 2),
        ("probe_steps", "f4", (2, PROBE_ROWS)),
        ("probe", "i2", PROBE_ROWS * PROBE_STARTS[-1]),
        # The shape.
        ("occupancy", "f4", FINE_CELLS),
        ("occupancy_weight", "f4", FINE_CELLS),
        ("radii", "f4", OUTLINE_POINTS),  # The outline, in cells along RAYS.
        ("window", "f4", CELLS),  # How much each cell counts: 1 inside, 0 outside.
        ("exposure", "f4", CELLS),  # The share of a cell's value that comes from beyond the outline.
        ("dome", "f4", CELLS),  # How far a cell's texture slides when the grain rolls, 0 to 1.
        ("normal_u", "f4", CELLS),  # Outwards; 0 long in the middle and 1 long on the outline.
        ("normal_v", "f4", CELLS),
    ],
    align=True,
)

# One attempt to place a grain in a frame.
FIT = np.dtype(
    [
        ("pose", "f8", 3),
        ("roll_px", "f8", 2),  # How far the texture has slid over the grain's top.
        ("roll_give_cells", "f8"),  # How far it may slide in a frame.
        ("match", "f8"),  # Correlation with the template, both layers together.
        ("matches", "f8", 2),
        ("gain", "f8", 2),
        ("blur", "f8", 2),  # How much of its Laplacian the template needs to look as sharp as this frame.
        ("lit", "f8"),  # The size of the lamp's mark, against the template's.
        ("in_view", "f8"),  # The share of the grain that is inside the picture.
        ("position_sd_px", "f8"),
        ("angle_sd", "f8"),
    ],
    align=True,
)
