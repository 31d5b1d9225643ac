"""From the fit's formal errors to standard uncertainties that hold against truth.

A fit treats its cells as independent, which neighbouring cells are not, and the less so the
closer they lie, the worse the match and the stronger the lamp's mark. The factors here were set
on simulated clips; docs/engine.md has their coverage.
"""

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.floating]

CENTRE_SD = 0.15  # Of a centroid, in diameters, for each share by which shape and segmenter disagree.
PILE_SD = 10  # And for its cube: an outline that keeps changing is likely a part of a stone, or two stones.
ROLL_SD = 0.45  # The share of a texture's slide that may really be the grain's own shift.
PLAIN_SD_PX = 0.25  # A plain grain is only as exact as its outline.


def inflation(fits: NDArray[np.void], spacings: Values) -> Values:
    """`spacings` are the grids' cell sizes, in pixels of the band that they sample."""
    return 1.7 / spacings * (1.7 + 6.5 * (1 - fits["match"].clip(0, 1)) + 2 * fits["lit"].clip(0, 1))


def position_sd_px(fits: NDArray[np.void], factors: Values, plain: NDArray[np.bool_]) -> Values:
    """Of one frame's position: the root mean square distance from the truth."""
    fitted_px = 1.3 * fits["position_sd_px"] * factors
    return np.sqrt(fitted_px**2 + ROLL_SD**2 * (fits["roll_px"] ** 2).sum(1) + plain * PLAIN_SD_PX**2)


def centre_sd_px(diameters_px: Values, usual_ious: Values) -> Values:
    misfits = 1 - usual_ious
    return (CENTRE_SD * misfits + PILE_SD * misfits**3) * diameters_px


def swing_sd_px(centre_sd_px: Values, turns: Values) -> Values:
    """A centre that is slightly off swings round the true one as the grain turns."""
    return centre_sd_px * 2 * np.abs(np.sin(turns / 2))
