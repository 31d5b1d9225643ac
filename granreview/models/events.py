from django.core.serializers.json import DjangoJSONEncoder
from django.db import models

from granreview.models.accounts import User
from granreview.models.numbering import Numbering, renumbered
from granreview.models.projects import Project


class Event(models.Model):
    """One thing that happened in a project: the feed of its sockets, and its audit log."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="events")
    # Counted for each project under its row lock, because database ids can commit out of order.
    number = models.PositiveBigIntegerField()
    kind = models.CharField(max_length=60)
    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    data = models.JSONField(encoder=DjangoJSONEncoder, default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    numbering = Numbering(fields={"data": renumbered})

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_event_a_number")]


class SiteEvent(models.Model):
    """One line of the server's own audit log."""

    actor = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    summary = models.TextField()
    address = models.CharField(max_length=64)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-id"]
