"""Long work, run by Celery workers. docs/architecture.md explains the life of a job."""

from granreview.jobs.actions import cancel_job, start_job
from granreview.jobs.context import JobContext
from granreview.jobs.registry import Queue, register_job
from granreview.jobs.serializers import JobSerializer

__all__ = ["JobContext", "JobSerializer", "Queue", "cancel_job", "register_job", "start_job"]
