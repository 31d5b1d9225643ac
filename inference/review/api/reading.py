"""Looking at a review. Any member of the project may."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import partial

import cv2
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from annotation.videos.stills import still_rgb
from granreview.api.bodies import query_of
from granreview.errors import InputError
from granreview.jobs import JobSerializer
from granreview.models import Job
from granreview.permissions import get_project, user_of
from granreview.prepared import prepared
from inference.engine.chains import strips
from inference.engine.chains.chain import LAST_FRAME, stretches
from inference.engine.chains.edits import describe
from inference.engine.chains.grafts import not_followed
from inference.engine.chains.suspects import Suspect
from inference.engine.measure import Measurer
from inference.review import approval
from inference.review.api import serializers as s
from inference.review.api.access import get_run
from inference.review.ledger import NOT_UNDOABLE, Ledger, is_scanned, ledger_of
from inference.review.log import next_to_redo, next_to_undo
from inference.review.models import Review
from inference.review.standing import tallies_of
from inference.review.table import Json, header, track_rows
from inference.runs.api.runs import RunQuerySerializer
from inference.runs.tracks import settings_of

SUSPECTS_SENT = 200


@extend_schema(responses=s.ReviewSerializer)
@api_view(["GET"])
def overview(request: Request, run_id: int) -> Response:
    run = get_run(request, run_id)
    calibration_revision = run.video.calibration_revision
    if run.finished and is_scanned(run):
        ledger = ledger_of(run)
        tracks = track_rows(ledger, ledger.chains.all, calibration_revision)
        return Response(
            header(ledger, calibration_revision) | {"ready": True, "scan": None, "tracks": tracks}
        )
    review = Review.objects.filter(run=run).first()
    scan = JobSerializer(review.scan).data if review and review.scan else None
    seen = {"revision": 0, "calibration_revision": calibration_revision}
    return Response({**seen, "sign_off": None, "samples": [], "ready": False, "scan": scan, "tracks": []})


@extend_schema(parameters=[s.SuspectFilterSerializer], responses=s.SuspectQueueSerializer)
@api_view(["GET"])
def suspects(request: Request, run_id: int) -> Response:
    run, wanted = get_run(request, run_id), query_of(request, s.SuspectFilterSerializer)
    ledger = ledger_of(run)
    found = ledger.open_suspects(run.video.calibration_revision)
    chosen = [each for each in found if each.lead.kind == wanted.get("kind", each.lead.kind)]
    chosen = [each for each in chosen if wanted.get("track", each.tracks[0]) in each.tracks]
    failures = [error for params, error in _failed_follows(run.project_id) if params["run"] == run.pk]
    return Response(
        {
            "revision": ledger.revision,
            "suspects": [_suspect(ledger, each, failures) for each in chosen[:SUSPECTS_SENT]],
            "kinds": Counter(each.lead.kind for each in found),
            "by_track": Counter(track for each in found for track in each.tracks),
            "frames": sorted({max(each.lead.before, 0) for each in found}),
        }
    )


@prepared
def _failed_follows(project_id: int) -> QuerySet[Job, tuple[Json, str]]:
    failed = Job.objects.filter(project=project_id, kind="follow", state=Job.State.FAILED)
    return failed.values_list("params", "error")


def _suspect(ledger: Ledger, suspect: Suspect, failures: Iterable[str]) -> Json:
    lead, reasons, edit = suspect.lead, suspect.reasons, None
    if lead.fix and lead.fix.kind == "extend":  # What has been tried in vain is not proposed again.
        backwards = lead.fix.last != LAST_FRAME
        failure = not_followed(lead.fix.tracks[0], lead.fix.last if backwards else lead.fix.first, backwards)
        if failure in failures:
            lead, reasons = replace(lead, fix=None), [reasons[0], failure, *reasons[1:]]
    if lead.fix:
        edit = {"kind": lead.fix.kind, "tracks": lead.fix.tracks, "first": lead.fix.first}
        edit |= {"links": [vars(link) for link in lead.fix.links]}
        edit |= {"last": lead.fix.last} if lead.fix.last != LAST_FRAME else {}
    return {
        "key": suspect.key,
        "kind": lead.kind,
        "weight": round(lead.weight, 2),
        "reasons": reasons[:4],
        "tracks": suspect.tracks,
        "before": lead.before,
        "after": lead.after,
        "x_px": round(lead.point.real, 1),
        "y_px": round(lead.point.imag, 1),
        "size_px": round(max(ledger.chains.live[track].diameter_px for track in lead.tracks), 1),
        "proposal": describe(lead.fix) if lead.fix else "Keep it as it is",
        "edit": edit,
    }


@extend_schema(parameters=[s.LogQuerySerializer], responses=s.ReviewLogSerializer)
@api_view(["GET"])
def log(request: Request, run_id: int) -> Response:
    ledger, limit = ledger_of(get_run(request, run_id)), query_of(request, s.LogQuerySerializer)["limit"]
    entries = [
        vars(step) | {"undoable": step.kind not in NOT_UNDOABLE, "undone": step.revision in ledger.undone}
        for step in ledger.steps[::-1][:limit]
    ]
    ahead = {"undo": next_to_undo(ledger, user_of(request)), "redo": next_to_redo(ledger, user_of(request))}
    named = {kind: revision and ledger.steps[revision - 1].summary for kind, revision in ahead.items()}
    return Response(s.ReviewLogSerializer({"entries": entries, **named}).data)


@extend_schema(responses=s.ChainCurvesSerializer)
@api_view(["GET"])
def curves(request: Request, run_id: int, track_id: int) -> Response:
    """The two curves that show a wrong link, and where the track's rows came from."""
    run = get_run(request, run_id)
    ledger = ledger_of(run)
    ledger.chains.get(track_id)
    poses, grains = ledger.tracks.track(track_id), ledger.tracks.grains()
    frames = poses["frame"].to_numpy()
    origins = np.array(poses["origin"] if "origin" in poses.column_names else ["tracked"] * len(frames))
    spans = [(ends, origin) for origin in set(origins) for ends in stretches(frames[origins == origin])]
    measurer = Measurer([poses], grains.filter(pc.equal(grains["track_id"], track_id)), settings_of(run))
    measured = pa.concat_tables([measurer.schema.empty_table(), *measurer])
    drawn = measured.select([f"translation_{measurer.unit}", "rotation_deg"]).columns
    translation, rotation_deg = (pc.if_else(pc.is_nan(each), None, each).to_pylist() for each in drawn)
    return Response(
        {
            "length_unit": measurer.unit,
            "frames": measured["frame"].to_numpy().tolist(),
            "translation": translation,
            "rotation_deg": rotation_deg,
            "spans": [{"origin": origin, "first": a, "last": b} for (a, b), origin in sorted(spans)],
        }
    )


@extend_schema(parameters=[s.StripQuerySerializer], responses={(200, "image/jpeg"): bytes})
@api_view(["GET"])
def strip(request: Request, run_id: int) -> HttpResponse:
    run, query = get_run(request, run_id), query_of(request, s.StripQuerySerializer)
    ledger, video, tracks = ledger_of(run), run.video, [int(track) for track in query["tracks"].split(",")]
    if missing := set(tracks) - ledger.chains.all.keys():
        raise InputError(f"There is no track {min(missing)}.")
    read: strips.ReadPictures = partial(strips.read_proxy, video.folder / "proxy.mp4", video.proxy_fps)
    if video.kind == video.Kind.PHOTO:
        read = lambda _: iter([(0, np.ascontiguousarray(still_rgb(video, 0)[..., ::-1]))])  # noqa: E731
    if "after" in query:
        before = query.get("before", query["after"] - 1)
        picture = strips.moment_strip(ledger.chains, tracks, before, query["after"], read)
    else:
        picture = strips.life_strip(ledger.chains, tracks[0], read)
    versions = ",".join(str(ledger.state.versions.get(track) or 0) for track in tracks)
    keep = "private, max-age=3600" if query.get("versions") == versions else "no-store"
    return HttpResponse(
        cv2.imencode(".jpg", picture)[1].tobytes(), "image/jpeg", headers={"Cache-Control": keep}
    )


@extend_schema(parameters=[s.SampleSizeSerializer], responses=s.ChainSampleSerializer)
@api_view(["GET"])
def sample(request: Request, run_id: int) -> Response:
    """The chains without open suspects or a verdict, and a random sample of them to check."""
    return Response(
        approval.draw_sample(get_run(request, run_id), **query_of(request, s.SampleSizeSerializer))
    )


@extend_schema(parameters=[RunQuerySerializer], responses=s.ReviewTallySerializer(many=True))
@api_view(["GET"])
def tallies(request: Request, project_id: int) -> Response:
    runs = get_project(request, project_id).runs.filter(**query_of(request, RunQuerySerializer))
    return Response(s.ReviewTallySerializer(tallies_of(runs).values(), many=True).data)
