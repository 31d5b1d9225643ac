from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.media.archives import MAX_FILES
from annotation.models import Upload, UploadedFile
from annotation.uploads.actions import begin_upload, write_chunk
from granreview.api.bodies import body_of, query_of
from granreview.permissions import get_in_project, get_project, user_of

MAX_FILE_BYTES = 2**40


class UploadedFileSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=1000, trim_whitespace=False, help_text="May include folders")
    size = serializers.IntegerField(min_value=0, max_value=MAX_FILE_BYTES)
    received = serializers.IntegerField(read_only=True)


class UploadSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    files = serializers.ListSerializer[UploadedFile](
        child=UploadedFileSerializer(), allow_empty=False, max_length=MAX_FILES
    )


class ChunkQuerySerializer(serializers.Serializer):
    offset = serializers.IntegerField(min_value=0, default=0)


def _own_upload(request: Request, upload_id: int) -> Upload:
    upload = get_in_project(request, Upload.objects, upload_id)
    if upload.created_by != request.user:
        raise Http404
    return upload


@extend_schema(request=UploadSerializer, responses={201: UploadSerializer})
@api_view(["POST"])
def uploads(request: Request, project_id: int) -> Response:
    project = get_project(request, project_id)
    upload = begin_upload(project, user_of(request), body_of(request, UploadSerializer)["files"])
    return Response(UploadSerializer(upload).data, status=201)


@extend_schema(responses=UploadSerializer)
@api_view(["GET"])
def upload(request: Request, upload_id: int) -> Response:
    return Response(UploadSerializer(_own_upload(request, upload_id)).data)


@extend_schema(
    request={"application/octet-stream": OpenApiTypes.BINARY},
    parameters=[ChunkQuerySerializer],
    responses=UploadedFileSerializer,
)
@api_view(["PUT"])
def chunk(request: Request, upload_id: int, index: int) -> Response:
    file = get_object_or_404(_own_upload(request, upload_id).files, index=index)
    offset = query_of(request, ChunkQuerySerializer)["offset"]
    write_chunk(file, offset, request.stream, int(request.headers.get("Content-Length") or 0))
    return Response(UploadedFileSerializer(file).data)
