from typing import TYPE_CHECKING, Any

from django.apps import AppConfig

if TYPE_CHECKING:
    from inference.engine.results import Result
    from inference.runs.models import Run
    from inference.runs.tracks import Tracks


class ReviewConfig(AppConfig):
    name = "inference.review"

    def ready(self) -> None:
        from granreview.jobs import Queue, register_job
        from inference.review.lifecycle import refuse_deleting_signed, start_scan
        from inference.runs.signals import run_deleting, run_finished
        from inference.runs.tracks import provide_tracks

        def scan(run: Run, **_: Any) -> None:
            start_scan(run, None)

        register_job("scan", Queue.INGEST, "inference.review.jobs.scan")
        register_job("follow", Queue.SHORT, "inference.review.jobs.follow")
        run_finished.connect(scan, weak=False)
        run_deleting.connect(refuse_deleting_signed)
        provide_tracks(_edited, _approved)


def _edited(run: Run, result: Result) -> Tracks:
    from inference.review.ledger import is_scanned, ledger_of

    return ledger_of(run).tracks if is_scanned(run) or run.review_log.exists() else result


def _approved(run: Run) -> bool:
    from inference.review.standing import tallies_of

    tally = tallies_of(type(run).with_binned.filter(pk=run.pk)).get(run.pk)
    return bool(tally and 0 < tally.approved == tally.tracks)
