"""A model for a video without labels: SAM outlines a few frames, and the light network learns from them."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from annotation.formats import LabelledImage, Shape
from annotation.media import FrameSource
from granreview.errors import InputError
from inference.engine.options import TrainOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.segment.sam import estimate_grain_px, propose_all
from inference.engine.training import train

FRAMES = 3
MAX_SIDE_GRAINS = 40  # SAM is slow, so of a larger picture it outlines only a part this many grains wide.


def train_without_labels(
    source: FrameSource, out: Path, grain_px: float | None, on_progress: OnProgress
) -> None:
    # The count is an estimate, so the very end is avoided.
    numbers = sorted({int((source.frame_count or 1) * share) for share in np.linspace(0, 0.8, FRAMES)})
    pictures = [frame.rgb() for number in numbers for frame in source.frames(number, number + 1)]
    if grain_px is None:
        on_progress(Progress("Estimating the grain size", 0, None))
        grain_px = estimate_grain_px(pictures[len(pictures) // 2])
    images = []
    for at, rgb in enumerate(pictures):
        part = _part(rgb, round(MAX_SIDE_GRAINS * grain_px), (at + 0.5) / len(pictures))

        def report(progress: Progress, at: int = at) -> None:
            done = at + progress.done / (progress.total or 1)
            on_progress(Progress("Making labels with SAM", round(100 * done), 100 * len(pictures)))

        shapes = [
            Shape("grain", "polygon", outline.tolist()) for outline in propose_all(part, grain_px, report)
        ]
        images.append(LabelledImage(f"frame {numbers[at]}", part.view, shapes))
    if not any(image.shapes for image in images):
        raise InputError(
            f"SAM found no grains about {grain_px:.0f} pixels across; "
            "give their size, or label a frame and train a model."
        )
    train(images, out, TrainOptions(network="light", model_made_labels=True), on_progress)


def _part(rgb: NDArray[np.uint8], side_px: int, along: float) -> NDArray[np.uint8]:
    top, left = (round(max(length - side_px, 0) * along) for length in rgb.shape[:2])
    return np.ascontiguousarray(rgb[top : top + side_px, left : left + side_px])
