"""Turns a stream of poses into the measurement table. docs/columns.md defines every column."""

from collections.abc import Collection, Iterable, Iterator
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.chunks import only_tracks, with_context
from inference.engine.measure.clock import fit_clock
from inference.engine.measure.columns import measurement_schema
from inference.engine.measure.filters import Filter, design_filter, drive_warnings, filter_poses
from inference.engine.measure.geometry import Patch, Points
from inference.engine.measure.history import Travel, Turning
from inference.engine.measure.placing import Placer
from inference.engine.measure.settings import MeasureSettings
from inference.engine.measure.shapes import Shapes
from inference.engine.results import POSES

ROUNDEST_WITH_AXIS = 1.05  # Major over minor axis.

Columns = dict[str, Any]


def measure_blocks(
    blocks: Iterable[pa.Table], grains: pa.Table, settings: MeasureSettings
) -> Iterator[pa.Table]:
    """Measurements in frame order, whole frames at a time. What is unknown is NaN."""
    return iter(Measurer(blocks, grains, settings))


class Measurer:
    """Iterates once over the measurements. Its clock and filter are known from the start."""

    def __init__(
        self,
        blocks: Iterable[pa.Table],
        grains: pa.Table,
        settings: MeasureSettings,
        only: Collection[int] | None = None,
    ) -> None:
        """`only` picks tracks. The clock is still fitted to all, so the choice cannot change it."""
        self.calibration = settings.effective
        self.unit = self.calibration.unit
        self.schema = measurement_schema(self.unit)
        self.placer = Placer(settings)
        self.shapes = Shapes(grains)
        self.clock, self._blocks = fit_clock(iter(blocks), self.calibration.capture_fps)
        if only is not None:
            self._blocks = iter(only_tracks(self._blocks, only))
        self.filter: Filter | None = design_filter(self.calibration, self.clock.mean_fps, settings.widening)
        self._travel = Travel(len(grains))
        self._turning = Turning(len(grains))
        self._axis_turning = Turning(len(grains), period=180)

    def __iter__(self) -> Iterator[pa.Table]:
        context_frames = self.filter.window_frames - 1 if self.filter else 0
        for poses, new in with_context(self.placer.select(self._blocks), context_frames):
            with np.errstate(invalid="ignore"):
                columns = self._measure(poses, new)
            yield pa.table(
                [_cast(columns[field.name], field.type) for field in self.schema], schema=self.schema
            )

    @property
    def warnings(self) -> list[str]:
        found = drive_warnings(self.calibration, self.clock.capture_fps, self.filter)
        if self.placer.rig and self.placer.rig.lost_frames:
            found.append(
                f"The reference frame was lost in {self.placer.rig.lost_frames} frames, "
                "which have no positions or rotations relative to it."
            )
        return found

    def _measure(self, poses: pa.Table, new: slice) -> Columns:
        placed = self.placer.place(poses)
        kept = {name: poses[name].to_numpy()[new] for name in POSES.names}
        index, frames = self.shapes.index(kept["track_id"]), kept["frame"].astype(np.int64)
        patch = Patch(placed.patch.at[new], placed.patch.turn[new], placed.patch.skew[new])
        turn_deg = np.where(placed.turn_measured, np.degrees(placed.turn_rad), np.nan)
        step, path = self._travel.advance(index, frames, patch.at)
        # From the first measured angle: one that was left empty may be anything.
        turn_step, rotation = self._turning.advance(index, frames, turn_deg[new])
        start, u = self._travel.start[index], self.unit
        moved, area_scale = patch.at - start, patch.area_scale
        (x, y), (position_gain, acceleration_gain), edge = self._filter(poses, new, placed.patch.at)
        (turn,), (turn_gain, _), turn_edge = self._filter(poses, new, turn_deg)
        smooth, velocity, acceleration = x + 1j * y
        position_sd = kept["position_sd_px"] * np.sqrt(area_scale)
        shapes, entry, screen_rad = self.shapes, index, placed.screen_rad[new]
        if "outline_px" in poses.column_names:
            shapes, entry, screen_rad = shapes.of_rows(poses[new]), np.arange(len(index)), 0 * screen_rad
        area, estimates = (
            shapes.area[entry] * area_scale,
            self._papers_estimators(shapes, entry, patch, screen_rad),
        )
        axis_deg = np.where(np.isnan(rotation), np.nan, estimates["axis_angle_deg"])
        return {
            **self._pair("x_{u}", "y_{u}", patch.at),
            **kept,  # After the pair, because x_px and y_px always stay the picture's own.
            "time_s": self.clock.times_s(frames, kept["time_s"]) - self.calibration.time_zero_s,
            "label": self.shapes.labels.take(index),
            "rotation_deg": rotation,
            "omega_deg_s": turn[1],
            "suspect": kept["doubt"] != 0,
            **self._pair("dx_{u}", "dy_{u}", moved),
            **self._pair("vx_{u}_s", "vy_{u}_s", velocity),
            **self._pair("ax_{u}_s2", "ay_{u}_s2", acceleration),
            f"speed_{u}_s": np.abs(velocity),
            f"step_{u}": step,
            f"translation_{u}": np.abs(moved),
            f"path_{u}": path,
            "rotation_step_deg": turn_step,
            **self._pair("x_smooth_{u}", "y_smooth_{u}", smooth),
            f"translation_smooth_{u}": np.abs(smooth - start),
            "rotation_smooth_deg": turn[0] - self._turning.start[index],
            f"velocity_sd_{u}_s": position_gain * position_sd,
            f"acceleration_sd_{u}_s2": acceleration_gain * position_sd,
            "omega_sd_deg_s": turn_gain * kept["rotation_sd_deg"],
            "filter": _repeated(self.filter.name if self.filter else "none", len(index)),
            "filter_window_s": np.full(len(index), self.filter.window_s if self.filter else np.nan),
            "filter_edge": edge | turn_edge,
            f"area_{u}2": area,
            f"diameter_{u}": np.sqrt(area * (4 / np.pi)),
            **estimates,
            "axis_rotation_deg": self._axis_turning.advance(index, frames, axis_deg)[1],
            # Only a run that has been edited says where its rows came from.
            "origin": poses["origin"][new].combine_chunks()
            if "origin" in poses.column_names
            else _repeated("tracked", len(index)),
            "particle": kept["track_id"],
            **self._pair("x", "y", patch.at),
        }

    def _papers_estimators(
        self, shapes: Shapes, index: NDArray[np.int64], patch: Patch, screen_rad: NDArray[np.float64]
    ) -> Columns:
        spin = np.cos(screen_rad) + 1j * np.sin(screen_rad)
        forward, backward = shapes.forward[index] * spin, shapes.backward[index] * spin
        forward, backward = (
            patch.turn * forward + patch.skew * backward.conj(),
            patch.turn * backward + patch.skew * forward.conj(),
        )
        mean_radius, stretch = np.abs(forward), np.abs(backward)
        major, minor = 2 * (mean_radius + stretch), 2 * (mean_radius - stretch)
        axis_deg = np.degrees(np.angle(forward * backward)) / 2
        axis_deg = np.where(
            major > ROUNDEST_WITH_AXIS * minor, np.abs(axis_deg + 180 * (axis_deg < -1e-4)), np.nan
        )
        ellipse, bisect = shapes.centre[index] * spin, shapes.bisecting_centre(index, screen_rad)
        return {
            f"major_{self.unit}": major,
            f"minor_{self.unit}": minor,
            "axis_angle_deg": axis_deg,
            **self._pair("ellipse_x_{u}", "ellipse_y_{u}", patch.at + patch.carry(ellipse)),
            **self._pair("bisect_x_{u}", "bisect_y_{u}", patch.at + patch.carry(bisect)),
        }

    def _pair(self, x_name: str, y_name: str, points: Points) -> Columns:
        """Millimetres have y up. Pixels keep the picture's y down, to agree with y_px."""
        y = points.imag if self.unit == "mm" else -points.imag
        return {x_name.format(u=self.unit): points.real, y_name.format(u=self.unit): y}

    def _filter(
        self, poses: pa.Table, new: slice, values: NDArray[np.inexact]
    ) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.bool_]]:
        series = np.array([values.real, values.imag] if np.iscomplexobj(values) else [values])
        count = new.stop - new.start
        if self.filter is None:
            return (
                np.full((len(series), 3, count), np.nan),
                np.full((2, count), np.nan),
                np.zeros(count, bool),
            )
        return filter_poses(poses, new, series, self.clock, self.filter.window_frames // 2, self.filter.order)


def _repeated(word: str, count: int) -> pa.Array:
    return pa.DictionaryArray.from_arrays(np.zeros(count, np.int32), [word])


def _cast(values: Any, kind: pa.DataType) -> Any:
    return values.cast(kind) if isinstance(values, pa.Array) else values.astype(kind.to_pandas_dtype())
