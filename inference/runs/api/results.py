"""Reading a run: frame windows, one track's curves, and the CSV."""

import numpy as np
import pyarrow as pa
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, StreamingHttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from granreview.api.bodies import query_of
from granreview.errors import Conflict, InputError
from granreview.files import attachment_header
from granreview.permissions import permitted
from granreview.prepared import prepared
from inference.engine.measure import Measurer
from inference.engine.measure.csv_text import csv_chunks
from inference.runs.models import Run
from inference.runs.tracks import is_approved, settings_of, tracks_of
from inference.runs.windows import MAX_FRAMES, read_window

MAX_INT32 = 2**31 - 1


class WindowQuerySerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, max_value=MAX_INT32)
    stop = serializers.IntegerField(min_value=0, max_value=MAX_INT32, help_text="Exclusive")


class CurvesSerializer(serializers.Serializer):
    track_id = serializers.IntegerField()
    label = serializers.CharField()  # type: ignore[assignment]
    length_unit = serializers.ChoiceField(["mm", "px"])
    columns = serializers.DictField(
        child=serializers.ListField(child=serializers.FloatField(allow_null=True)),
        help_text="The numeric columns of the CSV, for this track",
    )


@prepared
def _runs(run_id: int) -> QuerySet[Run]:
    return Run.objects.filter(pk=run_id).select_related("project", "job", "video__project")


def _run(request: Request, run_id: int) -> Run:
    return permitted(request, _runs(run_id))


@extend_schema(parameters=[WindowQuerySerializer], responses={(200, "application/octet-stream"): bytes})
@api_view(["GET"])
def window(request: Request, run_id: int) -> HttpResponse:
    run, frames = _run(request, run_id), query_of(request, WindowQuerySerializer)
    if not 0 <= frames["stop"] - frames["start"] <= MAX_FRAMES:
        raise InputError(f"A window runs forwards, over at most {MAX_FRAMES} frames.")
    packed, _ = read_window(run, **frames)
    return HttpResponse(packed, "application/octet-stream", headers={"Cache-Control": "no-store"})


@extend_schema(responses=CurvesSerializer)
@api_view(["GET"])
def curves(request: Request, run_id: int, track_id: int) -> Response:
    run = _run(request, run_id)
    tracks = tracks_of(run)
    poses = tracks.track(min(track_id, MAX_INT32))
    if not poses.num_rows:
        raise Http404
    last_frame = poses["frame"][-1].as_py()
    _, grains = tracks.window(last_frame, last_frame + 1)
    label = grains["label"][grains["track_id"].to_pylist().index(track_id)].as_py()
    settings = settings_of(run)
    measurer = Measurer([poses], grains, settings)
    if run.finished:  # One track's own frames can suggest another rate than the CSV's, which sees them all.
        whole_run = Measurer(tracks.blocks(), grains, settings)
        measurer.clock, measurer.filter = whole_run.clock, whole_run.filter
    measured = pa.concat_tables([measurer.schema.empty_table(), *measurer])
    numeric = [field.name for field in measured.schema if not pa.types.is_dictionary(field.type)]
    columns = {name: _with_nulls(measured[name]) for name in numeric}
    return Response({"track_id": track_id, "label": label, "length_unit": measurer.unit, "columns": columns})


def _with_nulls(column: pa.ChunkedArray) -> list[float | None]:
    values = column.cast(pa.float64()).to_numpy().round(6)
    return pa.array(values, mask=~np.isfinite(values)).to_pylist()


@extend_schema(responses={(200, "text/csv"): bytes})
@api_view(["GET"])
def measurements(request: Request, run_id: int) -> StreamingHttpResponse:
    """Every track, reviewed or not, with the video's calibration and capture rate as they are now."""
    run = _run(request, run_id)
    if not run.finished:
        raise Conflict("The measurements can be downloaded once the analysis has finished.")
    tracks = tracks_of(run)
    measurer = Measurer(tracks.blocks(), tracks.grains(), settings_of(run))
    chunks = csv_chunks(measurer, measurer.schema)
    ending = "" if is_approved(run) else "-draft"
    disposition = attachment_header(f"{run.video.stem}-run{run.pk}-measurements{ending}.csv")
    headers = {"Content-Disposition": disposition, "Cache-Control": "no-store"}
    return StreamingHttpResponse(chunks, content_type="text/csv; charset=utf-8", headers=headers)
