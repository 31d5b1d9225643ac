"""Mean curves with their spread: for all grains, and by class, size and layer."""

from typing import get_args

import numpy as np

from inference.engine.measure.bed.records import Grouping, MeanCurve, Quantity
from inference.engine.measure.bed.sums import Floats, Indices, Moments, Rows
from inference.engine.measure.survey import Survey

_MOST_CLASSES = 8


class Curves:
    def __init__(self, survey: Survey, points: int, unit: str) -> None:
        self.points = points
        self.groups: dict[Grouping, tuple[Indices, list[str]]] = {
            "all": (np.zeros(len(survey.rows), np.int64), ["All grains"]),
            "class": _classes(survey),
            "size": _sizes(survey, unit),
            "layer": (_thirds(survey.start.imag, survey)[0], ["Bottom third", "Middle third", "Top third"]),
        }
        self.sums = {
            (grouping, quantity): Moments(len(names) * points)
            for grouping, (_, names) in self.groups.items()
            for quantity in get_args(Quantity)
        }

    def add(self, rows: Rows, point: Indices, timed: bool) -> None:
        rise = rows.points("dx_{u}", "dy_{u}").imag
        if timed:
            rise = rise + (rows.points("x_smooth_{u}", "y_smooth_{u}") - rows.at).imag
        values = {
            "translation": rows["translation_smooth_{u}" if timed else "translation_{u}"],
            "rotation": np.abs(rows["rotation_smooth_deg" if timed else "rotation_deg"]),
            "speed": rows["speed_{u}_s"],
            "angular_speed": np.abs(rows["omega_deg_s"]),
            "rise": rise,
        }
        for grouping, (group, _) in self.groups.items():
            bins = group[rows.track] * self.points + point
            for quantity, value in values.items():
                self.sums[grouping, quantity].add(bins, value)

    def result(self) -> list[MeanCurve]:
        curves = []
        for (grouping, quantity), sums in self.sums.items():
            group, names = self.groups[grouping]
            means, sds = sums.mean.reshape(len(names), -1), sums.sd.reshape(len(names), -1)
            for at, grains in zip(*np.unique(group, return_counts=True), strict=True):
                curves.append(
                    MeanCurve(
                        grouping=grouping,
                        group=names[at],
                        grains=grains,
                        quantity=quantity,
                        mean=means[at],
                        sd=sds[at],
                    )
                )
        return curves


def _classes(survey: Survey) -> tuple[Indices, list[str]]:
    names, group, counts = np.unique(survey.labels, return_inverse=True, return_counts=True)
    if len(names) <= _MOST_CLASSES:
        return group, names.tolist()
    commonest = np.argsort(-counts, kind="stable")
    rank = np.minimum(np.argsort(commonest), _MOST_CLASSES - 1)
    return rank[group], [*names[commonest[: _MOST_CLASSES - 1]].tolist(), "Other classes"]


def _sizes(survey: Survey, unit: str) -> tuple[Indices, list[str]]:
    group, (small, large) = _thirds(survey.diameter, survey)
    return group, [
        f"Up to {small:.3g} {unit}",
        f"{small:.3g} to {large:.3g} {unit}",
        f"Over {large:.3g} {unit}",
    ]


def _thirds(values: Floats, survey: Survey) -> tuple[Indices, Floats]:
    """Chains count by their length, so that a grain tracked in many pieces counts once."""
    bounds = np.quantile(values, [1 / 3, 2 / 3], weights=survey.rows, method="inverted_cdf")
    return np.searchsorted(bounds, values), bounds
