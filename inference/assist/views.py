from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.api import BoxField, IdField, PixelsField, PointsField, TokenField, get_video
from annotation.formats.shapes import MAX_LABEL_LENGTH, MAX_SHAPES
from annotation.models import Video
from granreview.api.bodies import body_of
from granreview.jobs import JobSerializer
from granreview.permissions import user_of
from inference.assist import actions, link

MAX_CLICKS = 50


def _point_field(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=PixelsField(), min_length=2, max_length=2, **options)


def _levels_field() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=65535),
        min_length=2,
        max_length=2,
        validators=[_check_levels],
        allow_null=True,
        default=None,
        help_text="The levels that SAM sees as black and white, in footage of more than 8 bits",
    )


def _check_levels(levels: list[int]) -> None:
    if levels != sorted(set(levels)):
        raise serializers.ValidationError("The black level must be below the white level.")


class AssistStatusSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["idle", "loading", "ready", "unavailable"])
    detail = serializers.CharField()


class AssistPrepareSerializer(serializers.Serializer):
    near = _point_field(required=False, help_text="Where to begin in a large picture")
    levels = _levels_field()


class AssistPreparedSerializer(AssistStatusSerializer):
    encoded = serializers.BooleanField(help_text="A click near that point is answered at once")


class AssistPromptSerializer(serializers.Serializer):
    points = serializers.ListField(child=_point_field(), max_length=MAX_CLICKS, default=list)
    include = serializers.ListField(child=serializers.BooleanField(), max_length=MAX_CLICKS, default=list)
    box = BoxField(allow_null=True, default=None)
    levels = _levels_field()

    def validate(self, data: dict[str, Any]) -> dict[str, Any]:
        if len(data["points"]) != len(data["include"]) or not (data["box"] or any(data["include"])):
            raise serializers.ValidationError("Click on the grain or draw a box round it first.")
        return {"points_px": data.pop("points"), "box_px": data.pop("box"), **data}


class AssistOutlineSerializer(serializers.Serializer):
    points = PointsField(help_text="Empty where SAM sees nothing")
    score = serializers.FloatField()


class ProposeSerializer(serializers.Serializer):
    source = serializers.ChoiceField(["sam", "model"])  # type: ignore[assignment]
    region = BoxField(
        allow_null=True, default=None, help_text="Null: the labelled regions, or else everything"
    )
    grain_px = PixelsField(min_value=4, max_value=5000, allow_null=True, default=None)
    label = serializers.CharField(max_length=MAX_LABEL_LENGTH, default="grain")  # type: ignore[assignment]
    levels = _levels_field()


class CarrySerializer(serializers.Serializer):
    to_frame = IdField()
    shapes = serializers.ListField(child=TokenField(), max_length=MAX_SHAPES, allow_null=True, default=None)


class SuggestSerializer(serializers.Serializer):
    strategy = serializers.ChoiceField(["every", "uncertain"])
    count = serializers.IntegerField(min_value=1, max_value=1000, default=5)
    every = IdField(allow_null=True, default=None, help_text="Null spreads them over the video")


def _picture(video: Video, frame: int, levels: list[int] | None) -> dict[str, Any]:
    levels = levels if video.white_level > 255 else None
    return {"source": str(video.source_path), "frame": frame, "size_px": video.size_px, "levels": levels}


@extend_schema(responses=AssistStatusSerializer)
@api_view(["GET"])
def status(request: Request) -> Response:
    try:
        return Response(link.ask("status"))
    except link.Unavailable as error:
        return Response({"state": "unavailable", "detail": error.detail})


@extend_schema(request=AssistPrepareSerializer, responses=AssistPreparedSerializer)
@api_view(["POST"])
def prepare(request: Request, video_id: int, frame: int) -> Response:
    """Starts encoding the frame and returns at once."""
    video = get_video(request, video_id, frame=frame)
    body = body_of(request, AssistPrepareSerializer)
    near = body.get("near", [video.width_px / 2, video.height_px / 2])
    try:
        return Response(link.ask("prepare", near=near, **_picture(video, frame, body["levels"])))
    except link.Unavailable as error:
        return Response({"state": "unavailable", "detail": error.detail, "encoded": False})


@extend_schema(request=AssistPromptSerializer, responses=AssistOutlineSerializer)
@api_view(["POST"])
def outline(request: Request, video_id: int, frame: int) -> Response:
    video = get_video(request, video_id, frame=frame)
    prompt = body_of(request, AssistPromptSerializer)
    return Response(link.ask("outline", **(prompt | _picture(video, frame, prompt["levels"]))))


@extend_schema(request=ProposeSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def propose(request: Request, video_id: int, frame: int) -> Response:
    video = get_video(request, video_id, frame=frame)
    job = actions.start_proposing(video, frame, user_of(request), **body_of(request, ProposeSerializer))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(request=CarrySerializer, responses={202: JobSerializer})
@api_view(["POST"])
def carry(request: Request, video_id: int, frame: int) -> Response:
    video = get_video(request, video_id, frame=frame)
    job = actions.start_carrying(video, frame, user_of(request), **body_of(request, CarrySerializer))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(request=SuggestSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def suggest(request: Request, video_id: int) -> Response:
    video = get_video(request, video_id)
    job = actions.start_suggesting(video, user_of(request), **body_of(request, SuggestSerializer))
    return Response(JobSerializer(job).data, status=202)
