"""A Celery worker. Its threads only watch: each job runs in a fresh process of its own."""

import logging
import os
import signal
import subprocess
import threading
from contextlib import suppress

from django.conf import settings
from django.db import DatabaseError, connection
from kombu.transport.sqlalchemy import Transport as SqlTransport

from granreview.celery import app
from granreview.jobs import actions
from granreview.jobs.attempt import run_attempt
from granreview.jobs.registry import Queue
from granreview.jobs.scratch import sweep_scratch
from granreview.models import Job
from granreview.server.processes import STOP_SIGNAL, kill_tree, spawn

logger = logging.getLogger(__name__)

HEARTBEAT_EVERY_S = 1.0
JOBS_AT_ONCE = {Queue.COMPUTE: 1, Queue.INGEST: 2, Queue.SHORT: 2}

_stopping = threading.Event()
_watching: set[int] = set()


def work(queue: str) -> None:
    SqlTransport.polling_interval = 0.2  # The transport rejects this as an option.
    signal.signal(STOP_SIGNAL, _stop)
    # The SQL transport hands a thread pool every message at once, which would leave a second GPU idle.
    in_turn = JOBS_AT_ONCE[Queue(queue)] == 1 and not settings.REDIS_URL
    app.WorkController(
        queues=[queue],
        pool_cls="solo" if in_turn else "threads",
        concurrency=JOBS_AT_ONCE[Queue(queue)],
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    ).start()


def _stop(*_: object) -> None:
    """Running jobs are handed back first, so that the next start resumes them at once."""
    _stopping.set()
    if not _watching:
        os._exit(0)


@app.task(name="take_jobs")
def take_jobs(queue: str) -> None:
    """Work until the queue is empty. The message only says that it may not be."""
    _watching.add(threading.get_ident())
    try:
        while not _stopping.is_set() and (oldest := actions.waiting_in(Queue(queue)).first()):
            if job := actions.claim_job(oldest.pk):
                _watch(job)
    except DatabaseError as error:  # The reconciler takes it from here.
        logger.warning("The %s worker cannot use the database: %s", queue, error)
    finally:
        connection.close()
        _watching.discard(threading.get_ident())
        if _stopping.is_set():
            _stop()


def _watch(job: Job) -> None:
    process = spawn(f"{run_attempt.__module__}.run_attempt", job.pk, job.token)
    try:
        while process.poll() is None and not _stopping.is_set() and _still_ours(job):
            with suppress(subprocess.TimeoutExpired):
                process.wait(HEARTBEAT_EVERY_S)
        if Job.objects.filter(pk=job.pk, state=Job.State.DONE).exists():
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)  # It may still be sending what its last transaction queued.
    finally:
        kill_tree(process)
    actions.requeue_job(job, counted=not _stopping.is_set())  # Does nothing to a job that has ended.
    sweep_scratch()


def _still_ours(job: Job) -> bool:
    try:
        return actions.beat(job)
    except DatabaseError as error:  # A database that is busy or restarting is no reason to lose the work.
        logger.warning("No heartbeat for job %s: %s", job.pk, error)
        connection.close()
        return True
