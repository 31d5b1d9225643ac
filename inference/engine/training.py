"""Train a model from labelled pictures: the one entry point for the command line, jobs and Python."""

from collections.abc import Sequence
from pathlib import Path

from annotation.formats import LabelledImage
from granreview.errors import InputError
from inference.engine.model_file import ModelInfo, read_info
from inference.engine.options import METHODS, PRESETS, TrainOptions
from inference.engine.progress import OnProgress, ignore_progress
from inference.engine.published.settings import preset_settings
lazy from inference.engine.published.train import train_published
lazy from inference.engine.segment.train_network import train_network


def train(
    images: Sequence[LabelledImage],
    out: Path,
    options: TrainOptions = TrainOptions(),  # noqa: B008 (frozen)
    on_progress: OnProgress = ignore_progress,
) -> ModelInfo:
    check_training(options)
    if options.method == "rigid":
        return train_network(images, out, options, on_progress)
    return train_published(images, out, options, on_progress)


def check_training(options: TrainOptions) -> None:
    """Refuse what can be refused at once: torch takes seconds to import."""
    if options.method not in METHODS:
        raise InputError(f"There is no method {options.method!r}; choose from {', '.join(METHODS)}.")
    if options.steps is not None and options.steps < 1:
        raise InputError("Training needs at least one step.")
    if options.start_from and (earlier := read_info(options.start_from).method) != options.method:
        raise InputError(
            f"The earlier model's method is {earlier}, so it cannot start a {options.method} model."
        )
    if options.method != "rigid":
        preset_settings(options.method, options.preset, options.settings)
        if options.network != "auto":
            raise InputError("The light and exact networks belong to the rigid method.")
    elif options.settings or options.preset != PRESETS[0]:
        raise InputError("Presets and settings belong to the published methods, not to the rigid one.")
