"""Freezing datasets. Nothing is copied: a frame's history gives it back at the revision that was frozen."""

from collections.abc import Sequence

from django.db import transaction
from django.db.models import Max, Q, QuerySet

from annotation.datasets.splits import Sample, split_samples
from annotation.models import Dataset, DatasetFrame, LabelledFrame, LabelPolicy
from granreview.errors import InputError
from granreview.events import record_event
from granreview.models import Project, User

RATIOS = (8, 1, 1)
STRETCH_FRAMES = 300
SPLITS = list(DatasetFrame.Split)


def labelled_frames(project: Project) -> QuerySet[LabelledFrame]:
    """Frames with a grain outlined, and those that a reviewer accepted as truly empty."""
    frames = LabelledFrame.objects.filter(video__project=project, video__binned_at=None)
    usable = Q(outline_count__gt=0) | Q(status=LabelledFrame.Status.ACCEPTED, proposal_count=0, shape_count=0)
    return frames.filter(usable).select_related("video__project")


@transaction.atomic
def freeze(
    project: Project,
    actor: User | None,
    *,
    name: str = "",
    videos: Sequence[int] | None = None,
    accepted_only: bool = False,
    crop_px: Sequence[float] | None = None,
    split_by: str = Dataset.SplitBy.VIDEO,
    ratios: Sequence[float] = RATIOS,
    stretch_frames: int = STRETCH_FRAMES,
    seed: int = 0,
) -> Dataset:
    Project.objects.select_for_update().get(pk=project.pk)  # Versions are counted one at a time.
    frames = labelled_frames(project)
    if videos is not None:
        frames = frames.filter(video__in=videos)
    if accepted_only:
        frames = frames.filter(status=LabelledFrame.Status.ACCEPTED)
    samples = {Sample(one.video_id, one.frame, tuple(one.video.tags)): one for one in frames}
    if not any(labelled.outline_count for labelled in samples.values()):
        wanted = "accepted" if accepted_only else "labelled"
        raise InputError(
            f"There are no {wanted} frames yet; outline some grains, accept proposals or import labels."
        )
    if ratios[0] <= 0:
        raise InputError("The share for training must be above zero.")
    crop = [max(0, round(value)) for value in crop_px] if crop_px else None
    for video in {labelled.video for labelled in samples.values()}:
        if crop and not (crop[0] < min(crop[2], video.width_px) and crop[1] < min(crop[3], video.height_px)):
            raise InputError(f"The crop leaves nothing of {video.name}.")
    places = split_samples(list(samples), ratios, stretch_frames if split_by == "time" else None, seed)
    policy = LabelPolicy.of(project)
    versions = Dataset.with_binned.filter(project=project).aggregate(last=Max("version"))
    dataset = Dataset.objects.create(
        project=project,
        version=(versions["last"] or 0) + 1,
        name=name,
        created_by=actor,
        covered=policy.covered,
        min_diameter_px=policy.min_diameter_px,
        crop_px=crop,
        split_by=split_by,
        ratios=list(ratios),
        stretch_frames=stretch_frames,
        seed=seed,
        accepted_only=accepted_only,
        notes=_notes(len(samples), places, ratios, split_by),
    )
    DatasetFrame.objects.bulk_create(
        DatasetFrame(
            dataset=dataset,
            labelled_frame=labelled,
            revision=labelled.revision,
            split=SPLITS[places[sample]],
            outline_count=labelled.outline_count,
        )
        for sample, labelled in samples.items()
        if sample in places
    )
    record_event("dataset.changed", project, actor, dataset=dataset.pk)
    return dataset


def _notes(count: int, places: dict[Sample, int], ratios: Sequence[float], split_by: str) -> list[str]:
    notes = []
    if empty := [SPLITS[at].value for at, ratio in enumerate(ratios) if ratio and at not in places.values()]:
        remedy = "shorten the stretches" if split_by == "time" else "split by stretch of time"
        notes.append(f"Nothing was left for {' or '.join(empty)}; label more, or {remedy}.")
    if count > len(places):
        notes.append(
            f"{count - len(places)} frames were left out, as they closely follow a frame of another split."
        )
    return notes


def dataset_for_training(project: Project, actor: User | None, dataset_id: int | None = None) -> Dataset:
    """The chosen dataset; or else every labelled frame as it is now, all for training."""
    if dataset_id is not None:
        if chosen := project.datasets.filter(pk=dataset_id).first():
            return chosen
        raise InputError("That dataset is not in this project.")
    policy = LabelPolicy.of(project)
    same_rules = project.datasets.filter(covered=policy.covered, min_diameter_px=policy.min_diameter_px)
    if (latest := same_rules.first()) and not latest.crop_px:
        frozen = latest.frames.filter(split=DatasetFrame.Split.TRAIN).values_list(
            "labelled_frame", "revision"
        )
        if set(frozen) == set(labelled_frames(project).values_list("pk", "revision")):
            return latest
    return freeze(project, actor, name="All labelled frames", ratios=(1, 0, 0))


@transaction.atomic
def set_policy(project: Project, actor: User, *, covered: str, min_diameter_px: float) -> None:
    values = {"covered": covered, "min_diameter_px": min_diameter_px}
    LabelPolicy.objects.update_or_create(project=project, defaults=values)
    record_event("policy.changed", project, actor, **values)
