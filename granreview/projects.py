"""Actions on projects and their members."""

from django.db import transaction
from django.utils import timezone

from granreview.errors import InputError
from granreview.events import record_event
from granreview.folders import remove_on_commit
from granreview.jobs import cancel_job
from granreview.models import Job, Membership, Project, Role, User


@transaction.atomic
def create_project(actor: User, *, name: str, description: str = "") -> Project:
    project = Project.objects.create(name=name, description=description)
    Membership.objects.create(project=project, user=actor, role=Role.SUPERVISOR)
    project.last_event = record_event("project.created", project, actor, name=name).number
    return project


@transaction.atomic
def change_project(project: Project, actor: User, **changes: str) -> None:
    Project.objects.filter(pk=project.pk).update(**changes)
    record_event("project.changed", project, actor, **changes)
    project.refresh_from_db()


@transaction.atomic
def bin_project(project: Project, actor: User) -> None:
    for job in project.jobs.filter(state__in=Job.ACTIVE):
        cancel_job(job, actor)
    Project.objects.filter(pk=project.pk).update(binned_at=timezone.now())
    record_event("project.binned", project, actor)


@transaction.atomic
def restore_project(project: Project, actor: User) -> None:
    Project.objects.filter(pk=project.pk).update(binned_at=None)
    record_event("project.restored", project, actor)
    project.refresh_from_db()


@transaction.atomic
def delete_project(project: Project) -> None:
    remove_on_commit(project.folder)
    project.delete()


@transaction.atomic
def set_role(project: Project, actor: User, user: User, role: Role | None) -> None:
    """`None` removes the member; the event wakes their sockets, which then close."""
    record_event("member.changed", project, actor, user=user.pk, role=role)  # First: it locks the project.
    if role is None:
        project.memberships.filter(user=user).delete()
    else:
        project.memberships.update_or_create(user=user, defaults={"role": role})
    if not actor.is_administrator and not project.memberships.filter(role=Role.SUPERVISOR).exists():
        raise InputError("A project needs a supervisor; appoint another one first.")
