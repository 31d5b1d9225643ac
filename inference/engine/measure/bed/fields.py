"""Measures that depend on where grains are: the mean flow, granular temperature, packing and settlement."""

from functools import partial

import numpy as np

from inference.engine.measure.bed.records import BedHistory, FieldCell, VelocityField
from inference.engine.measure.bed.sums import Floats, Indices, Moments, Rows, ratio
from inference.engine.measure.geometry import Points, enclosed_area, upright
from inference.engine.measure.placing import Placer
from inference.engine.measure.survey import Survey

_FEWEST_FOR_TEMPERATURE = 5


class Grid:
    """Cells about `wanted` wide that tile the box which the grains' centres stay in."""

    def __init__(self, survey: Survey, wanted: float, most_across: int) -> None:
        extent = survey.high - survey.low
        self.cell = max(wanted, extent.real / most_across, extent.imag / most_across, 1e-12)
        self.columns, self.rows = (
            max(int(np.ceil(side / self.cell)), 1) for side in (extent.real, extent.imag)
        )
        self.corner = survey.low + (extent - complex(self.columns, self.rows) * self.cell) / 2
        self.size = self.columns * self.rows

    def cell_of(self, at: Points) -> Indices:
        offset = (at - self.corner) * (1 / self.cell)
        column = np.clip(offset.real.astype(np.int64), 0, self.columns - 1)
        return np.clip(offset.imag.astype(np.int64), 0, self.rows - 1) * self.columns + column

    def centre_of(self, cell: int) -> complex:
        return self.corner + complex(cell % self.columns + 0.5, cell // self.columns + 0.5) * self.cell


class Flow:
    def __init__(self, survey: Survey, median_diameter: float) -> None:
        self.grid = Grid(survey, 1.5 * median_diameter, 36)
        self.vx, self.vy, self.omega = (Moments(self.grid.size) for _ in range(3))

    def add(self, rows: Rows, velocity: Points) -> None:
        cell = self.grid.cell_of(rows.at)
        self.vx.add(cell, velocity.real)
        self.vy.add(cell, velocity.imag)
        self.omega.add(cell, rows["omega_deg_s"])

    def result(self) -> VelocityField:
        vx, vy, omega, counts = self.vx.mean, self.vy.mean, self.omega.mean, self.vx.count
        centres = {at: self.grid.centre_of(at) for at in np.flatnonzero(counts).tolist()}
        cells = [
            FieldCell(
                x=centre.real, y=centre.imag, vx=vx[at], vy=vy[at], omega_deg_s=omega[at], rows=counts[at]
            )
            for at, centre in centres.items()
        ]
        return VelocityField(cell=self.grid.cell, cells=cells)


class History:
    def __init__(self, survey: Survey, median_diameter: float, points: int, placer: Placer) -> None:
        self.neighbourhoods = Grid(survey, 4 * median_diameter, 200)
        # The surface is the highest grains, as many as fit across the bed.
        self.grains_across = max(round((survey.high - survey.low).real / (median_diameter or np.inf)), 1)
        self.fluctuation, self.freedom = np.zeros((2, points))
        self.covered, self.surface, self.centre = (Moments(points) for _ in range(3))
        self.in_region = placer.calibration.region_px is not None
        self.room = _room(placer)

    def add(self, rows: Rows, velocity: Points, point: Indices) -> None:
        _, first_rows, slot = np.unique(rows.frames, return_index=True, return_inverse=True)
        self._add_temperature(rows, velocity, point, slot)
        area, point = rows["area_{u}2"], point[first_rows]
        covered = _totals(slot, area)
        self.covered.add(point, covered)
        self.centre.add(point, ratio(_totals(slot, area * rows.at.imag), covered))
        tops = rows.at.imag + rows["diameter_{u}"] / 2
        highest_first = np.argsort(slot * (np.ptp(tops) + 1) - tops)
        surface = highest_first[np.arange(len(tops)) - first_rows[slot] < self.grains_across]
        self.surface.add(point[slot[surface]], tops[surface])

    def result(self, noise_temperature: float) -> BedHistory:
        return BedHistory.of(
            granular_temperature=ratio(self.fluctuation, 2 * self.freedom),
            noise_temperature=noise_temperature,
            area_fraction=self.covered.mean / self.room,
            area_fraction_of="region" if self.in_region else "picture",
            surface_settlement=_drop(self.surface.mean),
            centre_settlement=_drop(self.centre.mean),
        )

    @property
    def mean_temperature(self) -> float:
        return float(ratio(self.fluctuation.sum(), 2 * self.freedom.sum()))

    def _add_temperature(self, rows: Rows, velocity: Points, point: Indices, slot: Indices) -> None:
        """Velocities about each neighbourhood's linear flow, so that shear and turning count as none."""
        known = np.isfinite(velocity)
        keys = slot * self.neighbourhoods.size + self.neighbourhoods.cell_of(rows.at)
        _, member, group, count = np.unique(
            keys[known], return_index=True, return_inverse=True, return_counts=True
        )

        total = partial(_totals, group)

        x, y, *components = (
            part[known] - (total(part[known]) / count)[group]
            for part in (rows.at.real, rows.at.imag, velocity.real, velocity.imag)
        )
        xx, xy, yy = total(x * x), total(x * y), total(y * y)
        spread = xx * yy - xy * xy
        usable = (count >= _FEWEST_FOR_TEMPERATURE) & (spread > 1e-6 * (xx + yy) ** 2)
        left = np.zeros(len(count))
        for v in components:
            xv, yv = total(x * v), total(y * v)
            left += total(v * v) - ratio(yy * xv * xv - 2 * xy * xv * yv + xx * yv * yv, spread)
        bins = point[known][member][usable]
        self.fluctuation += np.bincount(bins, np.maximum(left[usable], 0), len(self.freedom))
        self.freedom += np.bincount(bins, count[usable] - 3, len(self.freedom))


def _room(placer: Placer) -> float:
    """The area of the region, or else of the picture, in the plane."""
    width, height = placer.calibration.picture_px or (np.nan, np.nan)
    corners = upright(placer.calibration.region_px or [(0, 0), (width, 0), (width, height), (0, height)])
    border = np.linspace(corners, np.roll(corners, -1), 20, endpoint=False, axis=1).ravel()
    return float(enclosed_area(placer.geometry.at_grain_height(border.astype(complex))))


def _totals(bins: Indices, values: Floats) -> Floats:
    return np.asarray(np.bincount(bins, values), np.float64)


def _drop(heights: Floats) -> Floats:
    return np.asarray(heights[np.argmax(np.isfinite(heights))] - heights)
