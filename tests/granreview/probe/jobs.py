import os
import time
from pathlib import Path

from granreview.events import record_event


def wait_at_gate(context):
    """Shows its process id as its progress, and is silent until the file `gate` exists."""
    context.progress("Waiting", os.getpid())
    while not Path(context.params["gate"]).exists():
        time.sleep(0.05)
    with context.finishing():
        record_event("probe.passed", context.job.project, None, job=context.job.pk)
