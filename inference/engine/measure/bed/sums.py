"""Running means by bin, and the measurement table as the bed's measures read it."""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.geometry import Points

Floats = NDArray[np.float64]
Indices = NDArray[np.int64]


class Moments:
    """Mean and standard deviation in each of some bins, leaving out NaN."""

    def __init__(self, bins: int) -> None:
        self.count, self.total, self.squares = np.zeros((3, bins))

    def add(self, bins: Indices, values: NDArray[np.floating]) -> None:
        known = np.isfinite(values)
        bins, values, size = bins[known], values[known].astype(np.float64), len(self.count)
        self.count += np.bincount(bins, minlength=size)
        self.total += np.bincount(bins, values, size)
        self.squares += np.bincount(bins, values * values, size)

    @property
    def mean(self) -> Floats:
        return ratio(self.total, self.count)

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.maximum(ratio(self.squares, self.count) - self.mean**2, 0))


def ratio(above: Floats | float, below: Floats | float) -> Floats:
    """NaN where there is nothing to divide by."""
    return above / np.where(below > 0, below, np.nan)


class Rows:
    """A block's rows that have a position. Names take `{u}` for the unit, and points have y up."""

    def __init__(self, table: pa.Table, unit: str, track_ids: NDArray[np.int32]) -> None:
        placed = np.isfinite(table["x"].to_numpy())
        self.table, self.unit = table if placed.all() else table.filter(placed), unit
        self.frames: Indices = self.table["frame"].to_numpy().astype(np.int64)
        self.track: Indices = np.searchsorted(track_ids, self.table["track_id"].to_numpy())
        self.at = self.points("x", "y")

    def __getitem__(self, name: str) -> Floats:
        return np.asarray(self.table[name.format(u=self.unit)].to_numpy(), np.float64)

    def points(self, x_name: str, y_name: str) -> Points:
        return np.asarray(self[x_name] + (1j if self.unit == "mm" else -1j) * self[y_name])
