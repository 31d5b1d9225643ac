"""Train a model from labelled pictures: the one entry point for the command line, jobs and Python."""

from collections.abc import Sequence
from pathlib import Path

from annotation.formats import LabelledImage
from granreview.errors import InputError
from inference.engine.model_file import ModelInfo
from inference.engine.options import METHODS, TrainOptions
from inference.engine.progress import OnProgress, ignore_progress
from inference.engine.segment.train_network import train_network


def train(
    images: Sequence[LabelledImage],
    out: Path,
    options: TrainOptions = TrainOptions(),  # noqa: B008 (frozen)
    on_progress: OnProgress = ignore_progress,
) -> ModelInfo:
    if options.method not in METHODS:
        raise InputError(f"There is no method {options.method!r}; choose from {', '.join(METHODS)}.")
    if options.steps is not None and options.steps < 1:
        raise InputError("Training needs at least one step.")
    return train_network(images, out, options, on_progress)
