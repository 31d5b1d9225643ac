from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import IdField
from annotation.exports.actions import start_export
from annotation.formats.converting import WRITERS
from annotation.models import Export
from granreview.api.bodies import body_of
from granreview.files import serve_file
from granreview.permissions import get_in_project, get_project, user_of


class NewExportSerializer(serializers.Serializer):
    format = serializers.ChoiceField(list(WRITERS))
    video = IdField(allow_null=True, default=None)
    dataset = IdField(allow_null=True, default=None)


class ExportSerializer(serializers.ModelSerializer):
    class Meta:
        model = Export
        fields = read_only_fields = ["id", "job", "file_name"]


@extend_schema(request=NewExportSerializer, responses={202: ExportSerializer})
@api_view(["POST"])
def exports(request: Request, project_id: int) -> Response:
    export = start_export(
        get_project(request, project_id), user_of(request), **body_of(request, NewExportSerializer)
    )
    return Response(ExportSerializer(export).data, status=202)


@extend_schema(responses={(200, "application/zip"): OpenApiTypes.BINARY})
@api_view(["GET"])
def download(request: Request, export_id: int) -> HttpResponseBase:
    export = get_in_project(request, Export.objects, export_id)
    return serve_file(
        export.folder / "labels.zip", content_type="application/zip", download_as=export.file_name
    )
