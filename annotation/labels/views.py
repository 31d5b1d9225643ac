import json
from collections.abc import Iterable
from typing import Any

from django.db.models import Count, F, Q, QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import get_video
from annotation.labels import class_actions, edits, store
from annotation.labels.serializers import (
    FrameChangeSerializer,
    FrameHistoryQuerySerializer,
    FrameLabelsQuerySerializer,
    FrameLabelsSerializer,
    FrameRestoreSerializer,
    GroupIdsSerializer,
    LabelClassSerializer,
    LabelledFrameSerializer,
    SavedBatchSerializer,
    ShapeBatchSerializer,
)
from annotation.models import Change, LabelClass, LabelledFrame
from granreview.api.bodies import body_of, query_of
from granreview.models import Role
from granreview.permissions import get_in_project, get_project, user_of
from granreview.prepared import prepared

HISTORY_PAGE = 500
_FRAME_ROWS = LabelledFrameSerializer(many=True)  # Made once, which takes longer than using it.


def _with_shapes(shapes: Iterable[str], **others: Any) -> HttpResponse:
    """The shapes are JSON already; parsing and printing 3,000 of them again would take 200 ms."""
    content = f'{{"shapes":[{",".join(shapes)}],{json.dumps(others)[1:]}'
    return HttpResponse(content, content_type="application/json")


def _saved(change: Change) -> HttpResponse:
    shapes = store.texts(change.labelled_frame, change.before).values()
    return _with_shapes(shapes, revision=change.revision, deleted=change.deleted, clashes=change.clashes)


def _as_rows(frames: QuerySet[LabelledFrame]) -> QuerySet[LabelledFrame]:
    counted = frames.annotate(
        video_name=F("video__name"), open_comments=Count("comments", filter=Q(comments__resolved=False))
    )
    return counted.defer("flags", "extra").order_by("video", "frame")


def frame_rows(frames: QuerySet[LabelledFrame]) -> Any:
    return _FRAME_ROWS.to_representation(_as_rows(frames))


@prepared
def _frames_in_use(video_id: int) -> QuerySet[LabelledFrame]:
    frames = LabelledFrame.objects.filter(video=video_id)
    return _as_rows(frames.exclude(shape_count=0, proposal_count=0, assignee=None))


@extend_schema(parameters=[FrameLabelsQuerySerializer], responses=FrameLabelsSerializer)
@api_view(["GET"])
def labels(request: Request, video_id: int, frame: int) -> HttpResponse:
    video = get_video(request, video_id, frame=frame)
    # Read before the shapes, so the revision is never ahead of them and a client misses no event.
    labelled = video.frames.filter(frame=frame).first() or LabelledFrame()
    revision = query_of(request, FrameLabelsQuerySerializer).get("revision", labelled.revision)
    if revision < labelled.revision:
        shapes = [json.dumps(record) for record in store.records(labelled, revision).values()]
    else:
        shapes = list(store.texts(labelled).values()) if labelled.pk else []
    return _with_shapes(
        shapes,
        revision=min(revision, labelled.revision),
        status=labelled.status,
        assignee=labelled.assignee_id,
        next_group_id=video.last_group_id + 1,
    )


@extend_schema(request=ShapeBatchSerializer, responses=SavedBatchSerializer)
@api_view(["POST"])
def edit(request: Request, video_id: int, frame: int) -> HttpResponse:
    video = get_video(request, video_id, frame=frame)
    return _saved(edits.apply_edits(video, frame, user_of(request), **body_of(request, ShapeBatchSerializer)))


@extend_schema(parameters=[FrameHistoryQuerySerializer], responses=FrameChangeSerializer(many=True))
@api_view(["GET"])
def history(request: Request, video_id: int, frame: int) -> Response:
    video = get_video(request, video_id, frame=frame)
    changes = Change.objects.filter(labelled_frame__video=video, labelled_frame__frame=frame)
    if before := query_of(request, FrameHistoryQuerySerializer).get("before"):
        changes = changes.filter(revision__lt=before)
    page = changes.select_related("author").defer("before", "deleted", "clashes")[:HISTORY_PAGE]
    return Response(FrameChangeSerializer(page, many=True).data)


@extend_schema(request=FrameRestoreSerializer, responses=SavedBatchSerializer)
@api_view(["POST"])
def restore(request: Request, video_id: int, frame: int) -> HttpResponse:
    video = get_video(request, video_id, frame=frame)
    return _saved(edits.restore(video, frame, user_of(request), **body_of(request, FrameRestoreSerializer)))


@extend_schema(responses=LabelledFrameSerializer(many=True))
@api_view(["GET"])
def labelled_frames(request: Request, video_id: int) -> Response:
    return Response(_FRAME_ROWS.to_representation(_frames_in_use(get_video(request, video_id).pk)))


@extend_schema(request=GroupIdsSerializer, responses=GroupIdsSerializer)
@api_view(["POST"])
def group_ids(request: Request, video_id: int) -> Response:
    """Reserves consecutive ids, so that two people never give one to two grains."""
    video = get_video(request, video_id)
    taken = store.take_group_ids(video, body_of(request, GroupIdsSerializer)["count"])
    return Response({"count": len(taken), "first": taken.start})


class Classes(APIView):
    @extend_schema(responses=LabelClassSerializer(many=True))
    def get(self, request: Request, project_id: int) -> Response:
        return Response(LabelClassSerializer(get_project(request, project_id).label_classes, many=True).data)

    @extend_schema(request=LabelClassSerializer, responses={201: LabelClassSerializer})
    def post(self, request: Request, project_id: int) -> Response:
        project = get_project(request, project_id)
        added = class_actions.add_class(project, user_of(request), **body_of(request, LabelClassSerializer))
        return Response(LabelClassSerializer(added).data, status=201)


class OneClass(APIView):
    @extend_schema(request=LabelClassSerializer, responses=LabelClassSerializer)
    def patch(self, request: Request, class_id: int) -> Response:
        label_class = get_in_project(request, LabelClass.objects, class_id)
        body = body_of(request, LabelClassSerializer, partial=True)
        if body.get("name", label_class.name) != label_class.name:  # Rewrites everyone's frames.
            get_project(request, label_class.project_id, Role.SUPERVISOR)
        class_actions.change_class(label_class, user_of(request), **body)
        return Response(LabelClassSerializer(label_class).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, class_id: int) -> Response:
        class_actions.delete_class(get_in_project(request, LabelClass.objects, class_id), user_of(request))
        return Response(status=204)
