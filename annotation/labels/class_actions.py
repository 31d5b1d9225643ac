from django.db import transaction
from django.db.models import QuerySet
from pydantic_core import from_json

from annotation.formats import RESERVED_LABELS
from annotation.labels import store
from annotation.labels.classes import ensure_classes
from annotation.models import LabelClass, LabelledFrame
from granreview.errors import Conflict, InputError
from granreview.events import record_event
from granreview.models import Project, User


def _check_name(project: Project, name: str) -> None:
    if name in RESERVED_LABELS:
        raise InputError(f"{name} marks regions and cannot be a class.")
    if project.label_classes.filter(name=name).exists():
        raise Conflict(f"There is already a class called {name}.")


def _frames_using(label_class: LabelClass) -> QuerySet[LabelledFrame]:
    frames = LabelledFrame.objects.filter(
        video__project=label_class.project_id, shapes__label=label_class.name
    )
    return frames.select_related("video").distinct()


@transaction.atomic
def add_class(project: Project, actor: User, name: str, colour: str | None = None) -> LabelClass:
    _check_name(project, name)
    ensure_classes(project.pk, actor, [name])
    label_class = project.label_classes.get(name=name)
    if colour:
        label_class.colour = colour
        label_class.save()
    return label_class


@transaction.atomic
def change_class(
    label_class: LabelClass, actor: User, name: str | None = None, colour: str | None = None
) -> None:
    """A new name is a step in the history of each frame that uses the class; datasets keep the old one."""
    old_name, frames = label_class.name, []
    if name and name != old_name:
        _check_name(label_class.project, name)
        frames = list(_frames_using(label_class))
    label_class.name, label_class.colour = name or old_name, colour or label_class.colour
    label_class.save()
    for found in frames:
        labelled = store.lock_frame(found.video, found.frame)
        rows = labelled.shapes.filter(label=old_name).values_list("uid", "json")
        changes = {uid: from_json(text) | {"label": name} for uid, text in rows}
        store.write(labelled, actor, changes, f"Renamed the class {old_name} to {name}")
    record_event("classes.changed", label_class.project_id, actor)


@transaction.atomic
def delete_class(label_class: LabelClass, actor: User) -> None:
    if used := _frames_using(label_class).first():
        raise Conflict(
            f"Frame {used.frame} of {used.video.name} still has shapes of the class {label_class.name}."
        )
    record_event("classes.changed", label_class.project_id, actor)
    label_class.delete()
