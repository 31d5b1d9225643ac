"""The papers' error measures, kept as sums so that videos can be pooled."""

from collections.abc import Sequence

import numpy as np
from pydantic import BaseModel

from inference.engine.measure.bed.records import Number, Record, Series
from inference.engine.measure.bed.sums import Floats

_ZERO = 1e-6  # A true value below this differs from zero only by rounding.


class ErrorSums(BaseModel):
    compared: int = 0
    zero_truth: int = 0  # Compared, but left out of the relative error.
    missing: int = 0  # A truth without a measurement.
    relative: float = 0
    absolute: float = 0
    absolute_squared: float = 0

    @classmethod
    def of(cls, measured: Floats, truth: Floats) -> ErrorSums:
        errors = np.abs(measured - truth)
        known = np.isfinite(errors)
        errors, size = errors[known], np.abs(truth[known])
        return cls(
            compared=len(errors),
            zero_truth=int(np.sum(size < _ZERO)),
            missing=int(np.sum(~known)),
            relative=float(np.sum(errors[size >= _ZERO] / size[size >= _ZERO])),
            absolute=float(errors.sum()),
            absolute_squared=float(errors @ errors),
        )

    def __add__(self, other: ErrorSums) -> ErrorSums:
        return ErrorSums(**{name: value + getattr(other, name) for name, value in self})

    @property
    def relative_pct(self) -> float | None:
        counted = self.compared - self.zero_truth
        return 100 * self.relative / counted if counted else None


class ErrorFigures(BaseModel):
    delta_pct: Number  # δ: each video's mean relative error, averaged over the videos.
    e_pct: Number  # E: the mean relative error over all measurements.
    mean_absolute: Number
    sigma: Number  # σ: the standard deviation of the absolute error.
    compared: int
    zero_truth: int
    missing: int


def pool(videos: Sequence[ErrorSums]) -> ErrorFigures:
    total = sum(videos, ErrorSums())
    each = [video.relative_pct for video in videos if video.relative_pct is not None]
    count = total.compared or np.nan
    return ErrorFigures(
        delta_pct=sum(each) / len(each) if each else None,
        e_pct=total.relative_pct,
        mean_absolute=total.absolute / count,
        sigma=np.sqrt(np.maximum(total.absolute_squared / count - (total.absolute / count) ** 2, 0)),
        compared=total.compared,
        zero_truth=total.zero_truth,
        missing=total.missing,
    )


class GrainComparison(Record):
    """One grain's raw curves and the true points on them, both zero at the first true point."""

    name: str
    time: Series
    translation: Series
    rotation_deg: Series
    true_time: Series
    true_translation: Series
    true_rotation_deg: Series


class Validation(BaseModel):
    grains: int
    unmatched_grains: int = 0  # Marked, with no chain under the first mark.
    translation: ErrorSums
    rotation: ErrorSums
    curves: list[GrainComparison]
    spin_deg_s: Number = None  # A turntable's speed from the grains' own rotation.
    orbit_deg_s: Number = None  # And from their paths round its centre.
