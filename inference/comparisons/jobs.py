"""Scoring as a job. Only a job's own process imports this, and with it torch."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from annotation.models import Dataset, DatasetFrame, Video
from annotation.videos.stills import still_rgb
from granreview.errors import InputError
from granreview.events import record_event
from granreview.jobs import JobContext
from inference.comparisons.models import Comparison
from inference.comparisons.truth import FrozenTests, ReviewedRun, Truth
from inference.engine.evaluate.pictures import Picture, picture_of_segmentation
from inference.engine.evaluate.scoring import score
from inference.engine.evaluate.sources import Tracked
from inference.engine.segment import load_segmenter
from inference.runs.models import Run, TrainedModel

MAX_SEGMENTED_FRAMES = 30  # Of a reviewed run, which may have tens of thousands.

Frames = dict[Video, Sequence[int]]
Predict = Callable[[Video, Sequence[int]], Iterator[Picture]]


def compare(context: JobContext) -> None:
    params = context.params
    try:
        truth: Truth = (
            FrozenTests(Dataset.objects.get(pk=params["dataset"]))
            if params["dataset"]
            else ReviewedRun(Run.objects.get(pk=params["reviewed"]))
        )
        models = [TrainedModel.objects.get(pk=pk) for pk in params["models"]]
        runs = [Run.objects.get(pk=pk) for pk in params["runs"]]
    except Dataset.DoesNotExist, Run.DoesNotExist, TrainedModel.DoesNotExist:
        raise InputError("A model, an analysis or the truth was deleted before it could be scored.") from None
    entries = [_score_model(model, truth, context) for model in models]
    entries += [_score_run(run, truth, context) for run in runs]
    with context.finishing() as result:
        Comparison.objects.filter(pk=params["comparison"]).update(entries=entries)
        record_event("comparison.changed", context.job.project, None, comparison=params["comparison"])
        result["comparison"] = params["comparison"]


def _score_model(model: TrainedModel, truth: Truth, context: JobContext) -> dict[str, Any]:
    segmenter, frames = load_segmenter(model.path), truth.frames
    if isinstance(truth, ReviewedRun):
        frames = {video: own[:: math.ceil(len(own) / MAX_SEGMENTED_FRAMES)] for video, own in frames.items()}

    def predict(video: Video, numbers: Sequence[int]) -> Iterator[Picture]:
        for frame in numbers:
            yield picture_of_segmentation(str(video.pk), frame, segmenter.segment(still_rgb(video, frame)))

    entry = _entry(model.name, truth, frames, predict, model, context)
    return entry | {"method": model.method, "run": None}


def _score_run(run: Run, truth: Truth, context: JobContext) -> dict[str, Any]:
    """As the method left it: reviewers' edits would flatter it."""
    tracked, frames = Tracked(run.result(), str(run.video_id)), {run.video: truth.frames[run.video]}
    name = f"Analysis {run.pk} · {run.model_name}"
    entry = _entry(name, truth, frames, lambda _, numbers: tracked.pictures(numbers), run.model, context)
    return entry | {"method": run.method, "run": run.pk}


def _entry(
    name: str, truth: Truth, frames: Frames, predict: Predict, model: TrainedModel | None, context: JobContext
) -> dict[str, Any]:
    total = sum(map(len, frames.values()))

    def pairs() -> Iterator[tuple[Picture, Picture]]:
        every = (
            pair
            for video, numbers in frames.items()
            for pair in zip(truth.pictures(video, numbers), predict(video, numbers), strict=True)
        )
        for done, pair in enumerate(every, 1):
            yield pair
            context.progress(f"Scoring {name}"[:100], done, total)

    report, notes = score(pairs()), list(truth.notes)
    if total < sum(map(len, truth.frames.values())):
        notes.append(f"{name} was scored on {total:,} of the truth's frames.")
    if model and (learnt := _learnt_frames(model, frames)):
        notes.append(f"{model.name} learnt from {learnt:,} of these frames, so its scores are too good.")
    sizes_px = {str(video.pk): video.size_px for video in frames}
    worst = [asdict(one) | {"video": int(one.video), "size_px": sizes_px[one.video]} for one in report.worst]
    return {"name": name, "scores": asdict(report.scores), "worst": worst, "notes": notes}


def _learnt_frames(model: TrainedModel | None, frames: Frames) -> int:
    """How many of the frames it, or a model that it started from, was trained on."""
    datasets = []
    while model:
        datasets.append(model.dataset_id)
        model = model.start_from
    rows = DatasetFrame.objects.filter(
        dataset__in=[pk for pk in datasets if pk], split=DatasetFrame.Split.TRAIN
    )
    learnt = set(rows.values_list("labelled_frame__video", "labelled_frame__frame"))
    return sum((video.pk, frame) in learnt for video, numbers in frames.items() for frame in numbers)
