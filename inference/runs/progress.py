"""The engine's progress, shown as a job's."""

from granreview.jobs import JobContext
from inference.engine.progress import OnProgress


def reporter(context: JobContext) -> OnProgress:
    return lambda progress: context.progress(**vars(progress))
