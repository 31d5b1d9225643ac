from django.db import models

from granreview.models import Binnable, Job, Project, User
from granreview.models.numbering import Numbering, renumbered


class Comparison(Binnable):
    """A record of how things scored at the time: it outlives the models, the runs and the truth."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="comparisons")
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    created_at = models.DateTimeField(auto_now_add=True)

    truth = models.CharField(max_length=500)  # In words.
    entries = models.JSONField(default=list)  # See `views.ComparisonEntrySerializer`.

    bin_kind = "comparison"
    numbering = Numbering(keys=("comparison",), fields={"entries": renumbered})

    class Meta:
        ordering = ["-id"]

    def __str__(self) -> str:
        return self.truth
