"""How far the Vibration window can widen on a run without losing any motion that rises above its noise.

Passing a quarter of the frame rate also passes most of the noise: at 240 frames/s, a falling grain's
acceleration would scatter by 40% from row to row. Smooth motion needs no such bandwidth.
"""

from collections.abc import Iterable

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.chunks import with_context
from inference.engine.measure.clock import Clock, fit_clock
from inference.engine.measure.filters import ORDERS, filter_poses
from inference.engine.measure.savgol import NARROWEST_HALF, fit_weights

MOST_WIDENING = 4
_MARGIN = 2  # A window is used only if one this much wider still loses nothing.
_MOST_RESIDUAL = 2  # Times what white noise would leave; compression adds some that is not white.
_LARGEST_RESIDUAL_SD = 5  # In any one row, so that a single impact is not averaged away.
_SERIES = {"x_px": "position_sd_px", "y_px": "position_sd_px", "angle_deg": "rotation_sd_deg"}


def find_widening(blocks: Iterable[pa.Table]) -> int:
    """1, 2 or 4, from the poses as tracked. Vibrated or jostled grains give 1 within the first chunk."""
    clock, blocks = fit_clock(iter(blocks), capture_fps=1)
    widening, judged = MOST_WIDENING, False
    for poses, new in with_context(blocks, 2 * NARROWEST_HALF * MOST_WIDENING * _MARGIN):
        for name, sd_name in _SERIES.items():
            sd = poses[sd_name].to_numpy()
            values = np.where(np.isnan(sd), np.nan, poses[name].to_numpy().astype(np.float64))
            noise = _white_noise(poses, new, values, clock)
            if np.isnan(noise):
                continue
            judged, noise = True, min(noise, float(np.nanmedian(sd)))
            while widening > 1:
                left, _ = _residuals(poses, new, values, clock, widening * _MARGIN)
                spikes = np.abs(left) > _LARGEST_RESIDUAL_SD * np.maximum(sd[new], noise)
                if np.nanmean(left**2) <= (_MOST_RESIDUAL * noise) ** 2 and not spikes.any():
                    break
                widening //= 2
            if widening == 1:
                return 1
    return widening if judged else 1


def _white_noise(poses: pa.Table, new: slice, values: NDArray[np.float64], clock: Clock) -> float:
    """From what even the narrowest window removes. NaN if no chain is long enough for it."""
    left, edge = _residuals(poses, new, values, clock, 1)
    left = left[~edge & np.isfinite(left)]
    offsets = np.arange(-NARROWEST_HALF, NARROWEST_HALF + 1.0)
    removed = 1 - fit_weights(offsets, ORDERS["vibration"])[0, NARROWEST_HALF]
    return float(np.sqrt(np.mean(left**2) / removed)) if len(left) else np.nan


def _residuals(
    poses: pa.Table, new: slice, values: NDArray[np.float64], clock: Clock, widening: int
) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
    half = NARROWEST_HALF * widening
    fitted, _, edge = filter_poses(poses, new, values[None], clock, half, ORDERS["vibration"])
    return values[new] - fitted[0, 0], edge
