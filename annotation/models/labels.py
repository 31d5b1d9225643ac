import re

from django.db import models

from annotation.models.videos import Video
from granreview.models import Project, User
from granreview.models.numbering import NewId, Numbering, renumbered

_AUTHOR = re.compile(r'"author": ?(null|\d+)')


def _with_new_author(shape_json: str, new_id: NewId) -> str:
    """The first such key is the shape's own; a later one is among LabelMe's extra keys."""
    found = _AUTHOR.search(shape_json)
    if not found or found[1] == "null":
        return shape_json
    return f"{shape_json[: found.start(1)]}{new_id('author', int(found[1]))}{shape_json[found.end(1) :]}"


def _with_new_authors(shapes: dict[str, str | None], new_id: NewId) -> dict[str, str | None]:
    return {uid: text and _with_new_author(text, new_id) for uid, text in shapes.items()}


class LabelClass(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="label_classes")
    name = models.CharField(max_length=200)
    colour = models.CharField(max_length=7)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_class_a_name")]


class LabelledFrame(models.Model):
    """A frame that has had shapes, a comment or an assignee. Its row is the lock for all of those."""

    class Status(models.TextChoices):
        OPEN = "open"
        SUBMITTED = "submitted"
        RETURNED = "returned"
        ACCEPTED = "accepted"

    video = models.ForeignKey(Video, models.CASCADE, related_name="frames")
    frame = models.PositiveIntegerField()
    revision = models.PositiveIntegerField(default=0)  # Counts its changes.
    status = models.CharField(max_length=10, choices=Status, default=Status.OPEN)
    assignee = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)

    shape_count = models.PositiveIntegerField(default=0)  # Without proposals.
    outline_count = models.PositiveIntegerField(default=0)
    proposal_count = models.PositiveIntegerField(default=0)
    rival_count = models.PositiveIntegerField(default=0)

    # From an imported LabelMe file, for its way back out.
    flags = models.JSONField(default=dict)
    extra = models.JSONField(default=dict)
    local_ids = models.BooleanField(default=False)  # Its group ids mean nothing in other frames.

    class Meta:
        ordering = ["video_id", "frame"]
        constraints = [models.UniqueConstraint(fields=["video", "frame"], name="one_row_a_frame")]


class StoredShape(models.Model):
    """`json` is the shape as the API gives it, so a frame is served unparsed; the rest is for queries."""

    class Kind(models.TextChoices):
        OUTLINE = "outline"  # Of a grain.
        LINE = "line"
        OTHER = "other"
        PROPOSAL = "proposal"
        RIVAL = "rival"  # The second version in a clash that nobody has settled.

    labelled_frame = models.ForeignKey(LabelledFrame, models.CASCADE, related_name="shapes", db_index=False)
    uid = models.CharField(max_length=40)
    kind = models.CharField(max_length=10, choices=Kind)
    label = models.CharField(max_length=200)
    json = models.TextField()

    numbering = Numbering(fields={"json": _with_new_author})

    class Meta:
        constraints = [models.UniqueConstraint(fields=["labelled_frame", "uid"], name="one_shape_an_id")]


class Change(models.Model):
    """One step of a frame's history. Undoing the steps in turn gives the frame at any revision."""

    labelled_frame = models.ForeignKey(LabelledFrame, models.CASCADE, related_name="changes")
    revision = models.PositiveIntegerField()
    batch = models.CharField(max_length=40)  # Named by the sender, so that sending it again does nothing.
    author = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    summary = models.CharField(max_length=200)
    shape_count = models.PositiveIntegerField()  # Afterwards.
    before = models.JSONField()  # For each shape touched, its JSON text, or null if it was new.
    deleted = models.JSONField(default=list)
    clashes = models.JSONField(default=list)

    numbering = Numbering(fields={"before": _with_new_authors, "clashes": renumbered})

    class Meta:
        ordering = ["-revision"]
        constraints = [
            models.UniqueConstraint(fields=["labelled_frame", "batch"], name="a_batch_applies_once"),
            models.UniqueConstraint(fields=["labelled_frame", "revision"], name="one_change_a_revision"),
        ]


class Comment(models.Model):
    labelled_frame = models.ForeignKey(LabelledFrame, models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    x_px = models.FloatField()
    y_px = models.FloatField()
    text = models.TextField(max_length=2000)
    resolved = models.BooleanField(default=False)

    numbering = Numbering(keys=("comment",))

    class Meta:
        ordering = ["id"]
