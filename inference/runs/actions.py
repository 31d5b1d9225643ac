"""Every change to a model or a run."""

from collections.abc import Iterable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.db.models.signals import pre_delete
from django.dispatch import receiver

from annotation.datasets.actions import dataset_for_training
from annotation.models import Video
from granreview.bin import move_to_bin
from granreview.errors import Conflict, InputError
from granreview.events import record_event
from granreview.folders import remove_on_commit
from granreview.jobs import cancel_job, start_job
from granreview.models import Job, Project, User
from inference.engine.options import METHODS, TrainOptions, choose_tracker, run_name
from inference.runs.models import Run, TrainedModel
from inference.runs.signals import run_deleting
lazy from inference.engine.model_file import read_info
lazy from inference.engine.training import check_training


@transaction.atomic
def start_training(
    project: Project,
    actor: User | None,
    *,
    name: str = "",
    method: str | None = None,
    steps: int | None = None,
    start_from: TrainedModel | None = None,
    dataset: int | None = None,
    **published: Any,
) -> TrainedModel:
    """Without the id of a `dataset`, every labelled frame is frozen as one.

    `published` are the `preset`, `settings` and `allow_long` of `TrainOptions`.
    """
    method = method or (start_from.method if start_from else METHODS[0])
    if start_from and not start_from.ready:
        raise InputError(f"{start_from.name} has not finished training, so it cannot be fine-tuned.")
    check_training(TrainOptions(method, steps, start_from.path if start_from else None, **published))
    model = TrainedModel.objects.create(
        project=project,
        name=name or _next_name(project),
        origin=TrainedModel.Origin.TRAINED,
        method=method,
        start_from=start_from,
        dataset=dataset_for_training(project, actor, dataset),
        created_by=actor,
    )
    _queue_training(model, actor, {"model": model.pk, "steps": steps, "published": published})
    return model


@transaction.atomic
def resume_training(model: TrainedModel, actor: User) -> None:
    if not (model.resumable and model.job):
        raise Conflict(f"{model.name} has no stopped training to resume.")
    _queue_training(model, actor, model.job.params)


def _queue_training(model: TrainedModel, actor: User | None, params: dict[str, Any]) -> None:
    model.job = start_job("train", model.project, actor, title=f"Training {model.name}", **params)
    model.save()
    record_event("model.changed", model.project, actor, model=model.pk)


def _next_name(project: Project) -> str:
    taken = set(project.trained_models.values_list("name", flat=True))
    return next(
        name for n in range(len(taken) + 1, 2 * len(taken) + 2) if (name := f"Model {n}") not in taken
    )


@transaction.atomic
def store_model(model: TrainedModel, actor: User | None, file: Path) -> None:
    """Move `file`, which lies on the data folder's disk, into place and mark the model ready."""
    info = read_info(file)
    for field in ("method", "labels", "grain_px", "steps", "training_f1", "model_made_labels"):
        setattr(model, field, getattr(info, field))
    model.ready = True
    model.save()
    model.path.parent.mkdir(parents=True, exist_ok=True)
    file.replace(model.path)
    record_event("model.changed", model.project, actor, model=model.pk)


def upload_model(project: Project, actor: User, file_name: str, chunks: Iterable[bytes]) -> TrainedModel:
    origin = TrainedModel.Origin.UPLOADED
    model = TrainedModel(project=project, name=Path(file_name).stem[:200], origin=origin, created_by=actor)
    with TemporaryDirectory(dir=settings.DATA_DIR) as folder:
        file = Path(folder) / "upload"
        with file.open("wb") as out:
            out.writelines(chunks)
        try:
            store_model(model, actor, file)
        except InputError as error:
            raise InputError(str(error).replace(file.name, file_name, 1)) from None
    return model


@transaction.atomic
def rename_model(model: TrainedModel, actor: User, *, name: str) -> None:
    model.name = name
    model.save(update_fields=["name"])
    record_event("model.changed", model.project, actor, model=model.pk)


@transaction.atomic
def delete_model(model: TrainedModel, actor: User) -> None:
    if any(users.filter(job__state__in=Job.ACTIVE).exists() for users in (model.runs, model.fine_tuned)):
        raise Conflict(f"A job is using {model.name}; cancel it or let it finish first.")
    move_to_bin(model, actor)


@transaction.atomic
def start_run(
    video: Video,
    actor: User | None,
    *,
    model: TrainedModel | None = None,
    grain_px: float | None = None,
    tracker: str | None = None,
) -> Run:
    """With no model, the analysis labels a frame itself. With one still training, it waits for it."""
    training = model.job if model and not model.ready else None
    if model and not model.ready and not (training and training.state in (*Job.ACTIVE, Job.State.DONE)):
        raise InputError(f"The training of {model.name} did not finish; choose another model.")
    method = model.method if model else METHODS[0]
    tracker = choose_tracker(method, tracker)
    run = Run.objects.create(
        project=video.project,
        video=video,
        model=model,
        model_name=model.name if model else "",
        model_made_labels=model.model_made_labels if model else True,
        method=run_name(method, tracker),
        created_by=actor,
    )
    params = {"run": run.pk, "video": video.pk, "grain_px": grain_px, "tracker": tracker}
    title = f"Analysing {video.name}"
    run.job = start_job("analyse", video.project, actor, title=title, after=training, **params)
    run.save()
    record_event("run.changed", video.project, actor, run=run.pk, video=video.pk)
    return run


@transaction.atomic
def start_batch(
    project: Project,
    actor: User,
    *,
    model: TrainedModel | None,
    videos: list[int] | None = None,
    **options: Any,
) -> list[Run]:
    """All start or none does. By default, every video without a finished or active run of this model."""
    Project.objects.select_for_update().get(pk=project.pk)  # A second click sees the runs of the first.
    if videos is None:
        same = Q(model=model) if model else Q(model=None) | Q(model__origin=TrainedModel.Origin.AUTOMATIC)
        covered = project.runs.filter(same, Q(finished=True) | Q(job__state__in=Job.ACTIVE))
        chosen = list(project.videos.exclude(kind=Video.Kind.PHOTO).exclude(pk__in=covered.values("video")))
    else:
        chosen = list(project.videos.filter(pk__in=videos))
        if missing := set(videos) - {video.pk for video in chosen}:
            raise InputError(f"This project has no video {min(missing)}.")
    return [start_run(video, actor, model=model, **options) for video in chosen]


@transaction.atomic
def delete_run(run: Run, actor: User) -> None:
    run_deleting.send(Run, run=run)
    move_to_bin(run, actor)


@receiver(pre_delete, sender=Run)
@receiver(pre_delete, sender=TrainedModel)
def _stop_job_and_remove_files(instance: Run | TrainedModel, origin: object, **_: Any) -> None:
    """A signal, because deleting a video or a project deletes these rows too."""
    if instance.job and instance.job.is_active:
        cancel_job(instance.job, None)
    if isinstance(instance, Run):
        if isinstance(origin, Video):  # What protects a run protects it from its video's deletion too.
            run_deleting.send(Run, run=instance)
        remove_on_commit(instance.folder)
    else:
        for path in (instance.path, instance.checkpoint):
            transaction.on_commit(partial(path.unlink, missing_ok=True))
