from pathlib import Path, PurePosixPath

from django.db import models

from annotation.media import FrameSource, open_source
from granreview.models import Binnable, Project, User
from granreview.models.numbering import Numbering


class Video(Binnable):
    """Footage of any kind. A row exists only once its files are whole; a photograph has one frame."""

    class Kind(models.TextChoices):
        VIDEO = "video"
        STACK = "stack"
        SEQUENCE = "sequence"
        PHOTO = "photo"

    project = models.ForeignKey(Project, models.CASCADE, related_name="videos")
    name = models.CharField(max_length=255)
    kind = models.CharField(max_length=10, choices=Kind)
    file_name = models.CharField(max_length=255, blank=True)  # Within `source/`; empty for a sequence.
    tags = models.JSONField(default=list)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    width_px = models.PositiveIntegerField()
    height_px = models.PositiveIntegerField()
    frame_count = models.PositiveIntegerField()
    file_fps = models.FloatField(
        null=True
    )  # The file's mean rate, which slow motion makes differ from capture.
    variable_rate = models.BooleanField(default=False)
    proxy_fps = models.PositiveSmallIntegerField(default=30)
    white_level = models.PositiveIntegerField(default=255)
    notes = models.JSONField(default=list)

    calibration = models.JSONField(default=dict)  # With the capture rate; the measuring code checks it.
    calibration_revision = models.PositiveIntegerField(default=0)
    last_group_id = models.BigIntegerField(default=0)  # The highest ever used in any frame.

    bin_kind = "video"
    purge_refusal = "Frames of this video are in a dataset; delete that for good first."
    numbering = Numbering(keys=("video", "videos"), files="videos")

    class Meta:
        ordering = ["id"]

    def __str__(self) -> str:
        return self.name

    def own_folder(self) -> Path:
        return self.folder

    @property
    def folder(self) -> Path:
        return self.project.folder / "videos" / str(self.pk)

    @property
    def source_path(self) -> Path:
        return self.folder / "source" / self.file_name

    @property
    def size_px(self) -> tuple[int, int]:
        return self.width_px, self.height_px

    @property
    def stem(self) -> str:
        """The name without its file's suffix."""
        return self.name.removesuffix(PurePosixPath(self.file_name).suffix)

    def open(self) -> FrameSource:
        """The original, never the proxy."""
        return open_source(self.source_path)
