"""The job that writes a report: one file, or a zip of several."""

import hashlib
from functools import cached_property
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from django.utils import timezone

from annotation.formats.documents import UniqueNames
from annotation.media.archives import safe_name
from granreview.errors import InputError
from granreview.events import record_event
from granreview.folders import make_empty
from granreview.jobs import JobContext
from inference.engine.measure.files import write_csv, write_parquet
from inference.reports.computing import checks_of, comparison_of, results_of, subject_for
from inference.reports.documents.dem import write_dem
from inference.reports.documents.overlay import Overlay
from inference.reports.documents.workbook import write_workbook
from inference.reports.models import Report
from inference.reports.results import DemComparison, RunResults
from inference.reports.validating import Check, truths_of
from inference.runs.models import Run

_ALREADY_SMALL = {".xlsx", ".parquet", ".png", ".mp4", ".pdf"}
_SLOW_TO_DEFLATE_BYTES = 100 * 2**20


class Part:
    """One run's files. Each format is the method of its name.

    Those that plot import their modules themselves, which takes longer than writing a small table.
    """

    def __init__(self, run: Run, context: JobContext, folder: Path, names: UniqueNames, byline: str) -> None:
        self.context, self.byline = context, byline
        self.subject = subject_for(run, context.params["chains"], context)
        self.source = self.subject.provenance
        self.prefix = "draft-" if self.source.draft else ""
        self.stem = folder / names.take(_file_stem(run.video.stem, self.source.draft))

    def path(self, ending: str) -> Path:
        return self.stem.with_name(self.stem.name + ending)

    def write(self, format: str) -> None:
        stage = f"Writing {Report.Format(format).label} of {self.subject.video.name}"[:200]
        self.subject.on_frames = lambda done, total: self.context.progress(stage, done, total)
        self.context.progress(stage)
        getattr(self, format)()

    @cached_property
    def results(self) -> RunResults:
        return results_of(self.subject).obtain(self.context.scratch)

    @cached_property
    def checks(self) -> list[Check]:
        known = truths_of(self.subject.video)
        return checks_of(self.subject).obtain(self.context.scratch).checks if known else []

    @cached_property
    def comparisons(self) -> list[DemComparison]:
        """Those that someone has looked at with these same chains, and so are known to be readable."""
        mapped = self.subject.run.simulations.exclude(mapping__isnull=True)
        return [found for each in mapped if (found := comparison_of(self.subject, each).stored())]

    def pdf(self) -> None:
        from inference.reports.documents.pdf import write_pdf

        overlay = Overlay(self.subject)
        picture = overlay.still(overlay.frames[len(overlay.frames) // 2])
        write_pdf(self.results, self.checks, self.comparisons, picture, self.byline, self.path(".pdf"))

    def xlsx(self) -> None:
        measurer = self.subject.measurer()
        write_workbook(measurer, measurer.schema, self.source, self.path(".xlsx"))

    def csv(self) -> None:
        measurer = self.subject.measurer()
        write_csv(measurer, measurer.schema, self.path(".csv"))

    def parquet(self) -> None:
        measurer = self.subject.measurer()
        write_parquet(measurer, measurer.schema, self.path(".parquet"), self.source.model_dump(mode="json"))

    def figures(self) -> None:
        from inference.reports.documents.figures import draw_chart, draw_maps, rendered

        charts = self.results.charts + [chart for check in self.checks for chart in check.charts]
        charts += [chart for comparison in self.comparisons for chart in comparison.charts]
        drawn = [(name, figure) for name, figure, _ in draw_maps(self.results.bed, self.source)]
        folder, names = self.path(" figures"), UniqueNames()
        folder.mkdir()
        for done, (name, figure) in enumerate(
            [*((c.name, draw_chart(c, self.source)) for c in charts), *drawn]
        ):
            self.subject.on_frames(done, len(charts) + len(drawn))
            name = names.take(self.prefix + name)
            for format in ("svg", "png"):
                (folder / f"{name}.{format}").write_bytes(rendered(figure, format))
        (folder / f"{self.prefix}values.json").write_text(self.results.model_dump_json(), "utf-8")

    def overlay(self) -> None:
        Overlay(self.subject).write_video(self.path(" overlay.mp4"), self.subject.on_frames)

    def montage(self) -> None:
        Overlay(self.subject).write_montage(self.path(" montage.png"))

    def dem(self) -> None:
        if self.source.length_unit != "mm":
            raise InputError(f"DEM files are in metres, and {self.source.video_name} has no scale.")
        write_dem(self.subject, self.path(" dem"), self.prefix)


def report_job(context: JobContext) -> None:
    report, folder, names = (
        Report.objects.get(pk=context.params["report"]),
        context.scratch / "files",
        UniqueNames(),
    )
    author = f"{report.created_by.display_name} · " if report.created_by else ""
    byline = f"{author}{timezone.now():%Y-%m-%d %H:%M} UTC · no. {report.pk}"
    folder.mkdir()
    sources, batch = [], []
    for run_id in context.params["runs"]:
        run = Run.objects.filter(pk=run_id).first()
        if run is None:
            raise InputError(f"Run {run_id} was deleted before its report was written.")
        part = Part(run, context, folder, names, byline)
        for format in report.formats:
            part.write(format)
        sources.append(part.source)
        batch += [(part.results, part.checks)] if Report.Format.PDF in report.formats else []
    draft = any(source.draft for source in sources)
    if len(batch) > 1:
        from inference.reports.documents.pdf import write_overview

        write_overview(
            report.title, batch, byline, folder / f"{names.take(_file_stem('Overview', draft))}.pdf"
        )
    file, *others = folder.iterdir()
    if others or file.is_dir():
        about = "[" + ",\n".join(source.model_dump_json(indent=2) for source in sources) + "]"
        (folder / f"{_file_stem('Sources', draft)}.json").write_text(about, "utf-8")
        file = _zip(folder, context.scratch / f"{_file_stem(report.title, draft)}.zip", context)
    with file.open("rb") as content:
        report.sha256 = hashlib.file_digest(content, "sha256").hexdigest()
    report.file_name, report.size_bytes, report.issued = file.name, file.stat().st_size, not draft
    report.sources = [source.model_dump(mode="json") for source in sources]
    with context.finishing() as result:
        report.save(force_update=True)
        make_empty(report.folder)
        file.rename(report.path)
        kind = "report.issued" if report.issued else "report.changed"
        record_event(kind, report.project, report.created_by, report=report.pk, name=report.file_name)
        result["report"] = report.pk


def _file_stem(name: str, draft: bool) -> str:
    return safe_name(name) + (" draft" if draft else "")


def _zip(folder: Path, out: Path, context: JobContext) -> Path:
    paths = sorted(path for path in folder.rglob("*") if path.is_file())
    with ZipFile(out, "w", compresslevel=1) as archive:
        for done, path in enumerate(paths):
            context.progress("Packing", done, len(paths))
            stored = path.suffix in _ALREADY_SMALL or path.stat().st_size > _SLOW_TO_DEFLATE_BYTES
            archive.write(path, path.relative_to(folder), ZIP_STORED if stored else ZIP_DEFLATED)
            path.unlink()
    return out
