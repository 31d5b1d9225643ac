from django.db import models

from annotation.models.labels import LabelledFrame
from granreview.models import Binnable, Project, User
from granreview.models.numbering import Numbering


class Covered(models.TextChoices):
    """What a grain flagged as occluded is to training."""

    OBJECT = "object"
    BACKGROUND = "background"
    IGNORE = "ignore"


class LabelPolicy(models.Model):
    """What counts as a grain in this project. A dataset keeps a copy."""

    project = models.OneToOneField(Project, models.CASCADE, related_name="+")
    covered = models.CharField(max_length=10, choices=Covered, default=Covered.OBJECT)
    min_diameter_px = models.FloatField(default=0)

    @classmethod
    def of(cls, project: Project) -> LabelPolicy:
        return cls.objects.filter(project=project).first() or cls(project=project)


class Dataset(Binnable):
    """Labelled frames, each frozen at a revision."""

    class SplitBy(models.TextChoices):
        VIDEO = "video"  # And by photograph.
        TIME = "time"

    project = models.ForeignKey(Project, models.CASCADE, related_name="datasets")
    version = models.PositiveIntegerField()
    name = models.CharField(max_length=200, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    covered = models.CharField(max_length=10, choices=Covered)
    min_diameter_px = models.FloatField()
    crop_px = models.JSONField(null=True)  # Left, top, right, bottom.
    split_by = models.CharField(max_length=10, choices=SplitBy)
    ratios = models.JSONField()  # Train, validation, test.
    stretch_frames = models.PositiveIntegerField()
    seed = models.PositiveIntegerField()
    accepted_only = models.BooleanField()
    notes = models.JSONField(default=list)

    bin_kind = "dataset"
    purge_refusal = "A model was trained on this dataset; delete that for good first."
    numbering = Numbering(keys=("dataset",))

    class Meta:
        ordering = ["-version"]
        constraints = [models.UniqueConstraint(fields=["project", "version"], name="one_dataset_a_version")]

    def __str__(self) -> str:
        return f"Version {self.version} · {self.name}".removesuffix(" · ")


class DatasetFrame(models.Model):
    class Split(models.TextChoices):
        TRAIN = "train"
        VALIDATION = "validation"
        TEST = "test"

    dataset = models.ForeignKey(Dataset, models.CASCADE, related_name="frames")
    labelled_frame = models.ForeignKey(LabelledFrame, models.RESTRICT, related_name="frozen")
    revision = models.PositiveIntegerField()
    split = models.CharField(max_length=10, choices=Split)
    outline_count = models.PositiveIntegerField()

    class Meta:
        ordering = ["id"]
