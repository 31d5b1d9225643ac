"""Draws charts, fields and roses for print."""

from collections.abc import Iterator
from io import BytesIO
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.projections.polar import PolarAxes
from matplotlib.ticker import FuncFormatter, NullFormatter

from inference.engine.measure.bed.records import Bed
from inference.reports.charts import Chart
from inference.reports.documents import fonts
from inference.reports.subject import Provenance
from inference.reports.wording import figure

SIZE_IN = (3.5, 2.6)  # One column of a journal.
# Okabe and Ito's colours, which colour-blind readers can tell apart.
_COLOURS = ["#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999"]

fontManager.addfont(fonts.CJK)
matplotlib.rcParams.update(
    {
        "font.family": ["DejaVu Sans", fonts.CJK_FAMILY],
        "font.size": 7,
        "text.parse_math": False,  # A class may be called "$x$".
        "axes.titlesize": 8,
        "axes.titlelocation": "left",
        "axes.spines.top": False,
        "axes.spines.right": False,
        "axes.linewidth": 0.6,
        "axes.formatter.useoffset": False,
        "grid.color": "#e8e8e8",
        "grid.linewidth": 0.5,
        "legend.frameon": False,
        "legend.fontsize": 6,
        "figure.constrained_layout.use": True,
    }
)


def draw_chart(chart: Chart, source: Provenance) -> Figure:
    page = _page(source, chart.raw)
    axes = page.add_subplot(title=chart.title, xlabel=chart.x_label, axisbelow=True)
    axes.grid()
    handles = {}
    for at, line in enumerate(chart.lines):
        x, y, colour = np.array(line.x, float), np.array(line.y, float), _COLOURS[line.colour % len(_COLOURS)]
        style = {"line": "-", "dashed": "--", "points": "o"}[line.look]
        (drawn,) = axes.plot(x, y, style, color=colour, linewidth=1, markersize=3, markerfacecolor="white")
        if line.spread:
            spread = np.array(line.spread, float)
            axes.fill_between(x, y - spread, y + spread, color=colour, alpha=0.15, linewidth=0)
        if line.label:
            handles[at] = drawn
    if chart.log:
        axes.set(xscale="log", yscale="log")
        for axis in (axes.xaxis, axes.yaxis):
            axis.set_major_formatter(FuncFormatter(lambda value, _: figure(value)))
            axis.set_minor_formatter(NullFormatter())
    else:  # With zero in view, the noise on a steady value does not look like a change.
        axes.axhline(0, color="#888888", linewidth=0.5)
    if len(handles) > 1:
        labels = [_shortened(chart.lines[at].label, 30) for at in handles]
        columns = 3 if max(map(len, labels)) < 21 else 2
        place: dict[str, Any] = {
            "loc": "upper center",
            "bbox_to_anchor": (0.5, -0.22),
            "columnspacing": 1,
            "handlelength": 1.4,
        }
        axes.legend(handles.values(), labels, ncols=columns, **place)
    return page


def draw_maps(bed: Bed, source: Provenance) -> Iterator[tuple[str, Figure, str]]:
    """The name, figure and note of each picture that is not a line chart."""
    if bed.field.cells:
        x, y, vx, vy, omega = (
            np.array([getattr(cell, name) for cell in bed.field.cells], float)
            for name in ("x", "y", "vx", "vy", "omega_deg_s")
        )
        page, speed = _page(source, raw=False), np.hypot(vx, vy)
        axes = _cells(page, bed, speed, f"Mean velocity ({bed.unit}/s)", "viridis", 0, speed.max())
        longest = max(speed.max(), 1e-12) / (0.9 * bed.field.cell)
        axes.quiver(x, y, vx, vy, color="white", angles="xy", scale_units="xy", scale=longest, pivot="middle")
        yield (
            "velocity-field",
            page,
            "Averaged over the whole time, in each cell that a grain's centre visited.",
        )
        if np.isfinite(omega).any():
            page, most = _page(source, raw=False), np.nanmax(np.abs(omega))
            _cells(page, bed, omega, "Mean angular velocity (°/s)", "RdBu_r", -most, most)
            yield "rotation-field", page, "Red turns counter-clockwise, blue clockwise."
    if any(any(rose.counts) for rose in bed.roses):
        yield (
            "orientation",
            _roses(bed, source),
            "Long axes from the x axis, in grains per 10°. Round ones have none.",
        )


def rendered(page: Figure, format: str, dpi: int = 300) -> bytes:
    out = BytesIO()
    page.savefig(out, format=format, dpi=dpi)
    return out.getvalue()


def _page(source: Provenance, raw: bool) -> Figure:
    """Each figure says by itself whose it is, how it was filtered, and whether it is a draft."""
    page = Figure(SIZE_IN)
    page.set_layout_engine("constrained", rect=(0, 0.04, 1, 0.96))
    small: dict[str, Any] = {"y": 0.012, "fontsize": 5}
    name = _shortened(source.video_name, 14 if fonts.needs_cjk(source.video_name) else 24)
    page.text(0.015, s=f"{name} · {'Unfiltered' if raw else source.filter_caption}", color="#666666", **small)
    if source.draft:
        page.text(0.985, s="DRAFT", ha="right", fontweight="bold", color="#b3261e", **small)
    return page


def _cells(
    page: Figure, bed: Bed, values: np.ndarray, title: str, colours: str, low: float, high: float
) -> Axes:
    size, centres = bed.field.cell, np.array([[cell.x, cell.y] for cell in bed.field.cells], float)
    corner = centres.min(axis=0) - size / 2
    columns, rows = ((centres - corner) // size).astype(int).T
    grid = np.full((rows.max() + 1, columns.max() + 1), np.nan)
    grid[rows, columns] = values
    axes = page.add_subplot(title=title, xlabel=f"x ({bed.unit})", ylabel=f"y, up ({bed.unit})")
    extent = (corner[0], corner[0] + size * grid.shape[1], corner[1], corner[1] + size * grid.shape[0])
    image = axes.imshow(
        grid, colours, vmin=low, vmax=high, origin="lower", extent=extent, interpolation="none"
    )
    page.colorbar(image, shrink=0.8)
    return axes


def _roses(bed: Bed, source: Provenance) -> Figure:
    page = _page(source, raw=True)
    page.suptitle("Orientation of the long axes", x=0.04, ha="left", fontsize=8)
    most = max(max(rose.counts) for rose in bed.roses)
    for at, rose in enumerate(bed.roses, 1):
        axes = page.add_subplot(1, len(bed.roses), at, projection="polar", axisbelow=True)
        assert isinstance(axes, PolarAxes)
        axes.bar(
            np.radians(np.arange(5, 360, 10)),
            rose.counts * 2,
            np.radians(10),
            color=_COLOURS[0],
            ec="white",
            lw=0.3,
        )
        axes.set_thetagrids([0, 90, 180, 270])
        axes.set(xlabel=f"Frame {rose.frame:,}", ylim=(0, most))
        axes.set_rgrids([most // 2 or most, most])
        axes.tick_params(labelsize=5, pad=-2)
    return page


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else f"{text[: most - 9]}…{text[-8:]}"
