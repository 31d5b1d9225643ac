"""Simulated trajectories, measured exactly as the experiment's are."""

from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import scipy  # Loads each part on first use, which keeps the web server small.
from numpy.typing import NDArray

# The web server imports this module, and pandas would add 30 MB to it.
lazy import pandas as pd

from granreview.errors import InputError
from inference.engine.measure.bed.records import Bed
from inference.engine.measure.bed.summary import summarise_bed
from inference.engine.measure.calibration import Calibration, Coordinate, Document
from inference.engine.measure.filters import Filter
from inference.engine.measure.rows import Measurer
from inference.engine.measure.settings import MeasureSettings
from inference.engine.measure.survey import survey_tracks
from inference.engine.number_table import read_columns
from inference.engine.results import OUTLINE_POINTS, POSES, grains_table

_MM = {"m": 1000, "cm": 10, "mm": 1, "um": 0.001}
_SECONDS = {"s": 1, "ms": 0.001, "us": 1e-6}
_LEAP_STEPS = 4  # A flat layer that is shaken also crosses half its own height in one step.


class DemMapping(Document):
    """Which of the file's columns hold what. y points up, and angles run from x toward y."""

    time: str
    particle: str
    x: str
    y: str
    angle: str | None = None
    size: str | None = None
    size_is: Literal["radius", "diameter"] = "radius"
    length_unit: Literal["m", "cm", "mm", "um"] = "m"
    time_unit: Literal["s", "ms", "us"] = "s"
    angle_unit: Literal["rad", "deg"] = "rad"
    start_s: Coordinate | None = (
        None  # The simulated time that matches the experiment's start; else the first.
    )


def read_trajectories(path: Path, name: str, mapping: DemMapping) -> pd.DataFrame:
    """Columns particle, time_s, x_mm, y_mm, angle_deg and diameter_mm, by particle and time."""
    chosen = [mapping.time, mapping.particle, mapping.x, mapping.y, mapping.angle, mapping.size]
    wanted = [column for column in chosen if column is not None]
    if len(set(wanted)) < len(wanted):
        raise InputError("One column is chosen for two things.")
    table, mm = read_columns(path, name, wanted), _MM[mapping.length_unit]
    to_deg, to_diameter = (
        180 / np.pi if mapping.angle_unit == "rad" else 1,
        2 if mapping.size_is == "radius" else 1,
    )
    rows = pd.DataFrame(
        {
            "particle": table[mapping.particle],
            "time_s": table[mapping.time] * _SECONDS[mapping.time_unit],
            "x_mm": table[mapping.x] * mm,
            "y_mm": table[mapping.y] * mm,
            "angle_deg": table[mapping.angle] * to_deg if mapping.angle else np.nan,
            "diameter_mm": table[mapping.size] * mm * to_diameter if mapping.size else np.nan,
        }
    )
    if (repeated := rows.duplicated(["particle", "time_s"])).any():
        raise InputError(f"Line {repeated.idxmax()} of {name} repeats an earlier row's id and time.")
    if mapping.start_s is not None:
        rows = rows[rows["time_s"] >= mapping.start_s]
    if rows["time_s"].nunique() < 3:
        raise InputError(f"{name} has fewer than three time steps to compare.")
    return rows.sort_values(["particle", "time_s"])


def measure_simulation(rows: pd.DataFrame, experiment: Bed, design: Filter) -> tuple[Bed, list[str]]:
    """The simulation as the camera would have sampled it, under the experiment's filter; and any warnings."""
    fps = (design.window_frames - 1) / design.window_s
    own_times_s = np.unique(rows["time_s"])
    own_fps, warnings = 1 / np.median(np.diff(own_times_s)), []
    if own_fps < 0.99 * fps:
        warnings.append(
            f"The simulation was saved at {own_fps:.3g} steps/s, below the camera's {fps:.3g}, so the same "
            "window holds fewer samples and fast motion is missing from it."
        )
        fps = own_fps
    start_s, end_s = experiment.time[0] or 0, experiment.time[-1] or 0
    duration_s = min(
        own_times_s[-1] - own_times_s[0], end_s - start_s + (experiment.frames_per_point - 1) / fps
    )
    rows = rows.assign(diameter_mm=rows["diameter_mm"].fillna(experiment.sizes.by_number[1]))
    if (leaps := _leaps(rows)).any():
        warnings.append(
            f"A particle leaps across the domain in {leaps.sum():,} of the steps, as at a periodic boundary. "
            "It counts as a new particle after each leap, so speeds hold but translations come out short; "
            "to avoid that, save unwrapped coordinates."
        )
        rows = rows.assign(particle=(leaps | (rows["particle"].diff() != 0)).cumsum())
    poses = _sampled(rows, own_times_s[0] + np.arange(int(duration_s * fps + 1.001)) / fps)
    sizes = rows.groupby("particle")["diameter_mm"].first().to_numpy()
    around = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    step = 2 * np.pi / OUTLINE_POINTS  # The polygon is widened to its circle's area.
    circle = np.column_stack([np.cos(around), np.sin(around)]) * np.sqrt(step / np.sin(step)) / 2
    grains = grains_table(
        np.arange(1, len(sizes) + 1), ["particle"] * len(sizes), sizes[:, None, None] * circle
    )
    calibration = Calibration(mm_per_px=1, filter=design.name, window_s=design.window_s, time_zero_s=-start_s)
    settings = MeasureSettings(calibration=calibration)
    return summarise_bed(
        Measurer([poses], grains, settings), survey_tracks([poses], grains, settings)
    ), warnings


def _leaps(rows: pd.DataFrame) -> pd.Series[bool]:
    """The rows that lie over half the domain from the particle's last, and much further than is usual."""
    places = rows[["x_mm", "y_mm"]]
    steps_mm = places.groupby(rows["particle"]).diff().abs()
    least_mm = np.maximum((places.max() - places.min()) / 2, _LEAP_STEPS * steps_mm.median())
    return (steps_mm.gt(least_mm) & steps_mm.gt(rows["diameter_mm"], axis=0)).any(axis=1)


def _sampled(rows: pd.DataFrame, times_s: NDArray[np.float64]) -> pa.Table:
    """Poses in a picture with one pixel to the millimetre."""
    parts = []
    for track_id, (_, own) in enumerate(rows.groupby("particle"), 1):
        own_s, turns = own["time_s"].to_numpy(), own["angle_deg"].notna().all()
        frames = np.flatnonzero((times_s > own_s[0] - 1e-9) & (times_s < own_s[-1] + 1e-6))
        if len(own) < 2 or not len(frames):
            continue
        angle_deg = np.unwrap(own["angle_deg"].fillna(0), period=360)
        x, y, angle = scipy.interpolate.CubicSpline(own_s, [own["x_mm"], own["y_mm"], angle_deg], axis=1)(
            times_s[frames]
        )
        values = [
            frames,
            times_s[frames] - times_s[0],
            track_id,
            x,
            -y,
            angle - angle[0],
            0,
            0 if turns else np.nan,
        ]
        parts.append(np.broadcast_arrays(*values, 1, 1, 0))
    if not parts:
        raise InputError("No particle appears at two times; check which column holds the id.")
    columns = (np.concatenate(column) for column in zip(*parts, strict=True))
    typed = [
        column.astype(field.type.to_pandas_dtype()) for column, field in zip(columns, POSES, strict=True)
    ]
    return pa.table(typed, schema=POSES).sort_by([("frame", "ascending"), ("track_id", "ascending")])
