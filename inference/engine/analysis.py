"""Analyse a video: the one entry point for the command line, the server's jobs and Python."""

import hashlib
import math
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import cv2
lazy import torch

from annotation.media import FrameSource
from granreview import __version__
from granreview.errors import InputError
from inference.engine.model_file import read_info
from inference.engine.notices import find_notices
from inference.engine.options import AnalyseOptions, choose_tracker, is_weak, run_name
from inference.engine.progress import OnProgress, Progress, ignore_progress
from inference.engine.published.settings import run_settings
from inference.engine.results import Notice, Result, ResultWriter, Summary
from inference.engine.segment import load_segmenter
from inference.engine.threads import sharing_cores
from inference.engine.track.stream import track_rigid
lazy from inference.engine.published.stream import track_published
lazy from inference.engine.self_labelling import train_without_labels

MODEL_MADE = Notice(
    "model_made_labels",
    "The model learnt from labels that SAM made and no person checked. Look at the outlines.",
)
WEAK_MODEL = Notice(
    "weak_model",
    "The model gets many grains wrong even in its own training frames. Look at the outlines.",
)
MOTION_ALONE = Notice(
    "motion_alone",
    "Only a maskrcnn-deepsort model has appearance descriptors, so Deep SORT matched by motion alone.",
)
FROM_MASKS = Notice(
    "from_masks",
    "Positions and rotations were read from each frame's mask, as in the papers; "
    "their uncertainties are only a rule of thumb.",
)


def analyse(
    source: FrameSource,
    model: Path | None,
    folder: Path,
    options: AnalyseOptions = AnalyseOptions(),  # noqa: B008 (frozen)
    on_progress: OnProgress = ignore_progress,
) -> Summary:
    """Write a result into `folder`. Without a model, one is made from the video and kept there too.

    If `folder` holds an interrupted analysis of the same inputs, the rigid tracker carries on from there.
    """
    if options.grain_px is not None and not (math.isfinite(options.grain_px) and options.grain_px >= 4):
        raise InputError("The grain size must be at least 4 pixels.")
    if options.masks_every is not None and options.masks_every < 1:
        raise InputError("Masks can be written every 1 or more frames.")
    given = read_info(model) if model else None
    tracker = choose_tracker(given.method if given else "rigid", options.tracker)
    settings = run_settings(given.settings if given else {}, options.settings)
    if options.settings and tracker == "rigid" and not (given and given.settings):
        raise InputError("Settings belong to the published methods, not to the rigid one.")
    writer, grain_px = ResultWriter(folder, _digest(source, model, options)), options.grain_px
    if model is None:
        model = writer.work / "model.safetensors"
        if not model.exists():
            train_without_labels(source, model, grain_px, on_progress)
        shutil.copyfile(model, folder / model.name)
        grain_px = None  # The model has measured what was only a rough size.
    info = read_info(model)
    on_progress(Progress("Loading the model", 0, None))
    segmenter = load_segmenter(model, grain_px, source.frame_count == 1, options.settings)
    if tracker == "rigid":
        with _cores_for_tracking(info.network):
            frame_count, grains = track_rigid(source, segmenter, writer, options, on_progress)
    else:
        frame_count, grains = track_published(
            source, segmenter, tracker, settings, writer, options, on_progress
        )
    notices = find_notices(Result(folder).blocks()) + [MODEL_MADE] * info.model_made_labels
    notices += [WEAK_MODEL] * is_weak(info.training_f1)
    notices += [FROM_MASKS] * (tracker != "rigid")
    notices += [MOTION_ALONE] * (tracker == "deepsort" and info.method != "maskrcnn-deepsort")
    if settings.max_instances and info.method != "rigid":
        notices.append(
            Notice("capped", f"At most {settings.max_instances:,} grains were kept in each frame.")
        )
    name = run_name(info.method, tracker)
    summary = Summary(name, source.width_px, source.height_px, frame_count, len(grains), notices)
    writer.conclude(grains, summary)
    return summary


@contextmanager
def _cores_for_tracking(network: str) -> Iterator[None]:
    with ExitStack() as stack:
        stack.enter_context(sharing_cores(cv2.getNumThreads, cv2.setNumThreads))
        if network == "light":  # Any other takes most of the time, and needs every core.
            stack.enter_context(sharing_cores(torch.get_num_threads, torch.set_num_threads))
        yield


def _digest(source: FrameSource, model: Path | None, options: AnalyseOptions) -> str:
    digest = hashlib.sha256(repr((__version__, options)).encode())
    for frame in source.frames(0, 1):
        digest.update(frame.gray().tobytes())
    if model:
        digest.update(model.read_bytes())
    return digest.hexdigest()[:16]
