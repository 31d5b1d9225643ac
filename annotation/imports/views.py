from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import IdField
from annotation.imports import actions
from annotation.models import Import
from annotation.uploads.actions import whole_upload
from granreview.api.bodies import body_of
from granreview.permissions import get_in_project, get_project, user_of


class NewImportSerializer(serializers.Serializer):
    upload = IdField(help_text="May be previewed again with other options, until it is applied")
    video = IdField(allow_null=True, default=None, help_text="Null matches by name, or else adds photographs")
    encoding = serializers.CharField(max_length=40, allow_null=True, allow_blank=True, default=None)
    first_number = IdField(allow_null=True, default=None, help_text="The number in the first frame's name")


class ImportMatchSerializer(serializers.Serializer):
    file = serializers.CharField()
    target = serializers.CharField(help_text="The name of the video or photograph")
    video = serializers.IntegerField(allow_null=True, help_text="Null for a new photograph")
    frame = serializers.IntegerField()
    shapes = serializers.IntegerField()
    existing_shapes = serializers.IntegerField()


class ImportProblemSerializer(serializers.Serializer):
    file = serializers.CharField()
    reason = serializers.CharField()


class ImportPreviewSerializer(serializers.Serializer):
    matched = ImportMatchSerializer(many=True)
    problems = ImportProblemSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())
    labels = serializers.ListField(child=serializers.CharField())
    shapes = serializers.IntegerField()


class ImportSerializer(serializers.ModelSerializer):
    state = serializers.ChoiceField(["reading", "previewed", "applying", "applied", "failed"], read_only=True)
    error = serializers.CharField(source="job.error", default="", read_only=True)
    preview = ImportPreviewSerializer(allow_null=True, read_only=True)

    class Meta:
        model = Import
        fields = read_only_fields = ["id", "job", "state", "error", "preview"]


class ApplyImportSerializer(serializers.Serializer):
    existing = serializers.ChoiceField(actions.EXISTING, default="refuse", help_text="For frames with shapes")
    skip_problems = serializers.BooleanField(default=False)


@extend_schema(request=NewImportSerializer, responses={202: ImportSerializer})
@api_view(["POST"])
def imports(request: Request, project_id: int) -> Response:
    project, user = get_project(request, project_id), user_of(request)
    body = body_of(request, NewImportSerializer)
    pending = actions.start_import(whole_upload(project, user, body.pop("upload")), user, **body)
    return Response(ImportSerializer(pending).data, status=202)


@extend_schema(responses=ImportSerializer)
@api_view(["GET"])
def one_import(request: Request, import_id: int) -> Response:
    # One query, so that the row and its job are seen at the same moment.
    return Response(
        ImportSerializer(get_in_project(request, Import.objects.select_related("job"), import_id)).data
    )


@extend_schema(request=ApplyImportSerializer, responses={202: ImportSerializer})
@api_view(["POST"])
def apply(request: Request, import_id: int) -> Response:
    pending = get_in_project(request, Import.objects, import_id)
    pending = actions.start_applying(pending, user_of(request), **body_of(request, ApplyImportSerializer))
    return Response(ImportSerializer(pending).data, status=202)
