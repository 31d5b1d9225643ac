"""The work of review that reads the whole video."""

from granreview.events import record_event
from granreview.jobs import JobContext
from inference.engine.chains.grafts import add_grain, extend_track
from inference.engine.chains.preparation import prepare
from inference.review.ledger import ledger_of
from inference.review.log import check_seen, taking_turn
from inference.review.state import Delta
from inference.runs.models import Run
from inference.runs.progress import reporter


def scan(context: JobContext) -> None:
    if run := Run.objects.filter(pk=context.params["run"]).first():
        context.progress("Sorting the rows")
        prepare(ledger_of(run).chains.tracklets, run.video.open(), reporter(context))
        with context.finishing():
            record_event("review.ready", run.project_id, None, run=run.pk, video=run.video_id)


def follow(context: JobContext) -> None:
    params, actor = context.params, context.job.created_by
    run, track = Run.objects.get(pk=params["run"]), params["track"]
    chains, source, report = ledger_of(run).chains, run.video.open(), reporter(context)
    if track is None:
        chain, rows = add_grain(
            chains, source, params["frame"], params["outline_px"], params["label"], report
        )
    else:
        chain, rows = extend_track(chains, source, track, params["backwards"], report)
    assert actor
    with context.finishing() as result, taking_turn(run, actor) as turn:
        kind, track = ("extend", track) if track else ("add", turn.ledger.chains.next_id)
        check_seen(turn.ledger, [track], params["revision"])
        first, last = rows["frame"][[0, -1]].tolist()
        summary = f"{kind.capitalize()} track {track}, followed through frames {first}–{last}"
        turn.commit(kind, summary, Delta(chains={track: chain}), frame=first, tracklet=rows.tobytes())
        result |= {"track": track, "summary": summary}
