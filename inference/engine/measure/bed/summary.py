"""Gathers every measure of the bed."""

import numpy as np

from inference.engine.measure.bed.curves import Curves
from inference.engine.measure.bed.fields import Flow, History
from inference.engine.measure.bed.records import Bed, Means, Rose, Sizes
from inference.engine.measure.bed.sums import Floats, Moments, Rows
from inference.engine.measure.bed.trajectories import Trajectories
from inference.engine.measure.rows import Measurer
from inference.engine.measure.survey import Survey

_MOST_POINTS = 600


def summarise_bed(measurer: Measurer, survey: Survey) -> Bed:
    """`survey` describes exactly the chains that `measurer` measures, and holds at least one."""
    first_frame, last_frame = int(survey.first_frame.min()), int(survey.last_frame.max())
    stride = (last_frame - first_frame) // _MOST_POINTS + 1
    points, timed = (last_frame - first_frame) // stride + 1, measurer.filter is not None
    sizes = size_distribution(survey)
    median = sizes.by_number[1] or 0
    time, averages = Moments(points), _Averages()
    curves, flow = Curves(survey, points, measurer.unit), Flow(survey, median)
    history = History(survey, median, points, measurer.placer)
    trajectories = Trajectories(survey, measurer.clock.capture_fps)
    roses = {frame: np.zeros(18, int) for frame in (first_frame, last_frame)}
    suspect_rows = 0
    for table in measurer:
        rows = Rows(table, measurer.unit, survey.track_ids)
        if not len(rows.frames):
            continue
        point, velocity = (rows.frames - first_frame) // stride, rows.points("vx_{u}_s", "vy_{u}_s")
        time.add(point, rows["time_s" if timed else "frame"])
        averages.add(rows)
        curves.add(rows, point, timed)
        flow.add(rows, velocity)
        history.add(rows, velocity, point)
        trajectories.add(rows)
        suspect_rows += int(rows["suspect"].sum())
        for frame, counts in roses.items():
            counts += np.histogram(rows["axis_angle_deg"][rows.frames == frame], len(counts), (0, 180))[0]
    means = averages.result()
    return Bed.of(
        unit=measurer.unit,
        timed=timed,
        chains=len(survey.rows),
        rows=int(survey.rows.sum()),
        suspect_rows=suspect_rows,
        first_frame=first_frame,
        last_frame=last_frame,
        frames_per_point=stride,
        time=_without_holes(time.mean),
        means=Means(**means, granular_temperature=history.mean_temperature),
        curves=curves.result(),
        field=flow.result(),
        history=history.result(means["velocity_sd"] ** 2),
        displacement=trajectories.displacement(),
        spectrum=trajectories.spectrum(),
        sizes=sizes,
        roses=[Rose(frame=frame, counts=counts.tolist()) for frame, counts in roses.items()],
    )


def size_distribution(survey: Survey) -> Sizes:
    """Of the grains in an average frame. By volume, each counts as the sphere of its diameter."""
    order = np.argsort(survey.diameter)
    diameters, frames = survey.diameter[order], survey.rows[order].astype(np.float64)
    by_number, by_volume = (
        100 * (np.cumsum(weights) - weights / 2) / max(weights.sum(), 1e-300)
        for weights in (frames, frames * diameters**3)
    )
    shown = np.unique(np.linspace(0, len(order) - 1, 200).astype(int))
    return Sizes.of(
        diameter=diameters[shown],
        finer_by_number_pct=by_number[shown],
        finer_by_volume_pct=by_volume[shown],
        by_number=np.interp([10, 50, 90], by_number, diameters),
        by_volume=np.interp([10, 50, 90], by_volume, diameters),
    )


class _Averages:
    """Means over the rows that had the filter's whole window; if there are none, over all rows."""

    def __init__(self) -> None:
        self.sums: dict[str, Moments] = {}

    def add(self, rows: Rows) -> None:
        acceleration = rows.points("ax_{u}_s2", "ay_{u}_s2")
        values = {
            "speed": rows["speed_{u}_s"],
            "omega_deg_s": rows["omega_deg_s"],
            "ax": acceleration.real,
            "ay": acceleration.imag,
            "velocity_sd": rows["velocity_sd_{u}_s"],
            "acceleration_sd": rows["acceleration_sd_{u}_s2"],
            "omega_sd_deg_s": rows["omega_sd_deg_s"],
        }
        edge = rows["filter_edge"].astype(np.int64)
        for name, value in values.items():
            self.sums.setdefault(name, Moments(2)).add(edge, value)

    def result(self) -> dict[str, float]:
        return {name: sums.mean[0 if sums.count[0] else 1] for name, sums in self.sums.items()}


def _without_holes(times: Floats) -> Floats:
    """Frames without any grain have no time of their own, but a plot needs one."""
    known = np.flatnonzero(np.isfinite(times))
    return np.asarray(np.interp(np.arange(len(times)), known, times[known]))
