"""A Celery worker. Its threads only watch: each job runs in a fresh process of its own."""

import logging
import os
import shutil
import signal
import subprocess
import threading
import time
from contextlib import suppress

from django.db import DatabaseError, connection
from kombu.transport.sqlalchemy import Transport as SqlTransport

from granreview.celery import app
from granreview.jobs import actions
from granreview.jobs.context import execute, scratch_of
from granreview.jobs.registry import Queue
from granreview.models import Job
from granreview.server.processes import kill_tree, spawn

logger = logging.getLogger(__name__)

HEARTBEAT_EVERY_S = 1.0
JOBS_AT_ONCE = {Queue.COMPUTE: 1, Queue.INGEST: 2, Queue.SHORT: 2}

_stopping = threading.Event()
_watching: set[int] = set()


def work(queue: str) -> None:
    SqlTransport.polling_interval = 0.2  # The transport rejects this as an option.
    signal.signal(signal.SIGTERM, _stop)
    app.WorkController(
        queues=[queue],
        pool_cls="threads",
        concurrency=JOBS_AT_ONCE[Queue(queue)],
        without_heartbeat=True,
        without_mingle=True,
        without_gossip=True,
    ).start()


def _stop(*_: object) -> None:
    """Hand running jobs back, so that the next start resumes them at once."""
    _stopping.set()
    while _watching:
        time.sleep(0.05)
    os._exit(0)


@app.task(name="run_job")
def run_job(job_id: int) -> None:
    _watching.add(threading.get_ident())
    try:
        if not _stopping.is_set() and (job := actions.claim_job(job_id)):
            _watch(job)
    finally:
        connection.close()
        _watching.discard(threading.get_ident())


def _watch(job: Job) -> None:
    process = spawn(f"{__name__}.run_attempt", job.pk, job.token)
    try:
        while process.poll() is None and not _stopping.is_set() and _still_ours(job):
            with suppress(subprocess.TimeoutExpired):
                process.wait(HEARTBEAT_EVERY_S)
        if Job.objects.filter(pk=job.pk, state=Job.State.DONE).exists():
            with suppress(subprocess.TimeoutExpired):
                process.wait(10)  # It may still be sending what its last transaction queued.
    finally:
        kill_tree(process)
        shutil.rmtree(scratch_of(job), ignore_errors=True)
    actions.requeue_job(job, counted=not _stopping.is_set())  # Does nothing to a job that has ended.


def _still_ours(job: Job) -> bool:
    try:
        return actions.beat(job)
    except DatabaseError as error:  # A database that is busy or restarting is no reason to lose the work.
        logger.warning("No heartbeat for job %s: %s", job.pk, error)
        connection.close()
        return True


def run_attempt(job_id: str, token: str) -> None:
    if job := Job.objects.filter(pk=job_id, token=token).first():
        execute(job)
