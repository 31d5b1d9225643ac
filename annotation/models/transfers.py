from pathlib import Path

from django.db import models

from granreview.models import Job, Project, User
from granreview.models.numbering import Numbering


class Transfer(models.Model):
    """Files on their way in or out. They are removed after a week."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True

    @property
    def folder(self) -> Path:
        return self.project.folder / f"{self._meta.model_name}s" / str(self.pk)


class Upload(Transfer):
    # Of the names, the sizes and the sender's fingerprint. Empty once the upload is not to be carried on.
    resume_key = models.CharField(max_length=64, blank=True)

    numbering = Numbering(keys=("upload",), files="uploads", left_behind=True)


class UploadedFile(models.Model):
    upload = models.ForeignKey(Upload, models.CASCADE, related_name="files")
    index = models.PositiveIntegerField()
    name = models.TextField()
    size = models.PositiveBigIntegerField()

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["upload", "index"], name="one_file_an_index")]

    @property
    def path(self) -> Path:
        return self.upload.folder / str(self.index)

    @property
    def received(self) -> int:
        return self.path.stat().st_size if self.path.exists() else 0


class Import(Transfer):
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # The latest.
    preview = models.JSONField(null=True)
    applied = models.BooleanField(default=False)

    numbering = Numbering(keys=("import_id",), files="imports", left_behind=True)

    @property
    def state(self) -> str:
        if self.applied:
            return "applied"
        if self.job and self.job.is_active:
            return "applying" if self.preview else "reading"
        return "previewed" if self.job and self.job.state == Job.State.DONE else "failed"


class Export(Transfer):
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    file_name = models.CharField(max_length=300)

    numbering = Numbering(keys=("export",), files="exports", left_behind=True)
