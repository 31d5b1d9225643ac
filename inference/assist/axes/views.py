from statistics import fmean

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.exceptions import PermissionDenied
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField, PixelsField, PointsField, TokenField, get_video
from granreview.api.bodies import body_of
from granreview.bin import move_to_bin
from granreview.models import Role
from granreview.permissions import get_in_project, require_role, user_of
from inference.assist.axes import actions
from inference.assist.axes.angles import marker_error_deg
from inference.assist.axes.matching import marked_axes, match_axes
from inference.assist.models import AxisSession, AxisStep
from inference.runs.models import Run
from inference.runs.tracks import tracks_of


class NewAxisSessionSerializer(serializers.Serializer):
    frame = IdField()
    shapes = serializers.ListField(child=TokenField(), allow_empty=False, max_length=actions.MAX_MARKS)
    interval_s = PixelsField(min_value=1e-6, default=5)
    last_frame = IdField(allow_null=True, default=None)


class AxisStepSerializer(serializers.ModelSerializer):
    centre_px = serializers.ListField(child=serializers.FloatField(), read_only=True)
    points = PointsField(allow_null=True, help_text="Two ends; null skips the step")

    class Meta:
        model = AxisStep
        read_only_fields = ["index", "grain", "frame", "centre_px", "radius_px", "lost", "skipped"]
        fields = ["points", *read_only_fields]

    def validate_points(self, points: list[list[float]] | None) -> list[list[float]] | None:
        if points and len(points) != 2:
            raise serializers.ValidationError("An axis has two ends.")
        return points


class AxisSessionSerializer(serializers.ModelSerializer):
    marker_name = serializers.CharField(source="marker.display_name", read_only=True)
    steps = AxisStepSerializer(many=True, read_only=True, help_text="Empty until the job is done")
    repeats = serializers.SerializerMethodField(help_text="How many marks have been made twice")
    marker_error_deg = serializers.SerializerMethodField(help_text="The standard deviation of one mark")

    class Meta:
        model = AxisSession
        fields = read_only_fields = [
            *("id", "video", "marker", "marker_name", "job", "created_at", "frame", "interval_frames"),
            *("steps", "repeats", "marker_error_deg"),
        ]

    def get_repeats(self, session: AxisSession) -> int:
        return len(actions.repeated_marks(list(session.steps.all())))

    def get_marker_error_deg(self, session: AxisSession) -> float | None:
        return marker_error_deg(actions.repeated_marks(list(session.steps.all())))


class MatchedAxisSerializer(serializers.Serializer):
    frame = serializers.IntegerField()
    grain = serializers.IntegerField(allow_null=True)
    points = PointsField()
    angle_deg = serializers.FloatField()
    guided = serializers.BooleanField()
    from_outline = serializers.BooleanField()
    track_id = serializers.IntegerField(allow_null=True)
    distance_px = serializers.FloatField(allow_null=True)
    marked_turn_deg = serializers.FloatField(allow_null=True, help_text="Since the grain's first axis")
    tracked_turn_deg = serializers.FloatField(allow_null=True)
    error_deg = serializers.FloatField(allow_null=True, help_text="Tracked minus marked, within ±90°")
    switched = serializers.BooleanField(help_text="On another track than the grain's first axis")


class MatchedAxesSerializer(serializers.Serializer):
    axes = MatchedAxisSerializer(many=True)
    compared = serializers.IntegerField(help_text="Guided axes with an error")
    mean_error_deg = serializers.FloatField(allow_null=True, help_text="Mean absolute, over those")


def _get_session(request: Request, session_id: int) -> AxisSession:
    sessions = AxisSession.objects.filter(video__binned_at=None)
    return get_in_project(request, sessions, session_id, via="video__project")


def _answer(session: AxisSession, status: int = 200) -> Response:
    fresh = AxisSession.objects.prefetch_related("steps").get(pk=session.pk)
    return Response(AxisSessionSerializer(fresh).data, status=status)


class Sessions(APIView):
    @extend_schema(responses=AxisSessionSerializer(many=True))
    def get(self, request: Request, video_id: int) -> Response:
        sessions = (
            get_video(request, video_id).axis_sessions.select_related("marker").prefetch_related("steps")
        )
        return Response(AxisSessionSerializer(sessions, many=True).data)

    @extend_schema(request=NewAxisSessionSerializer, responses={201: AxisSessionSerializer})
    def post(self, request: Request, video_id: int) -> Response:
        video = get_video(request, video_id)
        session = actions.start_session(video, user_of(request), **body_of(request, NewAxisSessionSerializer))
        return _answer(session, 201)


class OneSession(APIView):
    @extend_schema(responses=AxisSessionSerializer)
    def get(self, request: Request, session_id: int) -> Response:
        return _answer(_get_session(request, session_id))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, session_id: int) -> Response:
        """Its marks stay on their frames, as lines."""
        session = _get_session(request, session_id)
        if session.marker != request.user:
            require_role(session.video.project, user_of(request), Role.SUPERVISOR)
        move_to_bin(session, user_of(request))
        return Response(status=204)


@extend_schema(request=AxisStepSerializer, responses=AxisSessionSerializer)
@api_view(["PUT"])
def step(request: Request, session_id: int, index: int) -> Response:
    session = _get_session(request, session_id)
    if session.marker != request.user:
        raise PermissionDenied("A session measures one person's marks; start your own.")
    found = get_object_or_404(session.steps, index=index)
    actions.mark(found, user_of(request), body_of(request, AxisStepSerializer)["points"])
    return _answer(session)


@extend_schema(responses=MatchedAxesSerializer)
@api_view(["GET"])
def run_axes(request: Request, run_id: int) -> Response:
    run = get_in_project(request, Run.objects, run_id)
    axes = match_axes(marked_axes(run.video), tracks_of(run))
    errors_deg = [abs(axis.error_deg) for axis in axes if axis.guided and axis.error_deg is not None]
    summary = {"compared": len(errors_deg), "mean_error_deg": fmean(errors_deg) if errors_deg else None}
    return Response(MatchedAxesSerializer({"axes": axes, **summary}).data)
