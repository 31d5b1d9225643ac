"""The classes of a project. A shape names its class, and using a new name makes one."""

from collections.abc import Iterable

from django.db.models import QuerySet

from annotation.formats import RESERVED_LABELS
from annotation.models import LabelClass
from granreview.events import record_event
from granreview.models import User
from granreview.prepared import prepared

# Okabe and Ito's colours, which colour-blind people can tell apart, without the black.
COLOURS = ("#56b4e9", "#e69f00", "#009e73", "#cc79a7", "#f0e442", "#d55e00", "#0072b2")


@prepared
def _names(project_id: int) -> QuerySet[LabelClass, str]:
    return LabelClass.objects.filter(project=project_id).values_list("name", flat=True)


def ensure_classes(project_id: int, actor: User | None, labels: Iterable[str]) -> None:
    wanted = [label for label in dict.fromkeys(labels) if label not in RESERVED_LABELS]
    if not wanted:
        return
    known = set(_names(project_id))
    new = [
        LabelClass(project_id=project_id, name=label, colour=COLOURS[at % len(COLOURS)])
        for at, label in enumerate((label for label in wanted if label not in known), len(known))
    ]
    if new:
        LabelClass.objects.bulk_create(new, ignore_conflicts=True)
        record_event("classes.changed", project_id, actor)
