"""A video's clock, calibration and filter."""

import json

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from annotation.api import IdField, get_video
from annotation.models import Video
from annotation.uploads.actions import whole_upload
from granreview.api.bodies import body_of
from granreview.files import attachment_header
from granreview.jobs import JobSerializer, start_job
from granreview.models import Role
from granreview.permissions import user_of
from inference.engine.measure import Calibration, parse_calibration
from inference.reports import calibrating
from inference.reports.api.bodies import answer
from inference.reports.preview import CalibrationPreview, preview_calibration


class SavedCalibration(BaseModel):
    calibration: Calibration
    revision: int
    rig_job: int | None  # While the reference frame has not been followed through the video.


class CalibrationEditSerializer(serializers.Serializer):
    calibration = serializers.DictField(help_text="A Calibration")
    revision = IdField(help_text="The revision that was edited")


class ChessboardsSerializer(serializers.Serializer):
    upload = IdField()
    corners = serializers.ListField(
        child=serializers.IntegerField(min_value=3, max_value=50),
        min_length=2,
        max_length=2,
        help_text="Inner corners",
    )


def _saved(video: Video) -> Response:
    job = calibrating.rig_job(video) if calibrating.rig_is_missing(video) else None
    calibration = calibrating.calibration_of(video)
    return answer(
        SavedCalibration(
            calibration=calibration, revision=video.calibration_revision, rig_job=job.pk if job else None
        )
    )


class CalibrationView(APIView):
    @extend_schema(responses=SavedCalibration)
    def get(self, request: Request, video_id: int) -> Response:
        return _saved(get_video(request, video_id))

    @extend_schema(request=CalibrationEditSerializer, responses=SavedCalibration)
    def put(self, request: Request, video_id: int) -> Response:
        """A change makes approvals stale, so it takes a reviewer."""
        video, body = get_video(request, video_id, Role.REVIEWER), body_of(request, CalibrationEditSerializer)
        calibration = parse_calibration(body["calibration"]).for_picture(*video.size_px)
        preview_calibration(video, calibration)
        calibrating.save_calibration(video, user_of(request), calibration, body["revision"])
        return _saved(video)


@extend_schema(request=dict, responses=CalibrationPreview)
@api_view(["POST"])
def preview(request: Request, video_id: int) -> Response:
    """Checks a Calibration and says what it would mean. Saves nothing."""
    video = get_video(request, video_id)
    return answer(preview_calibration(video, parse_calibration(request.data).for_picture(*video.size_px)))


@extend_schema(responses=Calibration)
@api_view(["GET"])
def download(request: Request, video_id: int) -> HttpResponse:
    """For `granreview analyze --calibration`."""
    video = get_video(request, video_id)
    text = json.dumps(calibrating.calibration_of(video).as_json(), indent=2)
    headers = {"Content-Disposition": attachment_header(f"{video.stem} calibration.json")}
    return HttpResponse(text, "application/json", headers=headers)


@extend_schema(request=ChessboardsSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def lens(request: Request, video_id: int) -> Response:
    """The job's result holds the lens, each picture's residual and the share of the view covered."""
    video, user = get_video(request, video_id, Role.REVIEWER), user_of(request)
    body = body_of(request, ChessboardsSerializer)
    whole_upload(video.project, user, body["upload"])
    job = start_job("lens", video.project, user, title="Calibrating the lens", video=video.pk, **body)
    return Response(JobSerializer(job).data, 202)
