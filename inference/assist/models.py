import secrets

from django.db import models

from annotation.models import Video
from granreview.models import Binnable, Job, Project, User
from granreview.models.numbering import Numbering


def new_line_prefix() -> str:
    return f"axis-{secrets.token_hex(8)}"


class AxisSession(Binnable):
    """One person marking the long axes of some grains at an interval, as truth to check tracking against."""

    video = models.ForeignKey(Video, models.CASCADE, related_name="axis_sessions")
    marker = models.ForeignKey(User, models.PROTECT, related_name="+")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")  # Makes the steps.
    created_at = models.DateTimeField(auto_now_add=True)
    frame = models.PositiveIntegerField()  # On which the grains were chosen.
    interval_frames = models.FloatField()  # On average.
    # Begins the ids of its lines. Not its own id, which changes when the project joins another server.
    line_prefix = models.CharField(max_length=30, default=new_line_prefix)

    bin_kind = "session"
    numbering = Numbering(keys=("session",))

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return f"Long axes of {self.video.name}, by {self.marker.display_name}"

    @property
    def project(self) -> Project:
        return self.video.project


class AxisStep(models.Model):
    """One mark to make. The tracker says where to look, and nothing about the angle."""

    session = models.ForeignKey(AxisSession, models.CASCADE, related_name="steps")
    index = models.PositiveIntegerField()
    grain = models.BigIntegerField()  # Its group_id.
    label = models.CharField(max_length=200)
    frame = models.PositiveIntegerField()
    centre_px = models.JSONField()
    radius_px = models.FloatField()
    lost = models.BooleanField()  # `centre_px` is only where it was last seen.
    repeat = models.BooleanField()  # Of an earlier step, to measure the marker's own error.
    points = models.JSONField(null=True)
    skipped = models.BooleanField(default=False)

    class Meta:
        ordering = ["index"]
        constraints = [models.UniqueConstraint(fields=["session", "index"], name="one_step_an_index")]
