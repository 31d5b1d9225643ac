"""What has been deleted within a project."""

from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview.bin import binned_rows, purge, restore
from granreview.models import Binnable, Role
from granreview.permissions import get_project, user_of


class BinnedSerializer(serializers.Serializer):
    kind = serializers.CharField(source="bin_kind", help_text="Such as video, run, model or dataset")
    id = serializers.IntegerField()
    name = serializers.CharField(source="__str__")
    binned_at = serializers.DateTimeField()


@extend_schema(responses=BinnedSerializer(many=True))
@api_view(["GET"])
def contents(request: Request, project_id: int) -> Response:
    """The latest first."""
    project = get_project(request, project_id, Role.SUPERVISOR)
    rows = [row for rows in binned_rows(project).values() for row in rows]
    rows.sort(key=lambda row: str(row.binned_at), reverse=True)
    return Response(BinnedSerializer(rows, many=True).data)


class BinnedView(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, project_id: int, kind: str, item_id: int) -> Response:
        """Takes it out of the bin."""
        restore(self.row(request, project_id, kind, item_id), user_of(request))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, project_id: int, kind: str, item_id: int) -> Response:
        """Deletes it for good, with its files and whatever belongs to it."""
        purge(self.row(request, project_id, kind, item_id), user_of(request))
        return Response(status=204)

    @staticmethod
    def row(request: Request, project_id: int, kind: str, item_id: int) -> Binnable:
        rows = binned_rows(get_project(request, project_id, Role.SUPERVISOR)).get(kind)
        if rows is None:
            raise Http404
        return get_object_or_404(rows, pk=item_id)
