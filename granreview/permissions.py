"""Who may see and do what. Every view starts with one of these, before it reads the request's body.

An outsider gets 404 and so learns nothing; a member whose role is too low gets 403.
"""

from functools import reduce

from django.db.models import Manager, Model, QuerySet
from django.http import Http404
from rest_framework.exceptions import NotAuthenticated, PermissionDenied
from rest_framework.request import Request

from granreview.models import Membership, Project, Role, User
from granreview.prepared import prepared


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


@prepared
def _roles(project_id: int, user_id: int) -> QuerySet[Membership, str]:
    return (
        Membership.objects.filter(project=project_id, user=user_id).order_by().values_list("role", flat=True)
    )


@prepared
def _projects(project_id: int) -> QuerySet[Project]:
    return Project.objects.filter(pk=project_id)


def role_in(project: Project, user: User) -> Role | None:
    if project.binned_at or not user.is_active:
        return None
    if user.is_administrator:
        return Role.SUPERVISOR
    return next(map(Role, _roles(project.pk, user.pk)), None)


def require_role(project: Project, user: User, needed: Role = Role.ANNOTATOR) -> None:
    role = role_in(project, user)
    if role is None:
        raise Http404
    if not role.covers(needed):
        raise PermissionDenied(f"This needs the {needed} role, and yours in this project is {role}.")


def get_project(request: Request, project_id: int, role: Role = Role.ANNOTATOR) -> Project:
    return permitted(request, _projects(project_id), role, via="")


def get_in_project[Row: Model](
    request: Request,
    rows: QuerySet[Row] | Manager[Row],
    pk: object,
    role: Role = Role.ANNOTATOR,
    *,
    via: str = "project",
) -> Row:
    """The row `pk`, if the user has `role` in its project. `via` leads there, as in "video__project"."""
    return permitted(request, list(rows.select_related(via).filter(pk=pk).order_by()), role, via=via)


def permitted[Row: Model](
    request: Request, found: list[Row], role: Role = Role.ANNOTATOR, *, via: str = "project"
) -> Row:
    """As `get_in_project`, for the row that a query has found, if any."""
    if not found:
        raise Http404
    project = reduce(getattr, filter(None, via.split("__")), found[0])
    assert isinstance(project, Project)
    require_role(project, user_of(request), role)
    return found[0]
