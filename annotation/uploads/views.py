from django.http import Http404
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.media.archives import MAX_FILES
from annotation.models import Upload, UploadedFile
from annotation.uploads.actions import begin_upload, describe, discard, unfinished_uploads, write_chunk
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
    fingerprint = serializers.CharField(
        max_length=200,
        required=False,
        write_only=True,
        help_text="Such as the files' times. Sending the same again gives the same upload, to carry on",
    )


class UnfinishedUploadSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    size = serializers.IntegerField()
    received = serializers.IntegerField()


class ChunkQuerySerializer(serializers.Serializer):
    offset = serializers.IntegerField(min_value=0, default=0)


def _own_upload(request: Request, upload_id: int) -> Upload:
    upload = get_in_project(request, Upload.objects, upload_id)
    if upload.created_by != request.user:
        raise Http404
    return upload


class Uploads(APIView):
    @extend_schema(responses=UnfinishedUploadSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        """Your uploads that were begun with a fingerprint and not finished."""
        found = unfinished_uploads(get_project(request, project_id), user_of(request))
        return Response([_progress_of(upload) for upload in found.prefetch_related("files")])

    @extend_schema(request=UploadSerializer, responses={201: UploadSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id)
        upload = begin_upload(project, user_of(request), **body_of(request, UploadSerializer))
        return Response(UploadSerializer(upload).data, status=201)


def _progress_of(upload: Upload) -> dict[str, object]:
    files = upload.files.all()
    size, received = sum(file.size for file in files), sum(file.received for file in files)
    return {"id": upload.pk, "name": describe(upload), "size": size, "received": received}


class OneUpload(APIView):
    @extend_schema(responses=UploadSerializer)
    def get(self, request: Request, upload_id: int) -> Response:
        return Response(UploadSerializer(_own_upload(request, upload_id)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, upload_id: int) -> Response:
        """Gives the upload up, and frees its space."""
        discard(_own_upload(request, upload_id))
        return Response(status=204)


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
