from django.db import models

from granreview.models import Job, User
from inference.runs.models import Run


class Review(models.Model):
    """The lock for a run's log, and a tally that lets a list of runs open no file."""

    run = models.OneToOneField(Run, models.CASCADE, primary_key=True, related_name="review")
    scan = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    tracks = models.PositiveIntegerField(default=0)
    approved = models.PositiveIntegerField(default=0)
    rejected = models.PositiveIntegerField(default=0)
    stale = models.PositiveIntegerField(default=0)
    calibration_revision = models.PositiveIntegerField(default=0)  # Under which they were counted.
    signed_off = models.BooleanField(default=False)
    signed_off_by = models.TextField(blank=True)
    approvers = models.JSONField(default=dict)  # How many chains each approved, by name.


class Entry(models.Model):
    """One step of a run's review. The log is only appended to, and is all the state that there is."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="review_log")
    revision = models.PositiveIntegerField()
    actor = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    kind = models.CharField(max_length=20)
    summary = models.CharField(max_length=400)
    target = models.PositiveIntegerField(null=True)  # The revision that an undo or a redo is of.
    # Where to look at it.
    track = models.IntegerField(null=True)
    frame = models.IntegerField(null=True)
    # Each is a `Delta` as JSON text, which keeps every float exactly.
    before = models.TextField()
    after = models.TextField()
    tracklet = models.BinaryField(null=True)  # The rows that it added.

    class Meta:
        ordering = ["revision"]
        constraints = [models.UniqueConstraint(fields=["run", "revision"], name="one_entry_a_revision")]


class Note(models.Model):
    """A comment. It is pinned to a row, so it stays on its grain when ids are swapped."""

    run = models.ForeignKey(Run, models.CASCADE, related_name="review_notes")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)
    tracklet = models.IntegerField()
    frame = models.PositiveIntegerField()
    text = models.TextField(max_length=2000)
    resolved = models.BooleanField(default=False)

    class Meta:
        ordering = ["frame", "id"]
