"""Every change of a job's state. Each is a conditional UPDATE, so of two racing processes one wins."""

import logging
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from granreview.events import record_event
from granreview.jobs.registry import KINDS, Queue
from granreview.jobs.serializers import JobSerializer
from granreview.models import Event, Job, Project, User
lazy from granreview.celery import app

logger = logging.getLogger(__name__)
State = Job.State


@transaction.atomic
def start_job(
    kind: str, project: Project, actor: User | None, /, *, title: str, after: Job | None = None, **params: Any
) -> Job:
    """Queue a job with JSON `params`. With `after`, it waits for that job and ends if that one fails."""
    if kind not in KINDS:
        raise LookupError(f"No app registered the job kind {kind!r}.")
    job = Job.objects.create(
        project=project, kind=kind, title=title[:400], params=params, after=after, created_by=actor
    )
    _announce(job, actor)
    send_to_worker(job)
    return job


def send_to_worker(job: Job) -> None:
    """If the broker is down or loses the message, the reconciler sends it again."""

    def send() -> None:
        queue = KINDS[job.kind].queue.value
        try:
            app.send_task("take_jobs", [queue], queue=queue, retry=False)
        except Exception as error:  # Each transport has errors of its own.
            logger.warning("Could not tell the workers of job %s: %s", job.pk, error)

    transaction.on_commit(send)


def waiting_in(queue: Queue) -> QuerySet[Job]:
    """The jobs that could begin now, oldest first: one that was interrupted keeps its place."""
    kinds = [name for name, kind in KINDS.items() if kind.queue == queue]
    queued = Job.objects.filter(state=State.QUEUED, kind__in=kinds)
    return queued.exclude(after__state__in=Job.ACTIVE).order_by("id")


@transaction.atomic
def claim_job(job_id: int) -> Job | None:
    """Begin an attempt, unless the job was taken or cancelled, or must still wait for another."""
    queued = Job.objects.filter(pk=job_id, state=State.QUEUED)
    earlier = Job.objects.filter(followers__in=queued).first()
    if earlier and earlier.state != State.DONE:
        if not earlier.is_active:
            _end(queued, State(earlier.state), error=earlier.error)
        return None
    now = timezone.now()
    attempt = {"token": uuid4(), "attempts": F("attempts") + 1, "started_at": now, "heartbeat_at": now}
    return _change(queued, state=State.RUNNING, stage="Starting", **attempt)


def attempt_of(job: Job) -> QuerySet[Job]:
    """The job's row for as long as this attempt owns it; empty once cancelled, requeued or ended."""
    return Job.objects.filter(pk=job.pk, state=State.RUNNING, token=job.token)


def beat(job: Job) -> bool:
    return bool(attempt_of(job).update(heartbeat_at=timezone.now()))


@transaction.atomic
def report_progress(job: Job, **progress: Any) -> bool:
    if not attempt_of(job).update(**progress):
        return False
    current = Job.objects.get(pk=job.pk)
    Job.objects.filter(pk=job.pk).update(progress_event=_announce(current).number)
    return True


def finish_job(job: Job, result: dict[str, Any]) -> bool:
    return bool(_end(attempt_of(job), State.DONE, result=result))


def fail_job(job: Job, error: str) -> None:
    _end(attempt_of(job), State.FAILED, error=error)


def cancel_job(job: Job, actor: User | None) -> None:
    """Takes effect at once: the attempt can write no more, and its worker stops it at the next heartbeat."""
    _end(Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE), State.CANCELLED, actor)


@transaction.atomic
def requeue_job(job: Job, *, counted: bool = True) -> None:
    """After its process or worker died. An orderly shutdown is not `counted` against the job."""
    if counted and job.attempts >= settings.JOB_MAX_ATTEMPTS:
        fail_job(job, f"The job was interrupted {job.attempts} times; the server may be short of memory.")
        return
    fresh = {"stage": "", "done": 0, "total": None, "seconds_left": None, "losses": [], "frames_ready": None}
    attempts = job.attempts if counted else job.attempts - 1
    if _change(attempt_of(job), state=State.QUEUED, token=None, attempts=attempts, **fresh):
        send_to_worker(job)


@transaction.atomic
def _end(row: QuerySet[Job], state: State, actor: User | None = None, **outcome: Any) -> Job | None:
    job = _change(
        row, actor, state=state, token=None, seconds_left=None, finished_at=timezone.now(), **outcome
    )
    if job is None:
        return None
    for follower in job.followers.filter(state=State.QUEUED):
        if state == State.DONE:
            send_to_worker(follower)
        else:
            _end(Job.objects.filter(pk=follower.pk, state=State.QUEUED), state, actor, error=job.error)
    if state != State.DONE and (on_abort := KINDS[job.kind].on_abort):
        try:
            with transaction.atomic():
                on_abort(job)
        except Exception:  # A job must end even if its leftovers cannot be removed.
            logger.exception("Could not tidy up after job %s.", job.pk)
    return job


def _change(row: QuerySet[Job], actor: User | None = None, /, **values: Any) -> Job | None:
    job_id = row.values_list("pk", flat=True).first()
    if job_id is None or not row.update(**values):
        return None
    job = Job.objects.get(pk=job_id)
    _announce(job, actor)
    return job


def _announce(job: Job, actor: User | None = None) -> Event:
    """The event carries the whole job, so it replaces the last progress report instead of piling up."""
    if job.progress_event:  # First: recording locks the project, and its edits wait from then on.
        Event.objects.filter(project=job.project_id, number=job.progress_event).delete()
    return record_event("job.updated", job.project_id, actor, job=JobSerializer(job).data)
