"""Shading and highlights stay put while a grain turns, and would hold its angle back.

All grains share one lamp, so its mark is their average picture, arranged by the direction in
which each bit of surface faces. Registration subtracts it. A highlight shows more on a dark grain
than on a pale one, so each tone has a table of its own.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.jit import kernel
from inference.engine.track.bands import UNITS, Bands
from inference.engine.track.grain import LAYER_STARTS, TONES
from inference.engine.track.sampling import (
    LAMP_SIDE,
    SEEN,
    VALUES,
    XS,
    YS,
    lamp_places,
    sample_grid,
    scratch,
)

FEWEST_GRAINS = 12  # With fewer, the average is their own texture.
MEMORY = 0.7  # What is kept of earlier looks at each new one.
TONE_SPREAD = 3.0  # Tones this far apart share most of their evidence.
TONE_STIFFNESS = 10  # In grains; with fewer, the mark hardly depends on the tone.

_offsets = np.arange(LAMP_SIDE) - (LAMP_SIDE - 1) / 2
_RADII = np.hypot(_offsets, _offsets[:, None])
_RINGS = np.rint(2 * _RADII).astype(int).ravel()


class Lamp:
    def __init__(self) -> None:
        self.table = np.zeros((TONES, 2, LAMP_SIDE, LAMP_SIDE), np.int16)
        self.sums = np.zeros((2, 3, TONES, LAMP_SIDE, LAMP_SIDE))  # Weight, value, value squared.

    def learn(
        self, grains: NDArray[np.void], fits: NDArray[np.void], slots: NDArray[np.int64], bands: Bands
    ) -> None:
        if len(slots) < FEWEST_GRAINS:
            return
        self.sums *= MEMORY
        _accumulate(grains, fits, slots, bands, self.sums)
        for layer, sums in enumerate(self.sums):
            weight, total, squares = sums.sum(1) + 1e-9
            mean = total / weight
            variance = cv2.GaussianBlur(squares / weight - mean**2, (0, 0), 1.5)
            counts = sums[0].sum((1, 2)) * len(slots) / weight.sum()
            # Each tone's departure from the mean, as if all its grains had covered every cell.
            departures = (sums[1] - sums[0] * mean) * (len(slots) / (weight + 3))
            shares = _tone_shares(counts)
            common = _credible(_unringed(mean, weight), variance / len(slots))
            for tone, own in enumerate(np.tensordot(shares, departures, 1)):
                chance = variance * max((shares[tone] ** 2) @ counts - 1 / len(slots), 0)
                self.table[tone, layer] = np.rint(
                    UNITS * (common + _credible(_unringed(own, weight), chance))
                )


def _tone_shares(counts: NDArray[np.float64]) -> NDArray[np.float64]:
    """(table, tone): the weight of one grain of that tone, in a straight line fitted about the table's."""
    apart = (np.arange(TONES) - np.arange(TONES)[:, None]) / TONE_SPREAD
    near = 1 / (1 + apart**2) ** 2
    total = near @ counts + 1e-9
    middle = ((near * apart) @ counts / total)[:, None]
    spread = (near * (apart - middle) ** 2) @ counts + TONE_STIFFNESS / TONE_SPREAD**2
    return near * (1 / total[:, None] - middle * (apart - middle) / spread[:, None])


def _unringed(mark: NDArray[np.float64], weight: NDArray[np.float64]) -> NDArray[np.float64]:
    """What is the same all round turns with the outline, and belongs in the template."""
    rings = np.bincount(_RINGS, (mark * weight).ravel()) / np.maximum(
        np.bincount(_RINGS, weight.ravel()), 1e-9
    )
    return (mark - rings[_RINGS].reshape(mark.shape)) * weight / (weight + 3)


def _credible(mark: NDArray[np.float64], chance: NDArray[np.float64]) -> NDArray[np.float64]:
    """The mark, faded where it is no stronger than the grains' textures would make it by chance."""
    return mark * np.clip(1 - chance / (cv2.GaussianBlur(mark**2, (0, 0), 1.5) + 1e-12), 0, 1)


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
        grain, tone = grains[slot], grains[slot]["tone"]
        for layer in range(2):
            first, last = LAYER_STARTS[layer], LAYER_STARTS[layer + 1]
            sample_grid(grain, fits[slot], layer, bands, work)
            lamp_places(grain["normal_u"][first:last], grain["normal_v"][first:], fits[slot]["pose"][2], work)
            for i in range(last - first):
                if seen[i] > 0:
                    y, x = np.uint32(ys[i] + 0.5), np.uint32(xs[i] + 0.5)
                    sums[layer, 0, tone, y, x] += 1
                    sums[layer, 1, tone, y, x] += values[i]
                    sums[layer, 2, tone, y, x] += values[i] ** 2
