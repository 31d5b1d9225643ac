"""Finding a grain that is not where it was expected: correlation over many places and angles."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.track.bands import Bands
from inference.engine.track.grain import CELL_U, CELL_V, COARSE, FINE_CELLS, SIDE
from inference.engine.track.likeness import squashed
from inference.engine.track.probe import unlit_template
from inference.engine.track.register import register
from inference.engine.track.sampling import (
    SEEN,
    TEMPLATE,
    VALUES,
    WINDOW,
    XS,
    YS,
    Floats,
    LampTable,
    f32,
    read_band,
    scratch,
)
from inference.engine.track.shape import grid_value

COARSE_SIDE = SIDE // 2
TURN_STEP = np.radians(12)
CANDIDATES = 5
HOPELESS = 0.2  # A peak this far below the best is not refined.
MAX_REACH_CELLS = 30

QUERY = np.dtype(
    [
        ("slot", "i8"),
        ("reach_px", "f8"),
        ("turn_reach", "f8"),
        ("pull", "f8"),  # Towards the start: the correlation that is taken off at the reach.
        ("space_px", "f8"),  # The radius of the grain's own circle.
    ],
    align=True,
)


@kernel
def search_all(
    grains: NDArray[np.void],
    queries: NDArray[np.void],
    fits: NDArray[np.void],
    taken: NDArray[np.float64],
    bands: Bands,
    lamp: LampTable,
    which: NDArray[np.int64],
) -> None:
    """Turn each query's row of `fits`, copies of where to look, into the best poses nearby.

    The first is the start itself, refined. `taken` (N, 3) are circles, as x, y and radius,
    that the grain's own may not overlap. A candidate that came to nothing has a match of -1.
    """
    work = scratch()
    for at in which:
        query = queries[at]
        grain, start = grains[query["slot"]], fits[at, 0]["pose"].copy()
        scores, turns = _scores(grain, start, query, bands, work)
        cell_px, span, best = 2 * grain["cell_px"], scores.shape[1], 0.0
        near_by = taken[
            np.hypot(taken[:, 0] - start[0], taken[:, 1] - start[1]) < taken[:, 2] + span * cell_px
        ]
        near_by[:, 2] += query["space_px"]
        _discourage(scores, start, cell_px, query["pull"], near_by)
        for rank in range(CANDIDATES):
            fit, pose = fits[at, rank], fits[at, rank]["pose"]
            if rank:
                peak = np.argmax(scores)
                turn, row, column = peak // span**2, peak // span % span, peak % span
                best = max(best, scores[turn, row, column])
                if scores[turn, row, column] < max(0.15, best - HOPELESS):
                    fit["match"] = -1
                    continue
                for near in range(turn - 1, turn + 2):
                    scores[near % len(turns), max(row - 2, 0) : row + 3, max(column - 2, 0) : column + 3] = -1
                pose[0] += (column - span // 2) * cell_px
                pose[1] += (row - span // 2) * cell_px
                pose[2] += turns[turn]
            register(grain, fit, bands, lamp, work)
            for x, y, radius in near_by:
                if (x - pose[0]) ** 2 + (y - pose[1]) ** 2 < radius**2:
                    fit["match"] = -1


@kernel
def _scores(
    grain: np.void, start: NDArray[np.float64], query: np.void, bands: Bands, work: Floats
) -> tuple[Floats, NDArray[np.float64]]:
    """Correlation by turn, row and column, on a lattice of coarse cells about the start."""
    cell_px = 2 * grain["cell_px"]
    reach = min(max(int(query["reach_px"] / cell_px + 1), 2), MAX_REACH_CELLS)
    steps = 0 if grain["plain"] else int(min(query["turn_reach"], np.pi - TURN_STEP / 2) / TURN_STEP + 0.5)
    turns, span = np.arange(-steps, steps + 1) * TURN_STEP, 2 * reach + 1
    width = COARSE_SIDE + span - 1
    patch, present = _patch(bands, grain["level"] + COARSE, start, cell_px, width, work)
    unlit_template(grain, COARSE, work)
    template, weights, contrast = work[TEMPLATE], work[WINDOW], grain["contrast"][COARSE] + f32(1e-6)
    for cell in range(COARSE_SIDE**2):
        template[cell] = squashed(template[cell], contrast)
    squares = np.empty_like(patch)
    for i in range(len(patch)):
        patch[i] = squashed(patch[i], contrast)
        squares[i] = patch[i] * patch[i]
    scores, length = np.empty((len(turns), span, span), np.float32), (span - 1) * width + span
    sums = np.empty((3, length), np.float32)
    both, other, own = sums[0], sums[1], sums[2]
    offsets, taps = np.zeros(COARSE_SIDE**2 + 3, np.uint64), np.empty((3, COARSE_SIDE**2 + 3), np.float32)
    in_view = present.min() > 0
    for turn in range(len(turns)):
        cos, sin = np.cos(start[2] + turns[turn]) / 2, np.sin(start[2] + turns[turn]) / 2
        taps[:], count = 0, 0
        for cell in range(COARSE_SIDE**2):
            x, y = CELL_U[FINE_CELLS + cell], CELL_V[FINE_CELLS + cell]
            weight = f32(grid_value(weights, COARSE_SIDE, cos * x + sin * y, cos * y - sin * x))
            if weight > 0:
                value = f32(grid_value(template, COARSE_SIDE, cos * x + sin * y, cos * y - sin * x))
                offsets[count] = cell // COARSE_SIDE * width + cell % COARSE_SIDE
                taps[0, count], taps[1, count], taps[2, count] = weight * value, weight, weight * value**2
                count += 1
        whole = taps[2].sum()
        _correlate(patch, offsets, taps[0, : count + 3], both)
        _correlate(squares, offsets, taps[1, : count + 3], other)
        if in_view:
            own[:] = whole
        else:
            _correlate(present, offsets, taps[2, : count + 3], own)
        for row in range(span):
            for column in range(span):
                i = row * width + column
                scores[turn, row, column] = both[i] / np.sqrt(other[i] * max(own[i], 0.5 * whole) + 1e-9)
    return scores, turns


@kernel
def _correlate(patch: Floats, offsets: NDArray[np.uint64], taps: Floats, out: Floats) -> None:
    """Four taps at a time, which saves three in four stores. The last three must be 0."""
    out[:] = 0
    for at in range(0, len(taps) - 3, 4):
        a, b, c, d = offsets[at], offsets[at + 1], offsets[at + 2], offsets[at + 3]
        p, q, r, s = taps[at], taps[at + 1], taps[at + 2], taps[at + 3]
        for i in range(np.uint64(len(out))):
            out[i] += p * patch[a + i] + q * patch[b + i] + r * patch[c + i] + s * patch[d + i]


@kernel
def _patch(
    bands: Bands, level: int, centre: NDArray[np.float64], cell_px: float, side: int, work: Floats
) -> tuple[Floats, Floats]:
    """An upright square of cells about the centre, and which of them are in the picture."""
    patch, present = np.empty(side * side, np.float32), np.empty(side * side, np.float32)
    ones, shrink = np.ones(side, np.float32), 1 / (1 << level)
    for row in range(side):
        for column in range(side):
            work[XS, column] = (centre[0] - 0.5 + (column + 0.5 - side / 2) * cell_px) * shrink
            work[YS, column] = (centre[1] - 0.5 + (row + 0.5 - side / 2) * cell_px) * shrink
        read_band(bands, level, ones, work)
        for column in range(side):
            patch[row * side + column], present[row * side + column] = (
                work[VALUES, column],
                work[SEEN, column],
            )
    return patch, present


@kernel
def _discourage(
    scores: Floats, start: NDArray[np.float64], cell_px: float, pull: float, taken: NDArray[np.float64]
) -> None:
    reach = scores.shape[1] // 2
    cost = np.empty(scores.shape[1:], np.float32)
    for row in range(2 * reach + 1):
        for column in range(2 * reach + 1):
            away = np.hypot(row - reach, column - reach) / reach
            cost[row, column] = pull * away if away <= 1.1 else 9
            x, y = start[0] + (column - reach) * cell_px, start[1] + (row - reach) * cell_px
            for other in range(len(taken)):
                if (taken[other, 0] - x) ** 2 + (taken[other, 1] - y) ** 2 < taken[other, 2] ** 2:
                    cost[row, column] = 9
    for turn in range(len(scores)):
        for row in range(2 * reach + 1):
            for column in range(2 * reach + 1):
                scores[turn, row, column] -= cost[row, column]
