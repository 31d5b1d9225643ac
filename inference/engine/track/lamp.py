"""Shading and highlights stay put while a grain turns, and would hold its angle back.

All grains share one lamp, so its mark is their average picture, arranged by the direction in
which each bit of surface faces. Registration subtracts it.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.track.bands import UNITS, Bands
from inference.engine.track.grain import LAYER_STARTS
from inference.engine.track.sampling import LAMP_SIDE, SEEN, VALUES, XS, YS, lamp_places, sample, scratch

FEWEST_GRAINS = 12  # With fewer, the average is their own texture.
MEMORY = 0.7  # What is kept of earlier looks at each new one.

_offsets = np.arange(LAMP_SIDE) - (LAMP_SIDE - 1) / 2
_RADII = np.hypot(_offsets, _offsets[:, None])
_RINGS = np.rint(2 * _RADII).astype(int).ravel()


class Lamp:
    def __init__(self) -> None:
        self.table = np.zeros((2, LAMP_SIDE, LAMP_SIDE), np.int16)
        self.sums = np.zeros((2, 3, LAMP_SIDE, LAMP_SIDE))  # Weight, value, value squared.

    def learn(
        self, grains: NDArray[np.void], fits: NDArray[np.void], slots: NDArray[np.int64], bands: Bands
    ) -> None:
        if len(slots) < FEWEST_GRAINS:
            return
        self.sums *= MEMORY
        _accumulate(grains, fits, slots, bands, self.sums)
        for layer, sums in enumerate(self.sums):
            weight, total, squares = sums + 1e-9
            mean = total / weight
            variance = squares / weight - mean**2
            # What is the same all round turns with the outline, and belongs in the template.
            rings = np.bincount(_RINGS, total.ravel()) / np.maximum(np.bincount(_RINGS, weight.ravel()), 1e-9)
            mark = (total - weight * rings[_RINGS].reshape(mean.shape)) / (weight + 3)
            power = cv2.GaussianBlur(mark**2, (0, 0), 1.5) + 1e-12
            chance = cv2.GaussianBlur(variance, (0, 0), 1.5) / len(slots)
            self.table[layer] = np.rint(UNITS * mark * np.clip(1 - chance / power, 0, 1))


@kernel
def _accumulate(
    grains: NDArray[np.void],
    fits: NDArray[np.void],
    slots: NDArray[np.int64],
    bands: Bands,
    sums: NDArray[np.float64],
) -> None:
    work = scratch()
    values, seen, xs, ys = work[VALUES], work[SEEN], work[XS], work[YS]
    for slot in slots:
        for layer in range(2):
            sample(grains[slot], fits[slot], layer, bands, work)
            lamp_places(grains[slot], fits[slot]["pose"][2], layer, work)
            for i in range(LAYER_STARTS[layer + 1] - LAYER_STARTS[layer]):
                if seen[i] > 0:
                    y, x = int(ys[i] + 0.5), int(xs[i] + 0.5)
                    sums[layer, 0, y, x] += 1
                    sums[layer, 1, y, x] += values[i]
                    sums[layer, 2, y, x] += values[i] ** 2
