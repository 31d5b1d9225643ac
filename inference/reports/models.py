from pathlib import Path

from django.db import models

from annotation.models import Video
from granreview.models import Binnable, Job, Project, User
from granreview.models.numbering import Numbering, renumbered
from inference.runs.models import Run


class Report(Binnable):
    """One download. It names its runs only in `sources`, so that it outlives them."""

    class Format(models.TextChoices):
        PDF = "pdf", "the PDF"
        XLSX = "xlsx", "the workbook"
        CSV = "csv", "the CSV"
        PARQUET = "parquet", "the Parquet file"
        FIGURES = "figures", "the figures"
        OVERLAY = "overlay", "the overlay video"
        MONTAGE = "montage", "the montage"
        DEM = "dem", "the DEM files"

    project = models.ForeignKey(Project, models.CASCADE, related_name="reports")
    title = models.CharField(max_length=300)
    formats = models.JSONField()
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    # Written once, when the file is whole.
    file_name = models.CharField(max_length=300, blank=True)
    size_bytes = models.PositiveBigIntegerField(default=0)
    sha256 = models.CharField(max_length=64, blank=True)
    issued = models.BooleanField(default=False)  # It holds approved chains only; otherwise it is a draft.
    sources = models.JSONField(default=list)  # One `Provenance` for each run.

    bin_kind = "report"
    numbering = Numbering(
        keys=("report",), files="reports", fields={"sources": renumbered}, caches="runs/*/measured"
    )

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.file_name or self.title

    def own_folder(self) -> Path:
        return self.folder

    @property
    def folder(self) -> Path:
        return self.project.folder / "reports" / str(self.pk)

    @property
    def path(self) -> Path:
        return self.folder / f"report{Path(self.file_name).suffix}"


class TurntableTruth(models.Model):
    """Apart from the calibration, because changing it changes no measurement and no approval."""

    video = models.OneToOneField(Video, models.CASCADE, related_name="+")
    turntable = models.JSONField()


class Simulation(Binnable):
    """Uploaded DEM trajectories, to compare with a run."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="simulations")
    name = models.CharField(max_length=300)
    columns = models.JSONField()
    sample = models.JSONField()
    mapping = models.JSONField(null=True)

    bin_kind = "simulation"
    numbering = Numbering(keys=("simulation",), files="runs/*/simulations")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    def own_folder(self) -> Path:
        return self.folder

    @property
    def project(self) -> Project:
        return self.run.project

    @property
    def folder(self) -> Path:
        return self.run.folder / "simulations" / str(self.pk)

    @property
    def path(self) -> Path:
        return self.folder / "trajectories.csv"
