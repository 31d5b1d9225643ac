"""Analyse a video: the one entry point for the command line, the server's jobs and Python."""

import math
from pathlib import Path

from annotation.media import FrameSource
from granreview.errors import InputError
from inference.engine.model_file import read_info
from inference.engine.notices import find_notices
from inference.engine.options import AnalyseOptions
from inference.engine.progress import OnProgress, Progress, ignore_progress
from inference.engine.results import Notice, Result, ResultWriter, Summary
from inference.engine.segment import load_segmenter
from inference.engine.track.stream import track_rigid

MODEL_MADE = Notice(
    "model_made_labels",
    "The model learnt from labels that SAM made and no person checked. Look at the outlines.",
)


def analyse(
    source: FrameSource,
    model: Path | None,
    folder: Path,
    options: AnalyseOptions = AnalyseOptions(),  # noqa: B008 (frozen)
    on_progress: OnProgress = ignore_progress,
) -> Summary:
    """Write a result into `folder`. Without a model, one is made from the video and kept there too."""
    if options.grain_px is not None and not (math.isfinite(options.grain_px) and options.grain_px >= 4):
        raise InputError("The grain size must be at least 4 pixels.")
    if options.masks_every is not None and options.masks_every < 1:
        raise InputError("Masks can be written every 1 or more frames.")
    writer, grain_px = ResultWriter(folder), options.grain_px
    if model is None:
        from inference.engine.self_labelling import train_without_labels

        model = folder / "model.safetensors"
        train_without_labels(source, model, grain_px, on_progress)
        grain_px = None  # The model has measured what was only a rough size.
    info = read_info(model)
    on_progress(Progress("Loading the model", 0, None))
    frame_count, grains = track_rigid(
        source, load_segmenter(model, grain_px, source.frame_count == 1), writer, options, on_progress
    )
    notices = find_notices(Result(folder).blocks()) + [MODEL_MADE] * info.model_made_labels
    summary = Summary(info.method, source.width_px, source.height_px, frame_count, len(grains), notices)
    writer.conclude(grains, summary)
    return summary
