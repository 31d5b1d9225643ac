"""Who may see and do what. Every view starts with one of these, before it reads the request's body.

An outsider gets 404 and so learns nothing; a member whose role is too low gets 403.
"""

from functools import reduce
from typing import TypeVar

from django.db.models import Manager, Model, QuerySet
from django.http import Http404
from rest_framework.exceptions import NotAuthenticated, PermissionDenied
from rest_framework.request import Request

from granreview.models import Membership, Project, Role, User

Row = TypeVar("Row", bound=Model)


def user_of(request: Request) -> User:
    if not isinstance(request.user, User):
        raise NotAuthenticated
    return request.user


def administrator_of(request: Request) -> User:
    user = user_of(request)
    if not user.is_administrator:
        raise PermissionDenied("Only an administrator may do this.")
    return user


def projects_of(user: User) -> QuerySet[Project]:
    projects = Project.objects.filter(binned_at=None)
    return projects if user.is_administrator else projects.filter(memberships__user=user)


def role_in(project: Project, user: User) -> Role | None:
    if project.binned_at or not user.is_active:
        return None
    if user.is_administrator:
        return Role.SUPERVISOR
    membership = Membership.objects.filter(project=project, user=user).first()
    return Role(membership.role) if membership else None


def require_role(project: Project, user: User, needed: Role = Role.ANNOTATOR) -> None:
    role = role_in(project, user)
    if role is None:
        raise Http404
    if not role.covers(needed):
        raise PermissionDenied(f"This needs the {needed} role, and yours in this project is {role}.")


def get_project(request: Request, project_id: int, role: Role = Role.ANNOTATOR) -> Project:
    project = Project.objects.filter(pk=project_id).first()
    if project is None:
        raise Http404
    require_role(project, user_of(request), role)
    return project


def get_in_project(
    request: Request,
    rows: QuerySet[Row] | Manager[Row],
    pk: object,
    role: Role = Role.ANNOTATOR,
    *,
    via: str = "project",
) -> Row:
    """The row `pk`, if the user has `role` in its project. `via` leads there, as in "video__project"."""
    row = rows.select_related(via).filter(pk=pk).first()
    if row is None:
        raise Http404
    project = reduce(getattr, via.split("__"), row)
    assert isinstance(project, Project)
    require_role(project, user_of(request), role)
    return row
