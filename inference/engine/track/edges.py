"""Where a segmentation puts a grain's edge, and how far that lies from where the track puts it."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import inlined, kernel
from inference.engine.results import OUTLINE_POINTS
from inference.engine.track.algebra import invert

Points = NDArray[np.complex64]  # (N, OUTLINE_POINTS)

REACH = 0.18  # How far either side of the expected edge to look, in radii.
SAMPLES = 16
SCATTER = 0.022  # Of a segmenter's edge about the true one, in radii.
LEAST_SCATTER_PX = 0.5
STEPS = 6

# What moves a track's outline onto the edge, in the grain's own frame.
OFFSET = np.dtype(
    [("shift_px", "c8"), ("turn", "f4"), ("shift_variance", "f4"), ("turn_variance", "f4")], align=True
)


@inlined
def _normal(outline: Points, at: int) -> complex:
    tangent = outline[(at + 2) % OUTLINE_POINTS] - outline[at - 2]
    return complex(tangent.imag, -tangent.real) / (np.sqrt(tangent.real**2 + tangent.imag**2) + 1e-9)


@kernel
def find_edges(ids: NDArray[np.int32], outlines_px: Points) -> Points:
    """For each point of each outline in the picture, the segmentation's edge beside it, or NaN."""
    edges, (height, width) = np.full_like(outlines_px, np.nan), ids.shape
    for at, outline in enumerate(outlines_px):
        centre = outline.mean()
        if not (0 <= centre.real < width and 0 <= centre.imag < height):
            continue
        own, reach_px = ids[int(centre.imag), int(centre.real)], REACH * np.abs(outline - centre).mean() + 1
        for ray, point in enumerate(outline):
            margin_px = min(point.real, point.imag, width - point.real, height - point.imag)
            if own == 0 or margin_px < reach_px + 2:
                continue
            normal, inside = _normal(outline, ray), 0
            for k in range(SAMPLES):  # Spread sideways too, to average out the pixels' steps.
                p = point + normal * complex(reach_px * ((2 * k + 1) / SAMPLES - 1), 0.5 * (k % 4) - 0.75)
                inside += ids[np.uint32(p.imag), np.uint32(p.real)] == own
            if 0 < inside < SAMPLES:
                edges[at, ray] = point + normal * reach_px * (2 * inside / SAMPLES - 1)
    return edges


@kernel
def fit_offsets(
    edges_px: Points, outlines_px: Points, offsets: NDArray[np.void], which: NDArray[np.int64]
) -> None:
    """Both are in the grain's own frame. A little swelling is allowed, since blur and light cause it."""
    normals, jacobian = np.empty(OUTLINE_POINTS, np.complex128), np.ones(4)
    matrix, covariance, pull = np.empty((4, 4)), np.empty((4, 4)), np.empty(4)
    for at in which:
        outline = outlines_px[at]
        radius_px = np.abs(outline).mean()
        scatter_px = max(SCATTER * radius_px, LEAST_SCATTER_PX)
        for ray in range(OUTLINE_POINTS):
            normals[ray] = _normal(outline, ray)
        found, priors = np.zeros(4), np.array([0.2 * radius_px, 0.2 * radius_px, 0.4, scatter_px]) ** -2
        for step in range(STEPS):
            matrix[:] = 0
            for row in range(4):
                matrix[row, row], pull[row] = priors[row], -priors[row] * found[row]
            shift, unturn = complex(found[0], found[1]), np.exp(-1j * found[2])
            tolerance_px = scatter_px * max(4 - step, 1.3)
            for ray, edge in enumerate(edges_px[at]):
                if np.isnan(edge.real):
                    continue
                point = (edge - shift) * unturn
                near = _nearest(outline, point, ray)
                normal = normals[near]
                miss_px = ((point - outline[near]) * normal.conjugate()).real - found[3]
                # Covering only takes away, so an edge that falls short says less.
                weight = (
                    1 / (scatter_px * (1 + (miss_px / tolerance_px / (1.5 if miss_px > 0 else 1)) ** 2)) ** 2
                )
                along = normal * unturn.conjugate()
                jacobian[0], jacobian[1] = along.real, along.imag
                jacobian[2] = (1j * outline[near] * normal.conjugate()).real
                for row in range(4):
                    pull[row] += weight * jacobian[row] * miss_px
                    for column in range(4):
                        matrix[row, column] += weight * jacobian[row] * jacobian[column]
            invert(matrix, covariance)
            for row in range(4):
                for column in range(4):
                    found[row] += covariance[row, column] * pull[column]
        offset = offsets[at]
        offset["shift_px"], offset["turn"] = complex(found[0], found[1]), found[2]
        offset["shift_variance"] = (covariance[0, 0] + covariance[1, 1]) / 2
        offset["turn_variance"] = covariance[2, 2]


@kernel
def _nearest(outline: Points, point: complex, start: int) -> int:
    best, least = start, np.inf
    for ray in range(start - 3, start + 4):
        apart = point - outline[ray % OUTLINE_POINTS]
        squared = apart.real**2 + apart.imag**2
        if squared < least:
            best, least = ray % OUTLINE_POINTS, squared
    return best
