from pathlib import Path
from typing import Any, ClassVar, Self

from django.db import models


class OutsideTheBin[Row: models.Model](models.Manager[Row]):
    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().filter(binned_at=None)


class Binnable(models.Model):
    """A project's row that waits in its bin once deleted. `objects` and related managers leave it out."""

    bin_kind: ClassVar[str]  # Its word in addresses, in events, and in the parameters of its jobs.
    purge_refusal: ClassVar[str] = ""  # Why a foreign key with RESTRICT keeps it.

    binned_at = models.DateTimeField(null=True)

    objects: ClassVar[OutsideTheBin[Self]] = OutsideTheBin()
    with_binned: ClassVar[models.Manager[Self]] = models.Manager()

    project: Any

    class Meta:
        abstract = True

    def own_folder(self) -> Path | None:
        """What to remove when the row is deleted for good."""
        return None
