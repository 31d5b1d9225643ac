"""Changing a review. Each request names the revision that its sender saw."""

from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from granreview.api.bodies import body_of
from granreview.errors import Conflict, InputError
from granreview.jobs import JobSerializer
from granreview.models import Role
from granreview.permissions import get_in_project, user_of
from inference.review import approval, editing, notes
from inference.review.api import serializers as s
from inference.review.api.access import get_run
from inference.review.ledger import is_scanned
from inference.review.lifecycle import start_scan
from inference.review.log import revert
from inference.review.models import Note
from inference.review.training_labels import send_frame

Change = s.ReviewChangeSerializer


@extend_schema(request=None, responses=JobSerializer)
@api_view(["POST"])
def scan(request: Request, run_id: int) -> Response:
    """Finds the suspects. This starts by itself when an analysis ends; call it if that job was lost."""
    run = get_run(request, run_id)
    if not run.finished or is_scanned(run):
        raise Conflict("The suspects are found once, after the analysis has finished.")
    return Response(JobSerializer(start_scan(run, user_of(request))).data)


@extend_schema(request=s.EditingSerializer, responses=Change)
@api_view(["POST"])
def edit(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(editing.apply_edit(run, user_of(request), **body_of(request, s.EditingSerializer)))


@extend_schema(request=s.EditingSerializer, responses=s.EditPreviewSerializer)
@api_view(["POST"])
def preview(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(editing.preview_edit(run, **body_of(request, s.EditingSerializer)))


@extend_schema(request=s.FollowingSerializer, responses=JobSerializer)
@api_view(["POST"])
def follow(request: Request, run_id: int) -> Response:
    """The edits "add" and "extend", which read the video and so are jobs."""
    run, body = get_run(request, run_id, Role.REVIEWER), body_of(request, s.FollowingSerializer)
    if body["edit"].kind not in ("add", "extend"):
        raise InputError("Only the edits add and extend follow a grain.")
    job = editing.start_following(
        run, user_of(request), body["revision"], edit=body["edit"], label=body.get("grain_label", "")
    )
    return Response(JobSerializer(job).data)


@extend_schema(request=s.RevertingSerializer, responses=Change)
@api_view(["POST"])
def undo(request: Request, run_id: int, redo: bool = False) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(revert(run, user_of(request), redo=redo, **body_of(request, s.RevertingSerializer)))


@extend_schema(request=s.DismissingSerializer, responses=Change)
@api_view(["POST"])
def dismiss(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(editing.dismiss(run, user_of(request), **body_of(request, s.DismissingSerializer)))


@extend_schema(request=s.JudgingSerializer, responses=Change)
@api_view(["POST"])
def judge(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(approval.judge(run, user_of(request), **body_of(request, s.JudgingSerializer)))


@extend_schema(request=s.BulkApprovalSerializer, responses=Change)
@api_view(["POST"])
def approve_clean(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(
        approval.approve_clean(run, user_of(request), **body_of(request, s.BulkApprovalSerializer))
    )


class SignOffView(APIView):
    @extend_schema(request=s.SeenCalibrationSerializer, responses=Change)
    def post(self, request: Request, run_id: int) -> Response:
        run = get_run(request, run_id, Role.SUPERVISOR)
        return Response(
            approval.sign_off(run, user_of(request), **body_of(request, s.SeenCalibrationSerializer))
        )

    @extend_schema(responses={200: Change})
    def delete(self, request: Request, run_id: int) -> Response:
        return Response(approval.reopen(get_run(request, run_id, Role.SUPERVISOR), user_of(request)))


@extend_schema(request=s.TrainingFrameSerializer, responses=s.SentLabelsSerializer)
@api_view(["POST"])
def training_labels(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id, Role.REVIEWER)
    return Response(send_frame(run, user_of(request), **body_of(request, s.TrainingFrameSerializer)))


class NotesView(APIView):
    @extend_schema(responses=s.NoteSerializer(many=True))
    def get(self, request: Request, run_id: int) -> Response:
        return Response(notes.notes_of(get_run(request, run_id)))

    @extend_schema(request=s.NewNoteSerializer, responses={204: None})
    def post(self, request: Request, run_id: int) -> Response:
        notes.add_note(get_run(request, run_id), user_of(request), **body_of(request, s.NewNoteSerializer))
        return Response(status=204)


@extend_schema(request=s.NoteStateSerializer, responses={204: None})
@api_view(["PUT"])
def note(request: Request, note_id: int) -> Response:
    found = get_in_project(request, Note.objects, note_id, Role.REVIEWER, via="run__project")
    notes.resolve_note(found, user_of(request), **body_of(request, s.NoteStateSerializer))
    return Response(status=204)
