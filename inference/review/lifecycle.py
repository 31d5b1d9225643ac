"""What review does when a run finishes, or is about to be deleted."""

from typing import Any

from django.db import transaction

from granreview.errors import Conflict
from granreview.jobs import start_job
from granreview.models import Job, User
from inference.review.models import Review
from inference.runs.models import Run


def lock_review(run: Run) -> Review:
    """Call inside a transaction."""
    return Review.objects.select_for_update().get_or_create(
        run=run, defaults={"tracks": run.track_count or 0}
    )[0]


@transaction.atomic
def start_scan(run: Run, actor: User | None) -> Job:
    review = lock_review(run)
    if not (review.scan and review.scan.is_active):
        title = f"Finding suspects in {run.video.name}"
        review.scan = start_job("scan", run.project, actor, title=title, run=run.pk, video=run.video_id)
        review.save()
    return review.scan


def refuse_deleting_signed(run: Run, **_: Any) -> None:
    if Review.objects.filter(run=run, signed_off=True).exists():
        raise Conflict(f"{run} is signed off; reopen it in Review before deleting it.")
