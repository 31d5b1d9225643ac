from typing import Any

from django.db import transaction

from annotation.models import Video
from granreview.errors import InputError
from granreview.jobs import start_job
from granreview.models import Job, User
from inference.assist.identities import give_identities


def _latest_model_id(video: Video) -> int:
    if model := video.project.trained_models.filter(ready=True).first():
        return model.pk
    raise InputError("This project has no trained model yet; label a frame and train one first.")


def start_proposing(video: Video, frame: int, actor: User, *, source: str, **options: Any) -> Job:
    params: dict[str, Any] = {
        "video": video.pk,
        "frame": frame,
        "model": _latest_model_id(video) if source == "model" else None,
    }
    title = f"Proposing outlines on {video.name}, frame {frame}"
    return start_job("propose", video.project, actor, title=title, **params, **options)


@transaction.atomic
def start_carrying(video: Video, frame: int, actor: User, *, to_frame: int, shapes: list[str] | None) -> Job:
    if to_frame == frame or to_frame >= video.frame_count:
        raise InputError(f"Choose another frame, from 0 to {video.frame_count - 1}.")
    params: dict[str, Any] = {"video": video.pk, "frame": frame, "to_frame": to_frame}
    title = f"Carrying labels from frame {frame} to {to_frame} of {video.name}"
    group_ids = give_identities(video, frame, actor, shapes)
    return start_job("carry", video.project, actor, title=title, group_ids=group_ids, **params)


def start_suggesting(video: Video, actor: User, *, strategy: str, **options: Any) -> Job:
    params: dict[str, Any] = {
        "video": video.pk,
        "model": _latest_model_id(video) if strategy == "uncertain" else None,
    }
    return start_job(
        "suggest", video.project, actor, title=f"Choosing frames of {video.name}", **params, **options
    )
