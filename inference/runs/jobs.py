"""Training and analysis as jobs. Only a job's own process imports this, and with it torch."""

import shutil
from dataclasses import asdict
from pathlib import Path
from typing import cast

from annotation.datasets.training import dataset_images
from granreview import __version__
from granreview.events import record_event
from granreview.jobs import JobContext
from inference.engine.analysis import analyse
from inference.engine.options import AnalyseOptions, Covered, TrainOptions
from inference.engine.results import Summary
from inference.engine.training import train
from inference.runs.actions import store_model
from inference.runs.models import Run, TrainedModel, live_folder
from inference.runs.progress import reporter
from inference.runs.signals import run_finished


def train_model(context: JobContext) -> None:
    model = TrainedModel.objects.get(pk=context.params["model"])
    earlier, dataset = model.start_from, model.dataset
    assert dataset
    options = TrainOptions(
        method=model.method,
        steps=context.params["steps"],
        start_from=earlier.path if earlier else None,
        covered=cast(Covered, dataset.covered),
        min_diameter_px=dataset.min_diameter_px,
        checkpoint=model.checkpoint,
        **context.params["published"],
    )
    model.checkpoint.parent.mkdir(parents=True, exist_ok=True)
    file = context.scratch / "model.safetensors"
    try:
        train(dataset_images(dataset), file, options, reporter(context))
    finally:
        if not TrainedModel.with_binned.filter(pk=model.pk).exists():  # It was deleted for good meanwhile.
            model.checkpoint.unlink(missing_ok=True)
    with context.finishing() as result:
        model.refresh_from_db()  # It may have been renamed meanwhile.
        store_model(model, None, file)
        result["model"] = model.pk


def analyse_video(context: JobContext) -> None:
    run = Run.objects.get(pk=context.params["run"])
    folder = live_folder(context.job)
    options = AnalyseOptions(grain_px=context.params["grain_px"], tracker=context.params["tracker"])
    model_path = run.model.path if run.model else None
    summary = analyse(run.video.open(), model_path, folder, options, reporter(context))
    with context.finishing() as result:
        run.refresh_from_db()
        _seal(run, folder, summary)
        result |= {"run": run.pk, "video": run.video_id}


def _seal(run: Run, folder: Path, summary: Summary) -> None:
    if run.model is None:
        run.model = TrainedModel(
            project=run.project,
            name=f"Automatic, from {run.video.name}"[:200],
            origin=TrainedModel.Origin.AUTOMATIC,
            created_by=run.created_by,
        )
        store_model(run.model, None, folder / "model.safetensors")
    run.model_name, run.model_made_labels = run.model.name, run.model.model_made_labels
    run.method, run.software_version = summary.method, __version__
    run.frame_count, run.track_count = summary.frame_count, summary.track_count
    run.notices = [asdict(notice) for notice in summary.notices]
    run.finished = True
    run.save()
    shutil.rmtree(run.folder, ignore_errors=True)  # Left by an attempt killed just before its commit.
    run.folder.parent.mkdir(parents=True, exist_ok=True)
    folder.rename(run.folder)
    record_event("run.changed", run.project, None, run=run.pk, video=run.video_id)
    run_finished.send(Run, run=run)
