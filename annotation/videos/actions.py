from typing import Any

from django.db import transaction
from django.db.models import F, RestrictedError
from django.utils import timezone

from annotation.models import Upload, Video
from annotation.uploads.actions import describe, remove_on_commit
from granreview.errors import Conflict
from granreview.events import record_event
from granreview.jobs import cancel_job, start_job
from granreview.models import Job, User


def start_ingest(upload: Upload, actor: User, images_as: str) -> Job:
    title = f"Reading {describe(upload)}"
    return start_job("ingest", upload.project, actor, title=title, upload=upload.pk, images_as=images_as)


@transaction.atomic
def change_video(video: Video, actor: User | None, **values: Any) -> None:
    Video.objects.filter(pk=video.pk).update(**values)
    video.refresh_from_db()
    record_event("video.changed", video.project_id, actor, video=video.pk, changed=sorted(values))


def set_calibration(video: Video, actor: User | None, data: dict[str, Any]) -> None:
    """`data` has been checked by the caller. Whatever was measured at an earlier revision is now stale."""
    change_video(video, actor, calibration=data, calibration_revision=F("calibration_revision") + 1)


@transaction.atomic
def bin_video(video: Video, actor: User) -> None:
    Video.objects.filter(pk=video.pk).update(binned_at=timezone.now())
    for job in video.project.jobs.filter(params__video=video.pk, finished_at=None):
        cancel_job(job, actor)
    record_event("video.deleted", video.project_id, actor, video=video.pk, name=video.name)


@transaction.atomic
def restore_video(video: Video, actor: User) -> None:
    Video.with_binned.filter(pk=video.pk).update(binned_at=None)
    record_event("video.added", video.project_id, actor, video=video.pk, name=video.name)


@transaction.atomic
def purge_video(video: Video, actor: User) -> None:
    record_event("video.purged", video.project_id, actor, video=video.pk, name=video.name)
    remove_on_commit(video.folder)
    try:
        video.delete()
    except RestrictedError as error:
        raise Conflict(f"Frames of {video.name} are in a dataset; delete that first.") from error
