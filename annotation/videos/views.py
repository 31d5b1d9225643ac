from django.db.models import Count, Q, QuerySet
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField, get_video
from annotation.media.index import FrameIndex
from annotation.media.previews import jpeg
from annotation.models import Video
from annotation.uploads.actions import whole_upload
from annotation.videos import actions
from annotation.videos.stills import still_rgb
from granreview.api.bodies import body_of, query_of
from granreview.bin import move_to_bin
from granreview.files import serve_file
from granreview.jobs import JobSerializer
from granreview.models import Role
from granreview.permissions import get_project, user_of

_JPEG = {(200, "image/jpeg"): OpenApiTypes.BINARY}


class VideoSerializer(serializers.ModelSerializer):
    tags = serializers.ListField(child=serializers.CharField(max_length=100), max_length=50)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    calibration = serializers.DictField(read_only=True)
    labelled_frames = serializers.IntegerField(read_only=True)

    class Meta:
        model = Video
        read_only_fields = [
            *("id", "project", "kind", "width_px", "height_px", "frame_count", "file_fps", "variable_rate"),
            *("proxy_fps", "white_level", "notes", "labelled_frames", "calibration", "calibration_revision"),
            "created_at",
        ]
        fields = ["name", "tags", *read_only_fields]


class IngestSerializer(serializers.Serializer):
    upload = IdField()
    images_as = serializers.ChoiceField(["sequence", "photos"], default="sequence")


class FrameTimesSerializer(serializers.Serializer):
    times_s = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="The file's clock"
    )


class StillQuerySerializer(serializers.Serializer):
    black = serializers.IntegerField(min_value=0, max_value=65535, required=False)
    white = serializers.IntegerField(min_value=0, max_value=65535, required=False)


def _counted(videos: QuerySet[Video]) -> QuerySet[Video]:
    return videos.annotate(labelled_frames=Count("frames", filter=Q(frames__outline_count__gt=0))).order_by(
        "id"
    )


def _answer(video: Video) -> Response:
    return Response(VideoSerializer(_counted(Video.objects.filter(pk=video.pk)).get()).data)


class Videos(APIView):
    @extend_schema(responses=VideoSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        videos = Video.objects.filter(project=get_project(request, project_id))
        return Response(VideoSerializer(_counted(videos), many=True).data)

    @extend_schema(request=IngestSerializer, responses={202: JobSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project, user = get_project(request, project_id), user_of(request)
        body = body_of(request, IngestSerializer)
        job = actions.start_ingest(whole_upload(project, user, body["upload"]), user, body["images_as"])
        return Response(JobSerializer(job).data, status=202)


class OneVideo(APIView):
    @extend_schema(responses=VideoSerializer)
    def get(self, request: Request, video_id: int) -> Response:
        return _answer(get_video(request, video_id))

    @extend_schema(request=VideoSerializer, responses=VideoSerializer)
    def patch(self, request: Request, video_id: int) -> Response:
        video = get_video(request, video_id)
        actions.change_video(video, user_of(request), **body_of(request, VideoSerializer, partial=True))
        return _answer(video)

    @extend_schema(responses={204: None}, description="Moves it to the project's bin.")
    def delete(self, request: Request, video_id: int) -> Response:
        move_to_bin(get_video(request, video_id, Role.SUPERVISOR), user_of(request))
        return Response(status=204)


@extend_schema(responses={(200, "video/mp4"): OpenApiTypes.BINARY})
@api_view(["GET"])
def proxy(request: Request, video_id: int) -> HttpResponseBase:
    return serve_file(get_video(request, video_id).folder / "proxy.mp4", content_type="video/mp4")


@extend_schema(responses=_JPEG)
@api_view(["GET"])
def thumbnail(request: Request, video_id: int) -> HttpResponseBase:
    return serve_file(get_video(request, video_id).folder / "thumbnail.jpg", content_type="image/jpeg")


@extend_schema(responses=_JPEG)
@api_view(["GET"])
def filmstrip(request: Request, video_id: int) -> HttpResponseBase:
    return serve_file(get_video(request, video_id).folder / "filmstrip.jpg", content_type="image/jpeg")


@extend_schema(responses=FrameTimesSerializer)
@api_view(["GET"])
def times(request: Request, video_id: int) -> Response:
    video = get_video(request, video_id)
    timed = video.kind == Video.Kind.VIDEO
    return Response({"times_s": FrameIndex.beside(video.source_path).times_s if timed else None})


@extend_schema(parameters=[StillQuerySerializer], responses=_JPEG)
@api_view(["GET"])
def still(request: Request, video_id: int, frame: int) -> HttpResponse:
    video = get_video(request, video_id, frame=frame)
    window = query_of(request, StillQuerySerializer)
    # Always checked with the server: another data folder on the same port has its own video of this id.
    headers = {"ETag": f'"{video.created_at.timestamp()}"', "Cache-Control": "private, no-cache"}
    if request.headers.get("If-None-Match") == headers["ETag"]:
        return HttpResponse(status=304, headers=headers)
    return HttpResponse(jpeg(still_rgb(video, frame, **window)), content_type="image/jpeg", headers=headers)
