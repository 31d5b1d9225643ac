"""Puts right what a killed worker or a lost message leaves behind."""

from datetime import timedelta

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from granreview.jobs.actions import requeue_job, send_to_worker, waiting_in
from granreview.jobs.registry import Queue
from granreview.models import Job

REMINDERS_AT_ONCE = 8


@transaction.atomic
def requeue_silent_jobs() -> None:
    cutoff = timezone.now() - timedelta(seconds=settings.JOB_STALE_AFTER_S)
    silent = Job.objects.filter(state=Job.State.RUNNING, heartbeat_at__lte=cutoff)
    for job in silent.order_by("id").select_for_update():
        requeue_job(job)


def remind_workers(after_s: float | None = None) -> None:
    """Only of the head of each queue, so that days of waiting analyses do not flood the broker."""
    cutoff = timezone.now() - timedelta(seconds=settings.JOB_STALE_AFTER_S if after_s is None else after_s)
    for queue in Queue:
        for job in waiting_in(queue)[:REMINDERS_AT_ONCE]:
            overdue = Job.objects.filter(pk=job.pk, state=Job.State.QUEUED, heartbeat_at__lte=cutoff)
            if job.heartbeat_at <= cutoff and overdue.update(heartbeat_at=timezone.now()):
                send_to_worker(job)
