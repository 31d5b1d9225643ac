"""The kinds of job, which apps register when they load."""

from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from granreview.models import Job


class Queue(StrEnum):
    """Each has its own worker, so that none waits behind another."""

    COMPUTE = "compute"  # Training and analysis.
    INGEST = "ingest"
    SHORT = "short"  # Exports and the like.


@dataclass(frozen=True)
class JobKind:
    queue: Queue
    function: str
    on_abort: Callable[[Job], None] | None


KINDS: dict[str, JobKind] = {}


def register_job(
    kind: str, queue: Queue, function: str, *, on_abort: Callable[[Job], None] | None = None
) -> None:
    """`function` takes a `JobContext`. It is a dotted path, so only the job's own process imports it.

    `on_abort` tidies up after a job that failed or was cancelled, even one whose process was killed.
    """
    KINDS[kind] = JobKind(queue, function, on_abort)
