from django.db.models import Q
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField, PixelsField, get_video
from annotation.labels.serializers import LabelledFrameSerializer
from annotation.labels.views import frame_rows
from annotation.models import Comment, LabelledFrame
from annotation.work import actions
from granreview.api.bodies import body_of, query_of
from granreview.models import Role, User
from granreview.permissions import get_in_project, get_project, require_role, user_of


class AssignmentSerializer(serializers.Serializer):
    frames = serializers.ListField(child=IdField(), allow_empty=False, max_length=10_000)
    assignee = serializers.PrimaryKeyRelatedField(
        queryset=User.objects.all(), allow_null=True, pk_field=IdField()
    )


class WorkQueueQuerySerializer(serializers.Serializer):
    status = serializers.ChoiceField(LabelledFrame.Status.choices, required=False)
    mine = serializers.BooleanField(default=False)


class FrameStepSerializer(serializers.Serializer):
    action = serializers.ChoiceField(list(actions.STEPS))
    revision = IdField(required=False, help_text="Refused if the frame has changed since this one")


class FrameCommentSerializer(serializers.ModelSerializer):
    author_name = serializers.CharField(source="author.display_name", read_only=True)
    x_px = PixelsField()
    y_px = PixelsField()

    class Meta:
        model = Comment
        read_only_fields = ["id", "author", "author_name", "created_at", "resolved"]
        fields = ["x_px", "y_px", "text", *read_only_fields]


class FrameCommentStateSerializer(serializers.Serializer):
    resolved = serializers.BooleanField()


@extend_schema(request=AssignmentSerializer, responses={204: None})
@api_view(["POST"])
def assignments(request: Request, video_id: int) -> Response:
    video = get_video(request, video_id, Role.SUPERVISOR)
    actions.assign(video, user_of(request), **body_of(request, AssignmentSerializer))
    return Response(status=204)


@extend_schema(parameters=[WorkQueueQuerySerializer], responses=LabelledFrameSerializer(many=True))
@api_view(["GET"])
def queue(request: Request, project_id: int) -> Response:
    frames = LabelledFrame.objects.filter(
        video__project=get_project(request, project_id), video__binned_at=None
    )
    query = query_of(request, WorkQueueQuerySerializer)
    frames = frames.exclude(Q(assignee=None) & Q(status=LabelledFrame.Status.OPEN))
    if "status" in query:
        frames = frames.filter(status=query["status"])
    return Response(frame_rows(frames.filter(assignee=user_of(request)) if query["mine"] else frames))


@extend_schema(request=FrameStepSerializer, responses=LabelledFrameSerializer)
@api_view(["POST"])
def status(request: Request, video_id: int, frame: int) -> Response:
    video = get_video(request, video_id, frame=frame)
    body, row = body_of(request, FrameStepSerializer), video.frames.filter(frame=frame)
    if body["action"] in ("accept", "return") or row.filter(status=LabelledFrame.Status.ACCEPTED).exists():
        require_role(video.project, user_of(request), Role.REVIEWER)
    actions.take_step(video, frame, user_of(request), **body)
    return Response(frame_rows(row)[0])


class Comments(APIView):
    @extend_schema(responses=FrameCommentSerializer(many=True))
    def get(self, request: Request, video_id: int, frame: int) -> Response:
        video = get_video(request, video_id, frame=frame)
        comments = Comment.objects.filter(labelled_frame__video=video, labelled_frame__frame=frame)
        return Response(FrameCommentSerializer(comments.select_related("author"), many=True).data)

    @extend_schema(request=FrameCommentSerializer, responses={201: FrameCommentSerializer})
    def post(self, request: Request, video_id: int, frame: int) -> Response:
        video = get_video(request, video_id, frame=frame)
        added = actions.add_comment(
            video, frame, user_of(request), **body_of(request, FrameCommentSerializer)
        )
        return Response(FrameCommentSerializer(added).data, status=201)


@extend_schema(request=FrameCommentStateSerializer, responses=FrameCommentSerializer)
@api_view(["PATCH"])
def comment(request: Request, comment_id: int) -> Response:
    found = get_in_project(request, Comment.objects, comment_id, via="labelled_frame__video__project")
    actions.resolve_comment(found, user_of(request), **body_of(request, FrameCommentStateSerializer))
    return Response(FrameCommentSerializer(found).data)
