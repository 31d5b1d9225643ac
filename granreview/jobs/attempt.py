"""Where a job's own process begins. Apart from the worker, since importing Celery would delay every job."""

from django.conf import settings

from granreview.jobs.context import execute
from granreview.jobs.registry import KINDS, Queue
from granreview.models import Job
from granreview.server.processes import give_way


def run_attempt(job_id: str, token: str) -> None:
    if job := Job.objects.filter(pk=job_id, token=token).first():
        if KINDS[job.kind].queue != Queue.SHORT:  # Someone is waiting for a short one.
            give_way(settings.JOB_NICENESS)
        execute(job)
