"""How much a frame looks like a grain's template, from -1 to 1."""

import numpy as np

from inference.engine.jit import inlined, kernel
from inference.engine.track.sampling import CALM, SEEN, SHADE, TEMPLATE, VALUES, WINDOW, Floats, f32


@kernel
def typical_contrast(count: int, work: Floats) -> np.float32:
    """The template's mean size, taken through square roots so that a few strong cells count little."""
    template, window = work[TEMPLATE], work[WINDOW]
    roots = cells = f32(1e-6)
    for i in range(count):
        roots, cells = roots + window[i] * np.sqrt(abs(template[i])), cells + window[i]
    return (roots / cells) ** 2 + f32(0.004)


@inlined
def squashed(value: np.float32, contrast: np.float32) -> np.float32:
    return value / (abs(value) + contrast)


@kernel
def likeness(count: int, contrast: np.float32, gain: float, work: Floats) -> float:
    """Correlation of squashed values: a bright speck on a dark grain spoils only the area that it covers."""
    template, values, seen, shade, calm = work[TEMPLATE], work[VALUES], work[SEEN], work[SHADE], work[CALM]
    dim = f32(min(max(gain, 0.4), 1))
    both = own = other = f32(0)
    for i in range(count):
        weight = seen[i] * calm[i]
        known, found = squashed(template[i], contrast), squashed(values[i] - dim * shade[i], dim * contrast)
        both += weight * known * found
        own += weight * known * known
        other += weight * found * found
    return float(both / np.sqrt(own * max(other, 0.7 * own) + 1e-9))
