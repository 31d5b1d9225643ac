"""What a job's function is given, and how it is run."""

import logging
import math
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils.module_loading import import_string

from granreview.disk import is_disk_full, release_reserve
from granreview.errors import DISK_FULL, InputError
from granreview.jobs import actions
from granreview.jobs.registry import KINDS
from granreview.jobs.scratch import discard_scratch, inherit, scratch_of
from granreview.models import Job

logger = logging.getLogger(__name__)

REPORT_EVERY_S = 0.25
REPORT_COST_RATIO = 5
MAX_LOSS_POINTS = 300


class Superseded(BaseException):
    """This attempt no longer owns its job. Not an Exception, so that no handler on the way swallows it."""


class JobContext:
    def __init__(self, job: Job) -> None:
        self.job = job
        self.params: dict[str, Any] = job.params
        self.scratch = scratch_of(job)
        self._stage: str | None = None
        self._stage_began = (0.0, 0)  # Clock and count, from which the time left is estimated.
        self._next_report_s = 0.0
        self._losses: list[tuple[int, float]] = []
        self._frames_ready: int | None = None

    def progress(
        self,
        stage: str,
        done: int = 0,
        total: int | None = None,
        loss: float | None = None,
        frames_ready: int | None = None,
    ) -> None:
        """Call as often as is convenient: a few reports a second reach the database."""
        now_s = time.monotonic()
        if loss is not None and math.isfinite(loss):
            self._losses.append((done, float(f"{loss:.4g}")))
        if frames_ready is not None:
            self._frames_ready = frames_ready
        if stage != self._stage or done <= self._stage_began[1]:
            self._stage_began = (now_s, done)
        if stage == self._stage and done != total and now_s < self._next_report_s:
            return
        self._stage = stage
        if not actions.report_progress(
            self.job,
            stage=stage,
            done=done,
            total=total,
            seconds_left=self._seconds_left(now_s, done, total),
            losses=self._losses[:: len(self._losses) // MAX_LOSS_POINTS + 1],
            frames_ready=self._frames_ready,
        ):
            raise Superseded
        # A slow database or a silent Redis makes reports rarer, instead of making the work crawl.
        took_s = time.monotonic() - now_s
        self._next_report_s = now_s + max(REPORT_EVERY_S, min(REPORT_COST_RATIO * took_s, took_s + 5))

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A transaction that only the job's current attempt can enter. Keep it short."""
        with transaction.atomic():
            if not actions.beat(self.job):
                raise Superseded
            yield

    @contextmanager
    def finishing(self) -> Iterator[dict[str, Any]]:
        """Like `saving`, and the job is done in the same transaction, so these writes happen only once."""
        result: dict[str, Any] = {}
        with self.saving():
            yield result
            actions.finish_job(self.job, result)

    def _seconds_left(self, now_s: float, done: int, total: int | None) -> float | None:
        began_s, began_at = self._stage_began
        if total is None or done <= began_at:
            return None
        return round(max(total - done, 0) * (now_s - began_s) / (done - began_at), 1)


def execute(job: Job) -> None:
    """Run a claimed job in this process, and record how it ended."""
    context = JobContext(job)
    try:
        with context.saving():
            earlier = inherit(job)
        for folder in earlier:
            shutil.rmtree(folder, ignore_errors=True)
        actions.finish_job(job, import_string(KINDS[job.kind].function)(context) or {})
    except Superseded:
        pass
    except Exception as error:
        # Otherwise it was cancelled or replaced, and its files or rows were taken away under it.
        if actions.attempt_of(job).exists():
            _fail(job, error)
    if not Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE).exists():
        discard_scratch(job)


def _fail(job: Job, error: Exception) -> None:
    if is_disk_full(error, settings.DATA_DIR):
        release_reserve(settings.DATA_DIR)
        shutil.rmtree(scratch_of(job), ignore_errors=True)
        actions.fail_job(job, DISK_FULL)
    elif isinstance(error, InputError):
        actions.fail_job(job, str(error))
    else:
        logger.exception("Job %s (%s) failed.", job.pk, job.kind)
        actions.fail_job(
            job, f"The job failed with {type(error).__name__}; the server's log has the details."
        )
