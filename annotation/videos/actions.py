from typing import Any

from django.db import transaction
from django.db.models import F

from annotation.models import Upload, Video
from annotation.uploads.actions import describe
from annotation.videos.server_folder import locate
from granreview.events import record_event
from granreview.jobs import start_job
from granreview.models import Job, Project, User


def start_ingest(upload: Upload, actor: User, images_as: str) -> Job:
    title = f"Reading {describe(upload)}"
    return start_job("ingest", upload.project, actor, title=title, upload=upload.pk, images_as=images_as)


def start_server_import(project: Project, actor: User, *, paths: list[str], images_as: str) -> Job:
    first, *others = map(locate, paths)
    what = f"{first.name} and {len(others)} more" if others else first.name
    title = f"Reading {what} from the server's folder"
    return start_job("ingest", project, actor, title=title, upload=None, paths=paths, images_as=images_as)


@transaction.atomic
def change_video(video: Video, actor: User | None, **values: Any) -> None:
    Video.objects.filter(pk=video.pk).update(**values)
    video.refresh_from_db()
    record_event("video.changed", video.project_id, actor, video=video.pk, changed=sorted(values))


def set_calibration(video: Video, actor: User | None, data: dict[str, Any]) -> None:
    """`data` has been checked by the caller. Whatever was measured at an earlier revision is now stale."""
    change_video(video, actor, calibration=data, calibration_revision=F("calibration_revision") + 1)
