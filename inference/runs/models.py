from pathlib import Path

from django.db import models

from annotation.models import Dataset, Video
from granreview.jobs.scratch import kept_of
from granreview.models import Binnable, Job, Project, User
from granreview.models.numbering import Numbering
lazy from inference.engine.results import Result


class TrainedModel(Binnable):
    """A segmenter. The row exists from when its training is queued; the file, once it is `ready`."""

    class Origin(models.TextChoices):
        TRAINED = "trained"
        UPLOADED = "uploaded"
        AUTOMATIC = "automatic"  # By an analysis that was given no model.

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    name = models.CharField(max_length=200)
    origin = models.CharField(max_length=10, choices=Origin)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    start_from = models.ForeignKey("self", models.SET_NULL, null=True, related_name="fine_tuned")
    dataset = models.ForeignKey(Dataset, models.RESTRICT, null=True, related_name="trained_models")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    ready = models.BooleanField(default=False)
    # Copied from the file's header, so that a list opens no file.
    method = models.CharField(max_length=40)
    labels = models.JSONField(default=list)
    grain_px = models.FloatField(null=True)
    steps = models.IntegerField(null=True)
    training_f1 = models.FloatField(null=True)
    model_made_labels = models.BooleanField(default=False)

    bin_kind = "model"
    numbering = Numbering(keys=("model", "models"), files="models")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return self.project.folder / "models" / f"{self.pk}.safetensors"

    @property
    def checkpoint(self) -> Path:
        """Outside the job's own folder, so that the next attempt finds it."""
        return self.path.with_suffix(".checkpoint")

    @property
    def resumable(self) -> bool:
        return not self.ready and not (self.job is None or self.job.is_active) and self.checkpoint.exists()


class Run(Binnable):
    """One analysis of one video. Analysing again makes a new run, so review work is never overwritten."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="runs")
    video = models.ForeignKey(Video, models.CASCADE, related_name="runs")
    model = models.ForeignKey(TrainedModel, models.SET_NULL, null=True, related_name="runs")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    # What a report must be able to say even after the model is deleted or the software upgraded.
    model_name = models.CharField(max_length=200, blank=True)
    model_made_labels = models.BooleanField(default=False)
    method = models.CharField(max_length=40)
    software_version = models.CharField(max_length=40, blank=True)

    finished = models.BooleanField(default=False)
    frame_count = models.IntegerField(null=True)
    track_count = models.IntegerField(null=True)
    notices = models.JSONField(default=list)

    bin_kind = "run"
    numbering = Numbering(keys=("run", "runs", "reviewed"), files="runs")

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Analysis {self.pk} of {self.video.name}"

    @property
    def folder(self) -> Path:
        """Where the finished result lies."""
        return self.project.folder / "runs" / str(self.pk)

    @property
    def frames_ready(self) -> int:
        if self.finished:
            return self.frame_count or 0
        return (self.job.frames_ready or 0) if self.job and self.job.is_active else 0

    def result(self) -> Result:
        """What the engine found, without reviewers' edits. Most callers want `tracks_of(run)` instead."""
        live = not self.finished and self.job
        return Result(live_folder(live) if live else self.folder)


def live_folder(job: Job) -> Path:
    """It passes from attempt to attempt, and becomes the run's only when the job finishes."""
    return kept_of(job) / "result"
