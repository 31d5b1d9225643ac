import json
import os
import sys
import time
from pathlib import Path

from django.apps import AppConfig
from django.db.models.signals import post_save


class ProbeConfig(AppConfig):
    name = "tests.granreview.probe"

    def ready(self):
        from granreview.jobs import Queue, register_job

        for queue in Queue:
            register_job(f"probe-{queue}", queue, "tests.granreview.probe.jobs.wait_at_gate")
        if (folder := os.environ.get("PROBE_FOLDER")) and "run_attempt" in " ".join(sys.argv):
            watch_attempt(Path(folder))


def watch_attempt(folder):
    """A job's process waits while the file `hold` exists, and then copies each of its reports to a trace."""

    def trace(instance, **_):
        if instance.kind == "job.updated":
            job = instance.data["job"]
            with (folder / f"{job['id']}.trace").open("a") as file:
                report = {name: job[name] for name in ("state", "stage", "done", "total", "frames_ready")}
                file.write(json.dumps(report | {"pid": os.getpid()}) + "\n")

    while (folder / "hold").exists():
        time.sleep(0.05)
    post_save.connect(trace, "granreview.Event", weak=False)
