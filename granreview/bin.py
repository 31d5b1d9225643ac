"""A project's bin. Whatever is deleted waits there until a supervisor restores it or deletes it for good."""

from typing import Any

from django.apps import apps
from django.db import transaction
from django.db.models import QuerySet, RestrictedError
from django.utils import timezone

from granreview.errors import Conflict
from granreview.events import record_event
from granreview.folders import remove_on_commit
from granreview.jobs import cancel_job
from granreview.models import Binnable, Project, User
from granreview.models.numbering import way_to_project


def binned_rows(project: Project) -> dict[str, QuerySet[Binnable]]:
    models: list[Any] = [model for model in apps.get_models() if issubclass(model, Binnable)]
    return {
        one.bin_kind: one.with_binned.filter(**{str(way_to_project(one)): project}).exclude(binned_at=None)
        for one in models
    }


@transaction.atomic
def move_to_bin(row: Binnable, actor: User) -> None:
    """Also cancels the jobs that work on it."""
    type(row).objects.filter(pk=row.pk).update(binned_at=timezone.now())
    for job in row.project.jobs.filter(finished_at=None, **{f"params__{row.bin_kind}": row.pk}):
        cancel_job(job, actor)
    _record("deleted", row, actor)


@transaction.atomic
def restore(row: Binnable, actor: User) -> None:
    type(row).with_binned.filter(pk=row.pk).update(binned_at=None)
    _record("restored", row, actor)


@transaction.atomic
def purge(row: Binnable, actor: User) -> None:
    _record("purged", row, actor)
    if folder := row.own_folder():
        remove_on_commit(folder)
    try:
        row.delete()
    except RestrictedError as error:
        raise Conflict(row.purge_refusal) from error


def _record(what: str, row: Binnable, actor: User) -> None:
    record_event(f"{row.bin_kind}.{what}", row.project, actor, name=str(row), **{row.bin_kind: row.pk})
