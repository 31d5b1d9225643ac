"""The report to hand on: for one video, and the overview of a batch."""

from io import BytesIO
from pathlib import Path

from fpdf import Align
from PIL import Image

from granreview import __version__
from inference.reports.charts import Chart
from inference.reports.documents.figures import draw_chart, draw_maps
from inference.reports.documents.paper import Paper
from inference.reports.results import DemComparison, RunResults
from inference.reports.validating import Check, pooled_errors
from inference.reports.wording import TextTable, figure

_FIGURE_ROW_MM = 75
_SHOWN_BY_GROUP = ("translation", "rotation")
_METHODS = {
    "rigid": """A network outlined the grains. Each grain's position and angle were then registered in every
        frame against a template of its own texture and outline, so errors do not add up over time.""",
    "maskrcnn-deepsort": """Mask R-CNN outlined the grains in every frame, Deep SORT linked them, and rotation
        is that of each outline's major axis.""",
    "masktrack": """A video instance segmentation network outlined and linked the grains, and rotation is that
        of each outline's major axis.""",
}
_CONVENTIONS = """
    A chain is one grain followed through time. Motion is measured in the plane of the picture, with y up and
    angles counter-clockwise; turning out of that plane is not measured. Translation and rotation count from
    each chain's first frame. Velocity and acceleration are derivatives of a Savitzky–Golay fit to the frames'
    own timestamps, which never reaches across a gap. The uncertainties are one standard deviation of
    velocity, acceleration and angular velocity, and leave out any error of the calibration.
"""


def write_pdf(
    results: RunResults,
    checks: list[Check],
    comparisons: list[DemComparison],
    picture: Image.Image,
    byline: str,
    out: Path,
) -> None:
    source = results.provenance
    labels = [line.label for chart in results.charts for line in chart.lines]
    text = "".join([byline, source.model_dump_json(), *labels, *(each.name for each in comparisons)])
    paper = _begin(source.video_name, byline, source.draft, text)

    def charts(chosen: list[Chart]) -> None:
        paper.figures([(draw_chart(chart, source), chart.note) for chart in chosen])

    if source.draft:
        paper.warning(
            "Draft: this report holds chains that no reviewer has approved. Do not publish its numbers."
        )
    for warning in source.warnings:
        paper.warning(warning)
    _picture(paper, picture)
    paper.heading("Results")
    paper.facts(results.headline)
    paper.heading("Clock, calibration and filter", 45)
    paper.facts(source.setup)
    paper.heading("Review and origin", 55)
    paper.facts(source.origin)
    paper.heading("Method")
    paper.paragraph(" ".join((_METHODS.get(source.origin["Method"], "") + _CONVENTIONS).split()))
    maps = [(drawn, note) for _, drawn, note in draw_maps(results.bed, source)]
    overall = [chart for chart in results.charts if chart.grouping == "all" and chart.name != "rise-all"]
    grouped = [
        c for c in results.charts if c.grouping not in (None, "all") and c.name.startswith(_SHOWN_BY_GROUP)
    ]
    grouped += [chart for chart in results.charts if chart.name in ("rise-layer", "speed-layer")]
    for title, chosen in (("Motion of all grains", overall), ("By class, size and starting layer", grouped)):
        if chosen:
            paper.heading(title, _FIGURE_ROW_MM)
            charts(chosen)
    paper.heading("The bed", _FIGURE_ROW_MM)
    of_bed = [(draw_chart(chart, source), chart.note) for chart in results.charts if chart.grouping is None]
    paper.figures([*maps[:2], *of_bed, *maps[2:]])
    for check in checks:
        paper.heading(f"Validation: {check.truth.lower()}", _FIGURE_ROW_MM)
        paper.paragraph(" ".join(check.notes))
        paper.grid(check.table)
        charts(check.charts)
    for comparison in comparisons:
        paper.heading(f"Comparison with {comparison.name}", _FIGURE_ROW_MM)
        for warning in comparison.warnings:
            paper.warning(warning)
        paper.grid(comparison.table, (1, 1, 1))
        charts(comparison.charts)
    paper.output(out)


def write_overview(title: str, batch: list[tuple[RunResults, list[Check]]], byline: str, out: Path) -> None:
    sources = [results.provenance for results, _ in batch]
    text = title + byline + "".join(source.model_dump_json() for source in sources)
    paper = _begin(title, byline, any(source.draft for source in sources), text)
    paper.heading("The videos side by side")
    rows = [
        [
            results.provenance.video_name + (" (draft)" if results.provenance.draft else ""),
            ", ".join(results.provenance.tags),
            f"{results.bed.chains:,}",
            figure(results.bed.sizes.by_number[1], results.bed.unit, 3),
            figure(results.bed.means.speed, f"{results.bed.unit}/s", 3),
            figure(results.bed.means.granular_temperature, f"{results.bed.unit}²/s²", 3),
            results.provenance.filter_caption.replace(" filter, window", "").split(",")[0],
        ]
        for results, _ in batch
    ]
    headings = ["Video", "Tags", "Chains", "D50", "Mean speed", "Temperature", "Filter"]
    paper.grid(TextTable(headings=headings, rows=rows), (2.2, 1.5, 0.9, 1.1, 1.5, 1.7, 1.9))
    for pooled in pooled_errors([(results.provenance.tags, checks) for results, checks in batch]):
        paper.heading(f"{pooled.truth}: {f'videos tagged {pooled.tag}' if pooled.tag else 'all videos'}", 60)
        paper.grid(pooled.table)
    paper.output(out)


def _begin(title: str, byline: str, draft: bool, all_text: str) -> Paper:
    paper = Paper(title, f"GranReview {__version__}", draft, all_text)
    paper.set_title(f"{title} (draft)" if draft else title)
    paper.set_creator(f"GranReview {__version__}")
    paper.set_lang("en")
    paper.headline(title, f"Grain motion report · {byline}")
    return paper


def _picture(paper: Paper, picture: Image.Image) -> None:
    jpeg = BytesIO()
    picture.save(jpeg, "JPEG", quality=90)
    paper.ln(1)
    paper.image(
        jpeg, Align.C, w=min(paper.epw, 88 * picture.width / picture.height), alt_text="The chains, outlined"
    )
    paper.ln(1.5)
