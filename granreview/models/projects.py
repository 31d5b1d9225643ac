from pathlib import Path

from django.conf import settings
from django.db import models

from granreview.models.accounts import User
from granreview.models.numbering import Numbering


class Role(models.TextChoices):
    """Each role may do all that those listed before it may. An administrator supervises every project."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    SUPERVISOR = "supervisor"

    def covers(self, needed: Role) -> bool:
        return list(Role).index(self) >= list(Role).index(needed)


class Project(models.Model):
    name = models.CharField(max_length=200)
    description = models.TextField(blank=True, max_length=5000)
    created_at = models.DateTimeField(auto_now_add=True)
    binned_at = models.DateTimeField(null=True, blank=True)
    last_event = models.PositiveBigIntegerField(default=0)

    numbering = Numbering(keys=("project",))

    class Meta:
        ordering = ["-id"]

    @property
    def folder(self) -> Path:
        """Holds every file of the project."""
        return settings.DATA_DIR / "projects" / str(self.pk)


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_role_in_a_project")]
