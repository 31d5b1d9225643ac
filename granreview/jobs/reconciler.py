"""Puts right what a killed worker or a lost message leaves behind."""

import shutil
from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from granreview.jobs.actions import requeue_job, send_to_worker
from granreview.models import Job


def stale_jobs(state: Job.State, after_s: float | None = None) -> list[Job]:
    cutoff = timezone.now() - timedelta(seconds=settings.JOB_STALE_AFTER_S if after_s is None else after_s)
    return list(Job.objects.filter(state=state, heartbeat_at__lte=cutoff).order_by("id").select_for_update())


@transaction.atomic
def requeue_silent_jobs() -> None:
    for job in stale_jobs(Job.State.RUNNING):
        requeue_job(job)


@transaction.atomic
def resend_queued_jobs(after_s: float | None = None) -> None:
    """A second message for one job is harmless: only one claim can succeed."""
    for job in stale_jobs(Job.State.QUEUED, after_s):
        Job.objects.filter(pk=job.pk).update(heartbeat_at=timezone.now())
        send_to_worker(job)


def sweep_scratch() -> None:
    folders = list((settings.DATA_DIR / "scratch").glob("*"))  # Listed first: a token precedes its folder.
    in_use = {str(token) for token in Job.objects.exclude(token=None).values_list("token", flat=True)}
    for folder in folders:
        if folder.name not in in_use:
            shutil.rmtree(folder, ignore_errors=True)
