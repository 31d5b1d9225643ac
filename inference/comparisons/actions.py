from collections.abc import Sequence

from django.db import transaction

from annotation.models import Dataset, DatasetFrame
from granreview.errors import InputError
from granreview.events import record_event
from granreview.jobs import start_job
from granreview.models import Project, User
from inference.comparisons.models import Comparison
from inference.review.standing import standing_of
from inference.runs.models import Run, TrainedModel


@transaction.atomic
def start_comparison(
    project: Project, actor: User, truth: Dataset | Run, models: Sequence[TrainedModel], runs: Sequence[Run]
) -> Comparison:
    if not (models or runs):
        raise InputError("Choose at least one model or analysis to score.")
    if not all(model.ready for model in models) or not all(run.finished for run in runs):
        raise InputError("Only models and analyses that have finished can be scored.")
    title, videos = _checked(truth)
    if stray := [run for run in runs if run.video_id not in videos]:
        raise InputError(
            f"The truth has no frame of {stray[0].video.name}, so its analysis cannot be scored."
        )
    comparison = Comparison.objects.create(project=project, created_by=actor, truth=title)
    comparison.job = start_job(
        "compare",
        project,
        actor,
        title="Comparing",
        comparison=comparison.pk,
        dataset=truth.pk if isinstance(truth, Dataset) else None,
        reviewed=truth.pk if isinstance(truth, Run) else None,
        models=[model.pk for model in models],
        runs=[run.pk for run in runs],
    )
    comparison.save()
    record_event("comparison.changed", project, actor, comparison=comparison.pk)
    return comparison


def _checked(truth: Dataset | Run) -> tuple[str, set[int]]:
    """The truth in words, and the videos that it has frames of."""
    if isinstance(truth, Run):
        if not (truth.finished and (standing := standing_of(truth)).approved):
            raise InputError("Only approved chains serve as truth, and this analysis has none yet.")
        title = f"{len(standing.approved):,} approved chains of {truth.video.name}, analysis {truth.pk}"
        return title, {truth.video_id}
    tests = truth.frames.filter(split=DatasetFrame.Split.TEST)
    if not (videos := set(tests.values_list("labelled_frame__video", flat=True))):
        raise InputError(f"Dataset version {truth.version} has no test frames; freeze one with a test share.")
    return f"The test frames of dataset version {truth.version}", videos
