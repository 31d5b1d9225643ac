from django.db import models
from django.utils import timezone

from granreview.models.accounts import User
from granreview.models.numbering import Numbering, renumbered
from granreview.models.projects import Project


class Job(models.Model):
    """Long work. This row is the truth; a Celery message only asks a worker to look at it."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    kind = models.CharField(max_length=40)
    title = models.CharField(max_length=400)
    params = models.JSONField(default=dict)
    after = models.ForeignKey("self", models.SET_NULL, null=True, related_name="followers")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)
    started_at = models.DateTimeField(null=True)
    finished_at = models.DateTimeField(null=True)

    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempts = models.PositiveSmallIntegerField(default=0)
    token = models.UUIDField(null=True)  # Names the one attempt that may write; empty unless running.
    heartbeat_at = models.DateTimeField(default=timezone.now)  # While queued: when last sent to a worker.

    stage = models.CharField(max_length=200, blank=True)
    done = models.BigIntegerField(default=0)
    total = models.BigIntegerField(null=True)
    seconds_left = models.FloatField(null=True)
    losses = models.JSONField(default=list)  # [step, loss] pairs.
    frames_ready = models.IntegerField(null=True)
    progress_event = models.PositiveBigIntegerField(null=True)  # The next report replaces this event.

    result = models.JSONField(default=dict)
    error = models.TextField(blank=True)

    numbering = Numbering(keys=("job", "after"), fields={"params": renumbered, "result": renumbered})

    class Meta:
        ordering = ["-id"]

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE


class Worker(models.Model):
    """A running `serve` or `worker`, as it last announced itself for the status page."""

    name = models.CharField(max_length=300, primary_key=True)
    queues = models.JSONField(default=list)
    gpus = models.JSONField(default=list)
    seen_at = models.DateTimeField()

    class Meta:
        ordering = ["name"]
