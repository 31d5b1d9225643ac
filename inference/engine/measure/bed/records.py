"""The bed's measures as plain data, for the results page and every document.

Lengths are in the calibration's unit and y is up, in pixels too. NaN becomes null in JSON.
"""

from typing import Annotated, Any, Literal, Self

import numpy as np
from pydantic import BaseModel, BeforeValidator


def _plain(values: Any) -> Any:
    """Arrays and numbers as JSON can hold them, to seven digits."""
    if isinstance(values, list | np.ndarray):
        return [_plain(value) for value in (values.tolist() if isinstance(values, np.ndarray) else values)]
    return float(f"{values:.7g}") if values is not None and np.isfinite(values) else None


Number = Annotated[float | None, BeforeValidator(_plain)]
Series = Annotated[list[float | None], BeforeValidator(_plain)]
Grouping = Literal["all", "class", "size", "layer"]
Quantity = Literal["translation", "rotation", "speed", "angular_speed", "rise"]


class Record(BaseModel):
    @classmethod
    def of(cls, **values: Any) -> Self:
        """Takes arrays where the fields hold lists."""
        return cls.model_validate(values)


class MeanCurve(Record):
    grouping: Grouping
    group: str
    grains: int
    quantity: Quantity
    mean: Series
    sd: Series


class FieldCell(Record):
    x: Number
    y: Number
    vx: Number
    vy: Number
    omega_deg_s: Number
    rows: int


class VelocityField(Record):
    cell: float
    cells: list[FieldCell]


class BedHistory(Record):
    granular_temperature: Series
    noise_temperature: Number  # What position noise alone would give.
    area_fraction: Series
    area_fraction_of: Literal["region", "picture"]
    surface_settlement: Series
    centre_settlement: Series


class Displacement(Record):
    lag_s: Series
    msd: Series


class Spectrum(Record):
    hz: Series
    amplitude_x: Series
    amplitude_y: Series
    peak_hz: Number
    peak_amplitude: Number


class Sizes(Record):
    diameter: Series  # At every percentile by number.
    finer_by_number_pct: Series
    finer_by_volume_pct: Series
    by_number: Series  # D10, D50, D90.
    by_volume: Series


class Rose(Record):
    frame: int
    counts: list[int]  # Long axes in steps of 10° from the x axis.


class Means(Record):
    speed: Number
    omega_deg_s: Number
    ax: Number
    ay: Number
    velocity_sd: Number
    acceleration_sd: Number
    omega_sd_deg_s: Number
    granular_temperature: Number


class Bed(Record):
    unit: Literal["mm", "px"]
    timed: bool  # Without a clock, `time` counts frames and every rate is missing.
    chains: int
    rows: int
    suspect_rows: int
    first_frame: int
    last_frame: int
    frames_per_point: int
    time: Series
    means: Means
    curves: list[MeanCurve]
    field: VelocityField
    history: BedHistory
    displacement: Displacement
    spectrum: Spectrum
    sizes: Sizes
    roses: list[Rose]
