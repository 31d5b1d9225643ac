"""The two filter presets, and what each keeps."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.measure.calibration import Calibration, FilterName
from inference.engine.measure.clock import Clock
from inference.engine.measure.savgol import NARROWEST_HALF, filter_tracks, fit_weights

MAX_WINDOW_FRAMES = 2001
ORDERS = {"vibration": 14, "trend": 2}
_TREND_WINDOW_S = 2.0
_TREND_HALF_FRAMES = (3, 300)


@dataclass(frozen=True)
class Filter:
    name: FilterName
    order: int
    window_frames: int
    window_s: float
    widened: bool  # Beyond the preset, because the run holds no faster motion above its noise.
    faithful_hz: float  # Up to here, position, velocity and acceleration keep their amplitude within 5%.
    cutoff_hz: float  # Where the velocity's power is halved.
    velocity_gain_per_s: float  # Velocity noise for each unit of position noise.
    acceleration_gain_per_s2: float
    caption: str


def design_filter(calibration: Calibration, fps: float, widening: int = 1) -> Filter | None:
    """None without a clock."""
    # The run's poses say nothing of a stated drive, nor of motion relative to a rig.
    if (
        calibration.window_s
        or calibration.drive_hz
        or calibration.reference
        or calibration.filter != "vibration"
    ):
        widening = 1
    if np.isnan(fps):
        return None
    if calibration.window_s:
        half = max(round(calibration.window_s * fps / 2), 1)
    elif calibration.filter == "vibration":
        half = NARROWEST_HALF * widening
    else:
        half = int(np.clip(round(_TREND_WINDOW_S * fps / 2), *_TREND_HALF_FRAMES))
    if 2 * half + 1 > MAX_WINDOW_FRAMES:
        raise InputError(
            f"The filter's window spans {2 * half + 1} frames; the limit is {MAX_WINDOW_FRAMES}."
        )
    order = min(ORDERS[calibration.filter], 2 * half)
    offsets_s = np.arange(-half, half + 1) / fps
    weights = fit_weights(offsets_s, order)
    hz = np.geomspace(0.02 * fps / half, fps / 2, 1500)
    rates = 2 * np.pi * hz
    kept = np.abs(weights @ np.exp(1j * np.outer(offsets_s, rates))) / rates ** np.arange(3)[:, None]
    cutoff_hz, window_s = float(hz[np.argmax(kept[1] < 0.5**0.5)]), 2 * half / fps
    return Filter(
        name=calibration.filter,
        order=order,
        window_frames=2 * half + 1,
        window_s=window_s,
        widened=widening > 1,
        faithful_hz=float(hz[np.argmax(np.abs(kept - 1).max(axis=0) > 0.05)]),
        cutoff_hz=cutoff_hz,
        velocity_gain_per_s=float(np.linalg.norm(weights[1])),
        acceleration_gain_per_s2=float(np.linalg.norm(weights[2])),
        caption=f"{calibration.filter.title()} filter, window {window_s:.3g} s, cut-off {cutoff_hz:.3g} Hz",
    )


def filter_poses(
    poses: pa.Table, new: slice, series: NDArray[np.float64], clock: Clock, half: int, order: int
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
    """`filter_tracks` for the rows `new` of a chunk in frame order."""
    frames, tracks = poses["frame"].to_numpy(), poses["track_id"].to_numpy().astype(np.int64)
    begins = np.diff(frames, prepend=-1) != 0
    times_s = clock.times_s(frames[begins], poses["time_s"].to_numpy()[begins])
    by_track = np.argsort(tracks, kind="stable")
    return filter_tracks(
        series.take(by_track, axis=1),
        tracks[by_track],
        (np.cumsum(begins, dtype=np.int64) - 1)[by_track],
        np.where(by_track < new.stop, by_track - new.start, -1),
        clock.steps_s(frames[begins], times_s),
        half,
        order,
    )


def drive_warnings(calibration: Calibration, capture_fps: float, design: Filter | None) -> list[str]:
    drive_hz = calibration.drive_hz
    if not (drive_hz and design):
        return []
    if drive_hz >= capture_fps / 2 * (1 - 1e-6):
        alias_hz = abs(drive_hz - capture_fps * round(drive_hz / capture_fps))
        return [
            f"The {drive_hz:g} Hz drive is not below half the capture rate ({capture_fps / 2:.4g} Hz): "
            f"it shows as a false {alias_hz:.3g} Hz motion, so the vibration's velocity and acceleration "
            f"are wrong. Film at {4 * drive_hz:g} frames/s or more."
        ]
    if design.name == "vibration" and drive_hz > design.faithful_hz:
        return [
            f"The {drive_hz:g} Hz drive is above the {design.faithful_hz:.3g} Hz up to which this filter is "
            "faithful, so the vibration's velocity and acceleration come out more than 5% too small."
        ]
    if design.name == "trend" and drive_hz < 4 * design.cutoff_hz:
        return [f"The Trend window is too short to remove the {drive_hz:g} Hz drive; lengthen it."]
    return []
