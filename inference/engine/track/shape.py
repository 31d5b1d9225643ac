"""A grain's whole outline, averaged in its own frame over every time that it was segmented."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.results import OUTLINE_POINTS
from inference.engine.track.bands import LEVELS
from inference.engine.track.grain import CELL_RADIUS, CELL_RAY, CELL_U, CELL_V, CELLS, FINE_CELLS, RAYS, SIDE
from inference.engine.track.sampling import Floats, f32

OUTLINE_REACH = 17.0  # Cells from a new grid's centre to the farthest point of the outline.
MIN_CELL_PX = 0.8
INSIDE = 0.45  # A little under half: covering only ever takes away.
FINE_MARGIN, COARSE_MARGIN = 1.3, 0.9  # The window ends this many of a layer's cells outside the outline.
RIM_CELLS = 1.5  # This close to the outline, nothing slides when the grain rolls.
HALO_PX = 13  # The width over which a band spreads an edge, in its own pixels.
OUTSIDE_PICTURE = -1


@kernel
def ids_under(
    grain: np.void, pose: NDArray[np.float64], ids: NDArray[np.int32], out: NDArray[np.int32]
) -> None:
    """The segmentation's id under each fine cell."""
    a, b = f32(np.cos(pose[2]) * grain["cell_px"]), f32(np.sin(pose[2]) * grain["cell_px"])
    x0, y0, (height, width), flat = f32(pose[0]), f32(pose[1]), ids.shape, ids.ravel()
    for i in range(FINE_CELLS):
        x, y = x0 + a * CELL_U[i] - b * CELL_V[i], y0 + b * CELL_U[i] + a * CELL_V[i]
        within = (x >= 0) & (y >= 0) & (x < f32(width)) & (y < f32(height))
        out[i] = np.int32(y) * np.int32(width) + np.int32(x) if within else OUTSIDE_PICTURE
    for i in range(FINE_CELLS):
        if out[i] != OUTSIDE_PICTURE:
            out[i] = flat[np.uint32(out[i])]


@kernel
def grid_value(cells: Floats, side: int, u: float, v: float) -> float:
    """Interpolate a layer at (u, v), in its own cells from its centre; 0 beyond it."""
    x, y = u + side / 2 - 0.5, v + side / 2 - 0.5
    if not (0 <= x < side - 1 and 0 <= y < side - 1):
        return 0.0
    at, across, down = int(y) * side + int(x), x - int(x), y - int(y)
    top = cells[at] + (cells[at + 1] - cells[at]) * across
    low = cells[at + side] + (cells[at + side + 1] - cells[at + side]) * across
    return float(top + (low - top) * down)


@kernel
def lay_grid(grain: np.void, reach_px: float) -> None:
    """Space the cells so that an outline reaching this far from the centre fits."""
    grain["cell_px"] = max(reach_px / OUTLINE_REACH, MIN_CELL_PX)
    grain["level"] = min(max(int(np.log2(grain["cell_px"] / 1.2)), 0), LEVELS - 2)


@kernel
def add_view(grain: np.void, under: NDArray[np.int32], own_id: int, weight: float) -> None:
    """Average one segmentation, as `ids_under` gives it, into the shape."""
    occupancy, weights = grain["occupancy"], grain["occupancy_weight"]
    for i in range(FINE_CELLS):
        if under[i] != OUTSIDE_PICTURE:
            weights[i] += weight
            occupancy[i] += (f32(under[i] == own_id) - occupancy[i]) * weight / weights[i]
    trace(grain)


@kernel
def trace(grain: np.void) -> None:
    """Derive the outline from the occupancy, and from it all that depends on a cell's place in the grain."""
    radii, cell_px = grain["radii"], grain["cell_px"]
    for ray in range(OUTLINE_POINTS):
        u, v, radius, outer = RAYS[ray].real, RAYS[ray].imag, SIDE / 2 - 1.5, 0.0
        radii[ray] = 1
        while radius > 1:
            here = grid_value(grain["occupancy"], SIDE, u * radius, v * radius)
            if here >= INSIDE:
                radii[ray] = radius + 0.5 * (here - INSIDE) / (here - outer)
                break
            radius, outer = radius - 0.5, here
    area, moment = 0.0, 0j
    normals = np.empty(OUTLINE_POINTS + 1, np.complex64)
    for ray in range(OUTLINE_POINTS):
        a, b = radii[ray - 1] * RAYS[ray - 1], radii[ray] * RAYS[ray]
        triangle = (a.conjugate() * b).imag / 2
        area, moment = area + triangle, moment + triangle * (a + b) / 3
        ahead = (ray + 3) % OUTLINE_POINTS
        tangent = radii[ahead] * RAYS[ahead] - radii[ray - 3] * RAYS[ray - 3]
        normals[ray] = -1j * tangent / abs(tangent)
    normals[-1] = normals[0]
    grain["area_px2"], grain["least_radius_px"] = area * cell_px**2, radii.min() * cell_px
    grain["centre_px"][0], grain["centre_px"][1] = moment.real / area * cell_px, moment.imag / area * cell_px

    closed = np.append(radii, radii[0])
    window, dome, normal_u, normal_v = grain["window"], grain["dome"], grain["normal_u"], grain["normal_v"]
    exposure, per_halo = grain["exposure"], f32(cell_px / (1 << grain["level"]) / HALO_PX)
    for i in range(CELLS):
        before = np.uint32(CELL_RAY[i])
        share, spacing = CELL_RAY[i] - f32(before), f32(1 if i < FINE_CELLS else 2)
        edge = closed[before] + (closed[before + 1] - closed[before]) * share
        depth = edge - CELL_RADIUS[i]
        window[i] = min(
            max(
                (depth / spacing + f32(FINE_MARGIN if i < FINE_CELLS else COARSE_MARGIN)) * f32(0.67), f32(0)
            ),
            f32(1),
        )
        exposure[i] = min(f32(2) * max(f32(0.5) - depth / spacing * per_halo, f32(0)) ** 2, f32(1))
        inner = min(CELL_RADIUS[i] / max(edge - f32(RIM_CELLS), f32(1)), f32(1))
        dome[i] = np.sqrt(f32(1) - inner * inner)
        outwards = CELL_RADIUS[i] / edge
        normal_u[i] = (
            normals[before].real + (normals[before + 1].real - normals[before].real) * share
        ) * outwards
        normal_v[i] = (
            normals[before].imag + (normals[before + 1].imag - normals[before].imag) * share
        ) * outwards
