"""Measured motion against a truth: marked long axes, or a turntable of known speed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Literal

import numpy as np
import pyarrow as pa

from inference.engine.measure.bed.sums import Floats, Indices, Rows, ratio
from inference.engine.measure.calibration import Coordinate, Document, Point
from inference.engine.measure.errors import ErrorSums, GrainComparison, Validation
from inference.engine.measure.geometry import Points, upright
from inference.engine.measure.history import Travel, Turning
from inference.engine.measure.rows import Measurer

Estimator = Literal["registration", "ellipse", "bisecting"]

_COLUMNS = {
    "registration": ("x", "y", "rotation_deg"),
    "ellipse": ("ellipse_x_{u}", "ellipse_y_{u}", "axis_rotation_deg"),
    "bisecting": ("bisect_x_{u}", "bisect_y_{u}", "axis_rotation_deg"),
}
_DEG_S = {"deg/s": 1, "rpm": 6, "rad/min": 3 / np.pi}
_GRAINS_SHOWN = 6
_POINTS_SHOWN = 300


class Turntable(Document):
    speed: Coordinate  # Counter-clockwise on screen.
    unit: Literal["deg/s", "rpm", "rad/min"] = "deg/s"
    centre_px: Point

    @property
    def deg_s(self) -> float:
        return self.speed * _DEG_S[self.unit]


@dataclass(frozen=True)
class AxisMark:
    grain: str
    frame: int
    points_px: Sequence[Sequence[float]]  # The long axis's two ends, in either order.


@dataclass(frozen=True)
class _Motion:
    """Rows reduced to what is compared."""

    frames: Indices
    track: Indices
    time: Floats
    at: Points
    rotation_deg: Floats
    diameter: Floats


def _motions(measurer: Measurer, estimator: Estimator) -> Iterator[_Motion]:
    x, y, rotation = _COLUMNS[estimator]
    for table in measurer:
        rows = Rows(table, measurer.unit, measurer.shapes.track_ids)
        time = rows["time_s" if measurer.filter else "frame"]
        if len(time):
            yield _Motion(
                rows.frames, rows.track, time, rows.points(x, y), rows[rotation], rows["diameter_{u}"]
            )


class _Kept:
    """The whole curves of a few chains."""

    def __init__(self) -> None:
        self.parts: list[pa.Table] = []

    def add(self, motion: _Motion, tracks: Sequence[int]) -> None:
        kept = np.isin(motion.track, tracks)
        at = motion.at[kept]
        columns = {name: getattr(motion, name)[kept] for name in ("frames", "track", "time", "rotation_deg")}
        self.parts.append(pa.table({**columns, "x": at.real, "y": at.imag}))

    def of(self, track: int, from_frame: int = 0) -> tuple[Indices, Floats, Points, Floats]:
        rows = pa.concat_tables(self.parts)
        rows = rows.filter((rows["track"].to_numpy() == track) & (rows["frames"].to_numpy() >= from_frame))
        frames, _, time, rotation_deg, x, y = (column.to_numpy() for column in rows.columns)
        return frames, time, x + 1j * y, rotation_deg - _first_known(rotation_deg)


def _first_known(values: Floats) -> float:
    return float(values[np.argmax(np.isfinite(values))])


def _thinned(values: Floats, most: int = _POINTS_SHOWN) -> Floats:
    return values[np.unique(np.linspace(0, len(values) - 1, most).astype(int))]


def against_turntable(
    measurer: Measurer, turntable: Turntable, estimator: Estimator = "registration"
) -> Validation:
    """Every row of every chain, from the chain's own first frame."""
    count = len(measurer.shapes.track_ids)
    centre = measurer.placer.geometry.on_plane(upright([turntable.centre_px]))[0]
    travel, turning, orbit = Travel(count), Turning(count), Turning(count, 2 * np.pi)
    clock, turn_clock = Turning(count), Turning(count)  # A chain's first angle may come after its first row.
    translation, rotation, kept = ErrorSums(), ErrorSums(), _Kept()
    spin_fit, orbit_fit = _Slope(count), _Slope(count)
    shown: list[int] = []

    def true_move(start: Points, took_s: Floats) -> Floats:
        return 2 * np.abs(start - centre) * np.abs(np.sin(np.radians(turntable.deg_s * took_s) / 2))

    for motion in _motions(measurer, estimator):
        key = motion.track, motion.frames
        travel.advance(*key, motion.at)
        start, took_s = travel.start[motion.track], clock.advance(*key, motion.time)[1]
        turned_deg = turning.advance(*key, motion.rotation_deg)[1]
        orbit_deg = np.degrees(orbit.advance(*key, np.angle(motion.at - centre))[1])
        turn_clock.advance(*key, np.where(np.isnan(turned_deg), np.nan, motion.time))
        turned_for_s = motion.time - turn_clock.start[motion.track]
        later = took_s > 0
        translation += ErrorSums.of(np.abs(motion.at - start)[later], true_move(start, took_s)[later])
        later &= turned_for_s != 0
        rotation += ErrorSums.of(turned_deg[later], turntable.deg_s * turned_for_s[later])
        spin_fit.add(motion.track, took_s, turned_deg)
        orbit_fit.add(motion.track, took_s, orbit_deg)
        shown = shown or _thinned(np.unique(motion.track).astype(float), _GRAINS_SHOWN).astype(int).tolist()
        kept.add(motion, shown)
    curves = []
    for track in shown:
        _, time, at, turned_deg = kept.of(track)
        name, sampled = f"Track {measurer.shapes.track_ids[track]}", _thinned(time, 12)
        true_deg = turntable.deg_s * (sampled - time[np.argmax(np.isfinite(turned_deg))])
        curves.append(
            _comparison(name, time, at, turned_deg, sampled, true_move(at[0], sampled - time[0]), true_deg)
        )
    return Validation(
        grains=int(np.isfinite(travel.start).sum()),
        translation=translation,
        rotation=rotation,
        curves=curves,
        spin_deg_s=spin_fit.result(),
        orbit_deg_s=orbit_fit.result(np.abs(travel.start - centre) ** 2),
    )


class _Slope:
    """One least-squares slope for all chains, each with an intercept of its own."""

    def __init__(self, tracks: int) -> None:
        self.sums = np.zeros((5, tracks))

    def add(self, track: Indices, time_s: Floats, angle_deg: Floats) -> None:
        known = np.isfinite(angle_deg)
        time_s, angle_deg = time_s[known], angle_deg[known]
        terms = (None, time_s, angle_deg, time_s * time_s, time_s * angle_deg)
        self.sums += [np.bincount(track[known], term, self.sums.shape[1]) for term in terms]

    def result(self, weights: Floats | float = 1.0) -> float:
        count, time, angle, squares, products = self.sums
        above, below = products - ratio(time * angle, count), squares - ratio(time * time, count)
        return float(ratio(np.nansum(weights * above), np.nansum(weights * below)))


def against_marks(
    measurer: Measurer, marks: Sequence[AxisMark], estimator: Estimator = "registration"
) -> Validation:
    """Each marked grain is tied to the chain under its first mark, so a later id switch shows as error."""
    calibration = measurer.calibration
    in_range = range(
        calibration.first_frame, 2**31 if calibration.last_frame is None else calibration.last_frame + 1
    )
    ordered = sorted({(m.grain, m.frame): m for m in marks if m.frame in in_range}.items())
    series = [[mark for _, mark in group] for _, group in groupby(ordered, lambda item: item[0][0])]
    series = [each for each in series if len(each) > 1]
    axes = [_axes_in_plane(measurer, each) for each in series]
    track_of: dict[int, int] = {}
    kept = _Kept()
    for motion in _motions(measurer, estimator):
        for grain, each in enumerate(series):
            rows = slice(*np.searchsorted(motion.frames, [each[0].frame, each[0].frame + 1]))
            away = np.abs(motion.at[rows] - axes[grain][0][0]) / motion.diameter[rows]
            if np.any(away < 0.5):
                track_of[grain] = int(motion.track[rows][np.nanargmin(away)])
        kept.add(motion, list(track_of.values()))
    translation, rotation = ErrorSums(), ErrorSums()
    curves: list[GrainComparison] = []
    for grain, track in track_of.items():
        marked_frames, (centres, axis_deg) = np.array([mark.frame for mark in series[grain]]), axes[grain]
        frames, time, at, turned_deg = kept.of(track, marked_frames[0])
        row = np.minimum(np.searchsorted(frames, marked_frames), len(frames) - 1)
        present = np.where(frames[row] == marked_frames, 1, np.nan)
        zero = np.argmax(np.isfinite(turned_deg[row] * present))  # The first mark with a measured angle.
        turned_deg = turned_deg - np.nan_to_num(turned_deg[row[zero]])
        true_translation, measured_deg = np.abs(centres - centres[0]), turned_deg[row] * present
        true_turn_deg = _unwrap_axis(axis_deg, _turns_at(marked_frames, frames, turned_deg))
        true_turn_deg -= true_turn_deg[zero]
        translation += ErrorSums.of((np.abs(at[row] - at[0]) * present)[1:], true_translation[1:])
        rotation += ErrorSums.of(np.delete(measured_deg, zero), np.delete(true_turn_deg, zero))
        if len(curves) < _GRAINS_SHOWN:
            name = f"Track {measurer.shapes.track_ids[track]}"
            curves.append(
                _comparison(name, time, at, turned_deg, time[row] * present, true_translation, true_turn_deg)
            )
    return Validation(
        grains=len(track_of),
        unmatched_grains=len(series) - len(track_of),
        translation=translation,
        rotation=rotation,
        curves=curves,
    )


def _axes_in_plane(measurer: Measurer, marks: list[AxisMark]) -> tuple[Points, Floats]:
    frames = np.repeat([mark.frame for mark in marks], 2)
    ends = measurer.placer.locate(frames, upright([mark.points_px for mark in marks]).ravel())[0].at.reshape(
        -1, 2
    )
    return ends.mean(axis=1), np.degrees(np.angle(ends[:, 1] - ends[:, 0]))


def _turns_at(marked_frames: Indices, frames: Indices, turned_deg: Floats) -> Floats:
    """Filled in where a mark falls on a frame without an angle, so that no half-turn goes uncounted."""
    known = np.isfinite(turned_deg)
    if not known.any():
        return np.zeros(len(marked_frames))
    return np.interp(marked_frames, frames[known], turned_deg[known])


def _unwrap_axis(axis_deg: Floats, measured_deg: Floats) -> Floats:
    """A line's turn is known only modulo 180°: each step takes the half-turns that the measurement saw."""
    steps, expected = np.diff(axis_deg), np.diff(measured_deg)
    return np.append(0, np.cumsum(steps - 180 * np.rint((steps - expected) / 180)))


def _comparison(
    name: str,
    time: Floats,
    at: Points,
    turned_deg: Floats,
    true_time: Floats,
    true_move: Floats,
    true_deg: Floats,
) -> GrainComparison:
    return GrainComparison.of(
        name=name,
        time=_thinned(time),
        translation=_thinned(np.abs(at - at[0])),
        rotation_deg=_thinned(turned_deg),
        true_time=true_time,
        true_translation=true_move,
        true_rotation_deg=true_deg,
    )
