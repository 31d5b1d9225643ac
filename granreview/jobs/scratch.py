"""Each attempt at a job works in a folder of its own, so an orphan never writes where its heir does."""

import shutil
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from granreview.models import Job


def _folder_of(job: Job) -> Path:
    return settings.DATA_DIR / "scratch" / str(job.pk)


def scratch_of(job: Job) -> Path:
    """On the data folder's disk, so that files can be renamed into place. Later attempts sort last."""
    began = f"{job.started_at:%Y%m%d%H%M%S%f}" if job.started_at else ""
    return _folder_of(job) / f"{began}-{str(job.token)[:8]}"


def kept_of(job: Job) -> Path:
    """The part of the scratch folder that passes to the next attempt."""
    return scratch_of(job) / "kept"


def inherit(job: Job) -> list[Path]:
    """Take over what the last attempt kept, and return the earlier attempts' folders.

    Renaming cuts off an orphan, whose paths then lead nowhere. Only the job's current attempt may call this.
    """
    earlier = sorted(_folder_of(job).glob("*"))
    scratch_of(job).mkdir(parents=True)
    if kept := [folder / "kept" for folder in earlier if (folder / "kept").exists()]:
        with suppress(PermissionError):  # Windows refuses while a file is open; the work is then done again.
            kept[-1].rename(kept_of(job))
        for half_written in list(kept_of(job).rglob("*.partial*")):  # An orphan may still hold it open.
            half_written.unlink()
    return earlier


def discard_scratch(job: Job) -> None:
    shutil.rmtree(_folder_of(job), ignore_errors=True)


def sweep_scratch() -> None:
    """Remove the folders of jobs that have ended."""
    folders = list((settings.DATA_DIR / "scratch").glob("*"))  # Listed first: a row precedes its folder.
    in_use = set(map(str, Job.objects.filter(state__in=Job.ACTIVE).values_list("pk", flat=True)))
    for folder in folders:
        if folder.name not in in_use:
            shutil.rmtree(folder, ignore_errors=True)
