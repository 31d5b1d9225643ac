"""Projects, their members, and the bin."""

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview import audit, projects
from granreview.api.bodies import body_of
from granreview.api.users import UserSerializer
from granreview.models import Membership, Project, Role, User
from granreview.permissions import get_project, projects_of, role_in, user_of


class ProjectSerializer(serializers.ModelSerializer):
    """Needs the asking `user` in its context."""

    role = serializers.SerializerMethodField()

    class Meta:
        model = Project
        fields = read_only_fields = ["id", "name", "description", "role", "last_event", "created_at"]

    @extend_schema_field(serializers.ChoiceField(Role.values))
    def get_role(self, project: Project) -> str:
        return role_in(project, self.context["user"]) or Role.SUPERVISOR  # Only they see into the bin.


class ProjectDetailsSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ["name", "description"]


class MemberSerializer(serializers.ModelSerializer):
    user = UserSerializer(read_only=True)

    class Meta:
        model = Membership
        fields = ["user", "role"]


def shown(request: Request, found: Project | QuerySet[Project], status: int = 200) -> Response:
    many = isinstance(found, QuerySet)
    return Response(ProjectSerializer(found, many=many, context={"user": request.user}).data, status)


def binned_for(request: Request) -> QuerySet[Project]:
    user, binned = user_of(request), Project.objects.exclude(binned_at=None)
    if user.is_administrator:
        return binned
    return binned.filter(memberships__user=user, memberships__role=Role.SUPERVISOR)


class ProjectsView(APIView):
    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return shown(request, projects_of(user_of(request)))

    @extend_schema(request=ProjectDetailsSerializer, responses={201: ProjectSerializer})
    def post(self, request: Request) -> Response:
        details = body_of(request, ProjectDetailsSerializer)
        return shown(request, projects.create_project(user_of(request), **details), 201)


class ProjectView(APIView):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, project_id: int) -> Response:
        return shown(request, get_project(request, project_id))

    @extend_schema(request=ProjectDetailsSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id, Role.SUPERVISOR)
        changes = body_of(request, ProjectDetailsSerializer, partial=True)
        projects.change_project(project, user_of(request), **changes)
        return shown(request, project)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        """Moves the project to the bin."""
        projects.bin_project(get_project(request, project_id, Role.SUPERVISOR), user_of(request))
        return Response(status=204)


class BinView(APIView):
    @extend_schema(responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        return shown(request, binned_for(request))


class BinnedProjectView(APIView):
    @extend_schema(request=None, responses=ProjectSerializer)
    def post(self, request: Request, project_id: int) -> Response:
        """Takes the project out of the bin."""
        project = get_object_or_404(binned_for(request), pk=project_id)
        projects.restore_project(project, user_of(request))
        return shown(request, project)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int) -> Response:
        """Deletes the project and its files for good."""
        project = get_object_or_404(binned_for(request), pk=project_id)
        projects.delete_project(project)
        audit.record(request._request, user_of(request), f"Deleted the project “{project.name}” for good")
        return Response(status=204)


class MembersView(APIView):
    @extend_schema(responses=MemberSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        members = get_project(request, project_id).memberships.select_related("user")
        return Response(MemberSerializer(members, many=True).data)


class MemberView(APIView):
    @extend_schema(request=MemberSerializer, responses=MemberSerializer)
    def put(self, request: Request, project_id: int, user_id: int) -> Response:
        project = get_project(request, project_id, Role.SUPERVISOR)
        user, role = get_object_or_404(User, pk=user_id), Role(body_of(request, MemberSerializer)["role"])
        projects.set_role(project, user_of(request), user, role)
        return Response(MemberSerializer(Membership(user=user, role=role)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, user_id: int) -> Response:
        project = get_project(request, project_id, Role.SUPERVISOR)
        projects.set_role(project, user_of(request), get_object_or_404(User, pk=user_id), None)
        return Response(status=204)
