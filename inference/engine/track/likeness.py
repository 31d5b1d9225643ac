"""How much a frame looks like a grain's template, from -1 to 1."""

import numpy as np

from inference.engine.jit import inlined, kernel
from inference.engine.track.grain import LAYER_STARTS
from inference.engine.track.sampling import SEEN, SHADE, TEMPLATE, TRUST, VALUES, Floats, f32


@kernel
def typical_contrast(grain: np.void, layer: int, work: Floats) -> np.float32:
    """The template's mean size, taken through square roots so that a few strong cells count little."""
    template, trust = work[TEMPLATE], work[TRUST]
    window = grain["window"][LAYER_STARTS[layer] : LAYER_STARTS[layer + 1]]
    roots = cells = f32(1e-6)
    for i in range(len(window)):
        counted = window[i] * f32(trust[i] > 0)
        roots, cells = roots + counted * np.sqrt(abs(template[i])), cells + counted
    return (roots / cells) ** 2 + f32(0.004)


@inlined
def squashed(value: np.float32, contrast: np.float32) -> np.float32:
    return value / (abs(value) + contrast)


@kernel
def likeness(grain: np.void, layer: int, gain: float, work: Floats) -> float:
    """Correlation of squashed values: a bright speck on a dark grain spoils only the area that it covers."""
    template, values, seen, shade, trust = work[TEMPLATE], work[VALUES], work[SEEN], work[SHADE], work[TRUST]
    contrast, dim = typical_contrast(grain, layer, work), f32(min(max(gain, 0.4), 1))
    variance = grain["variance"][LAYER_STARTS[layer] : LAYER_STARTS[layer + 1]]
    restless = f32(0.5) / (contrast * contrast)
    both = own = other = f32(0)
    for i in range(len(variance)):
        # Cells that have always varied, such as where a speck lay at first, say little.
        weight = seen[i] * f32(trust[i] > 0) / (f32(1) + variance[i] * restless)
        known, found = squashed(template[i], contrast), squashed(values[i] - dim * shade[i], dim * contrast)
        both += weight * known * found
        own += weight * known * known
        other += weight * found * found
    return float(both / np.sqrt(own * max(other, 0.7 * own) + 1e-9))
