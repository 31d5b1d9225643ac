"""Line charts as data, drawn alike by the browser and by the documents."""

from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel

from inference.engine.measure.bed.records import Bed, Grouping, MeanCurve, Quantity
from inference.engine.measure.errors import GrainComparison
from inference.reports.wording import figure

Values = list[float | None]

_QUANTITIES: dict[Quantity, str] = {
    "translation": "Translation from the start ({u})",
    "rotation": "Rotation from the start, unsigned (°)",
    "speed": "Speed ({u}/s)",
    "angular_speed": "Angular speed (°/s)",
    "rise": "Rise from the start ({u})",
}


class Line(BaseModel):
    label: str
    x: Values
    y: Values
    spread: Values | None = None
    look: Literal["line", "dashed", "points"] = "line"
    colour: int = 0


class Chart(BaseModel):
    name: str
    title: str  # With its unit.
    x_label: str
    lines: list[Line]
    note: str = ""
    log: bool = False
    raw: bool = False  # Drawn from unfiltered values.
    grouping: Grouping | None = None


def mean_charts(bed: Bed) -> list[Chart]:
    grouped: dict[tuple[Grouping, Quantity], list[MeanCurve]] = {}
    for curve in bed.curves:
        grouped.setdefault((curve.grouping, curve.quantity), []).append(curve)
    averaged = f" Each point averages {bed.frames_per_point} frames." if bed.frames_per_point > 1 else ""
    return _with_data(
        Chart(
            name=f"{quantity}-{grouping}",
            title=_QUANTITIES[quantity].format(u=bed.unit),
            x_label=time_label(bed.timed),
            lines=[
                Line(
                    label=f"{each.group} ({each.grains:,})",
                    x=bed.time,
                    y=each.mean,
                    spread=each.sd,
                    colour=at,
                )
                for at, each in enumerate(curves)
            ],
            note=f"Mean ± one standard deviation.{averaged}",
            grouping=grouping,
        )
        for (grouping, quantity), curves in grouped.items()
        if len(bed.time) > 1 and (grouping == "all" or len(curves) > 1)
    )


def bed_charts(bed: Bed) -> list[Chart]:
    u, history, spectrum, sizes = bed.unit, bed.history, bed.spectrum, bed.sizes

    def lines(x: Values, **named: Values) -> list[Line]:
        return [
            Line(label=name.replace("_", " "), x=x, y=y, colour=at)
            for at, (name, y) in enumerate(named.items())
        ]

    when = time_label(bed.timed)
    return _with_data(
        [
            Chart(
                name="temperature",
                title=f"Granular temperature ({u}²/s²)",
                x_label=when,
                lines=lines(bed.time, Temperature=history.granular_temperature),
                note="Variance of one velocity component about the local linear flow. Position noise alone "
                f"gives at most about {figure(history.noise_temperature, '', 2)}.",
            ),
            Chart(
                name="msd",
                title=f"Mean squared displacement ({u}²)",
                x_label="Lag (s)",
                lines=lines(bed.displacement.lag_s, MSD=[value or None for value in bed.displacement.msd]),
                note="Over all chains and times, drift included. Slope 1 is diffusion, 2 steady flow.",
                log=True,
                raw=True,
            ),
            Chart(
                name="spectrum",
                title=f"Vibration amplitude ({u})",
                x_label="Frequency (Hz)",
                lines=lines(spectrum.hz, Along_x=spectrum.amplitude_x, Along_y=spectrum.amplitude_y),
                note="A sine gives a peak of its own amplitude. Above half the frame rate it aliases.",
                raw=True,
            ),
            Chart(
                name="settlement",
                title=f"Settlement ({u})",
                x_label=when,
                lines=lines(
                    bed.time, Surface=history.surface_settlement, Centre_of_area=history.centre_settlement
                ),
                note="Down the y axis, of the chains included. The surface is the highest grains' mean.",
                raw=True,
            ),
            Chart(
                name="area-fraction",
                title=f"Area fraction of the {history.area_fraction_of}",
                x_label=when,
                lines=lines(bed.time, Fraction=history.area_fraction),
                note="Whole outlines of the chains included: any left out lower it.",
                raw=True,
            ),
            Chart(
                name="sizes",
                title="Size distribution (% finer)",
                x_label=f"Equivalent diameter ({u})",
                lines=lines(
                    sizes.diameter, By_number=sizes.finer_by_number_pct, By_volume=sizes.finer_by_volume_pct
                ),
                note="From projected areas; by volume, each grain counts as a sphere.",
                raw=True,
            ),
        ]
    )


def truth_charts(name: str, grains: list[GrainComparison], unit: str, timed: bool) -> list[Chart]:
    def chart(quantity: str, title: str) -> Chart:
        lines = []
        for at, grain in enumerate(grains):
            measured, true = getattr(grain, quantity), getattr(grain, f"true_{quantity}")
            lines.append(Line(label=grain.name, x=grain.time, y=measured, colour=at))
            lines.append(Line(label="", x=grain.true_time, y=true, colour=at, look="points"))
        note = "Lines are measured, points are true; both start from zero at the first true point."
        return Chart(
            name=f"{name}-{quantity}",
            title=title,
            x_label=time_label(timed),
            lines=lines,
            note=note,
            raw=True,
        )

    return _with_data([chart("translation", f"Translation ({unit})"), chart("rotation_deg", "Rotation (°)")])


def side_by_side(experiment: Bed, simulation: Bed) -> list[Chart]:
    """The charts that both have, with the simulation dashed."""
    ours, theirs = (
        {chart.name: chart for chart in mean_charts(bed) + bed_charts(bed) if chart.grouping in (None, "all")}
        for bed in (experiment, simulation)
    )
    charts = []
    for name in (name for name in ours if name in theirs and name not in ("area-fraction", "sizes")):
        several = len(ours[name].lines) > 1
        lines = [
            line.model_copy(
                update={
                    "label": f"{side}, {line.label.lower()}" if several else side,
                    "look": "dashed" if at else "line",
                    "colour": line.colour + at * len(chart.lines),
                }
            )
            for at, (side, chart) in enumerate([("Experiment", ours[name]), ("DEM", theirs[name])])
            for line in chart.lines
        ]
        charts.append(ours[name].model_copy(update={"lines": lines, "name": f"dem-{name}"}))
    return charts


def time_label(timed: bool) -> str:
    return "Time (s)" if timed else "Frame"


def _with_data(charts: Iterable[Chart]) -> list[Chart]:
    return [chart for chart in charts if any(sum(y is not None for y in line.y) > 1 for line in chart.lines)]
