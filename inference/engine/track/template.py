"""Learning what a grain looks like, and how much each part of it varies."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.track.bands import Bands
from inference.engine.track.grain import LAYER_STARTS
from inference.engine.track.probe import pack
from inference.engine.track.sampling import (
    SEEN,
    SHADE,
    VALUES,
    WEIGHT,
    XS,
    Floats,
    LampTable,
    dot,
    f32,
    sample_grid,
    scratch,
    shading,
)

MEMORY_FRAMES = 60
# A value counts for half when its squared error is this share of the cell's variance. So the
# template learns only from what agrees with it, and does not drift.
AGREEMENT = 0.4
FORGET = 0.06  # The variance's least rate of change, a frame.
FIRST_VARIANCE, FIRST_RIM_VARIANCE = 0.004, 0.1  # As shares of the grain's own power.
FIRST_VARIANCE_FRAMES = 4  # What that guess is worth.
LAMP_MEMORY = 0.98
LAMP_PRIOR = 0.05  # The weight of how lit a grain looks, against how its look changed as it turned.


@kernel
def learn_all(
    grains: NDArray[np.void],
    slots: NDArray[np.int64],
    fits: NDArray[np.void],
    bands: Bands,
    lamp: LampTable,
    which: NDArray[np.int64],
) -> None:
    work = scratch()
    for at in which:
        for layer in range(2):
            _learn(grains[slots[at]], fits[at], layer, bands, lamp, work)
            pack(grains[slots[at]], layer, work)
        grains[slots[at]]["has_template"] = True


@kernel
def _learn(grain: np.void, fit: np.void, layer: int, bands: Bands, lamp: LampTable, work: Floats) -> None:
    first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
    template, variance, evidence = (
        grain["template"][first:last],
        grain["variance"][first:last],
        grain["evidence"][first:last],
    )
    lamp_share, exposure, count = grain["lamp_share"][first:last], grain["exposure"][first:last], last - first
    sample_grid(grain, fit, layer, bands, work)
    normals = grain["normal_u"][first:last], grain["normal_v"][first:last]
    shading(*normals, fit["pose"][2], lamp[grain["tone"], layer], work)
    values, seen, shade, errors, shares = work[VALUES], work[SEEN], work[SHADE], work[XS], work[WEIGHT]
    gain = f32(fit["gain"][layer])
    dim = min(gain, f32(1))
    for i in range(count):
        shade[i] *= dim * f32(seen[i] > 0)
    lamp_gain = _learn_lamp_gain(grain, layer, gain, work)

    power = f32(dot(values, values, count) / (dot(seen, seen, count) + 1e-6) + 5e-4)
    for i in range(count):
        errors[i] = (values[i] - gain * template[i] - lamp_gain * (shade[i] - gain * lamp_share[i])) ** 2
    for i in range(count):
        new = f32(evidence[i] == 0)
        agreement = dim * dim / (f32(1) + errors[i] * f32(1 / AGREEMENT) / (variance[i] + f32(1e-5)))
        shares[i] = f32(seen[i] > 0) * max(new, agreement)
    for i in range(count):
        rate = f32(seen[i] > 0) * max(f32(1) / (evidence[i] + f32(FIRST_VARIANCE_FRAMES)), f32(FORGET))
        learnt = variance[i] + (min(errors[i], f32(25) * variance[i]) - variance[i]) * rate
        new = f32(evidence[i] == 0)
        variance[i] = (
            new * power * (f32(FIRST_VARIANCE) + f32(FIRST_RIM_VARIANCE) * exposure[i])
            + (f32(1) - new) * learnt
        )
    for i in range(count):
        total = evidence[i] + shares[i]
        shares[i], evidence[i] = shares[i] / (total + f32(1e-9)), min(total, f32(MEMORY_FRAMES))
    for i in range(count):
        template[i] += (values[i] / gain - template[i]) * shares[i]
    for i in range(count):
        lamp_share[i] += (shade[i] / gain - lamp_share[i]) * shares[i]


@kernel
def _learn_lamp_gain(grain: np.void, layer: int, gain: np.float32, work: Floats) -> np.float32:
    first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
    template, variance, evidence = (
        grain["template"][first:last],
        grain["variance"][first:last],
        grain["evidence"][first:last],
    )
    lamp_share, sums = grain["lamp_share"][first:last], grain["lamp_sums"][layer]
    values, seen, shade = work[VALUES], work[SEEN], work[SHADE]
    follows = moves = size = f32(0)
    for i in range(last - first):
        weight = seen[i] * f32(evidence[i] > 0) / (variance[i] + f32(1e-5))
        change = shade[i] - gain * lamp_share[i]
        follows += weight * change * (values[i] - gain * template[i])
        moves += weight * change * change
        size += weight * shade[i] * shade[i]
    lit = dot(values, shade, last - first) / (dot(shade, shade, last - first) + 1e-9)
    sums[3] = min(sums[3] + 1, MEMORY_FRAMES)
    sums[0] += (lit - sums[0]) / sums[3]
    sums[1] = LAMP_MEMORY * sums[1] + follows / (size + 1e-9)
    sums[2] = LAMP_MEMORY * sums[2] + moves / (size + 1e-9)
    grain["lamp_gain"][layer] = min(max((sums[1] + LAMP_PRIOR * sums[0]) / (sums[2] + LAMP_PRIOR), 0.0), 2.5)
    return f32(grain["lamp_gain"][layer])
