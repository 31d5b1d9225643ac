"""Train the rigid method's network from labelled pictures."""

import copy
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import cast

import numpy as np
import torch
from torch import nn

from annotation.formats import Instance, LabelledImage
from granreview.errors import InputError
from inference.engine.model_file import ModelInfo, read_info, write_model
from inference.engine.options import MAX_CLASSES, TrainOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.segment.agreement import f1_against
from inference.engine.segment.backdrop import backdrop
from inference.engine.segment.batches import encoded_crops, fresh_crops
from inference.engine.segment.fit import fit
from inference.engine.segment.network_segmenter import NetworkSegmenter, build_network, load_network
from inference.engine.segment.sam_model import load_sam
from inference.engine.segment.targets import Labels, make_example, sort_labels
lazy from inference.engine.segment.exact import ExactNetwork

SEEN_GRAIN_PX = 40  # Pictures are resized so that a typical grain is this wide.
MAX_ZOOM = 2.0
MIXED_SIZES = 3  # Large grains this many times as wide as small ones call for the exact network.
DEFAULT_STEPS = {"light": 3000, "exact": 1400}
BATCH_SIZE = {"light": 8, "exact": 6}
MAX_ENCODED_CROPS = 1100
MAX_EXAMPLE_PIXELS = 200e6  # 7 bytes each. Beyond this, an even sample of the pictures is used.
CHECKED_PICTURES = 2
EARLY_SHARE = 0.2


def early_path(out: Path) -> Path:
    """Where a first usable model lies while training goes on."""
    return out.with_name(f"{out.name}.early")


def train_network(
    images: Sequence[LabelledImage], out: Path, options: TrainOptions, on_progress: OnProgress
) -> ModelInfo:
    # A picture without a single shape was most likely never labelled, and is not all background.
    pictures = [sort_labels(image, options) for image in images if image.shapes]
    earlier = read_info(options.start_from) if options.start_from else None
    info, zoom_spread = _plan(pictures, options, earlier)
    torch.manual_seed(options.seed)
    network = _starting_network(info, options.start_from, earlier)

    examples, stride = [], 1
    for at, labels in enumerate(pictures):
        if at % stride == 0:
            examples.append(make_example(labels, info.labels, info.zoom, info.grain_px))
        if sum(example.rgb.size for example in examples) / 3 > MAX_EXAMPLE_PIXELS and len(examples) > 1:
            examples, stride = examples[::2], 2 * stride
        on_progress(Progress("Reading the labels", at + 1, len(pictures)))
    if not any(example.targets[..., 0].any() for example in examples):
        raise InputError("Every labelled grain lies outside its picture.")
    if all(labels.regions for labels in pictures) and (empty := backdrop(examples, options.seed)):
        examples.append(empty)

    if info.network == "light":
        learner, batches = network, fresh_crops(examples, zoom_spread, options.seed)
    else:
        exact, count = cast(ExactNetwork, network), min(info.steps, MAX_ENCODED_CROPS)
        # A dataset that calls some stones background is taken at its word.
        forgiving = options.covered != "background" and not options.min_diameter_px
        learner = exact.head
        batches = encoded_crops(exact, examples, count, zoom_spread, options.seed, on_progress, forgiving)
    try:
        losses = fit(learner, batches, BATCH_SIZE[info.network], info.steps, 0.4 if earlier else 1)
        for step, loss in enumerate(losses, 1):
            on_progress(Progress("Training", step, info.steps, loss))
            if step == round(EARLY_SHARE * info.steps):
                _save(early_path(out), replace(info, steps=step), network)
        checked = [labels for labels in pictures if labels.grains][:CHECKED_PICTURES]
        info = replace(info, training_f1=f1_against(NetworkSegmenter(copy.deepcopy(network), info), checked))
        _save(out, info, network)
    finally:
        early_path(out).unlink(missing_ok=True)
    return info


def plan_classes(grains: list[Instance]) -> list[str]:
    if not grains:
        raise InputError("There are no labelled grains to learn from: outline some with polygons or circles.")
    classes = sorted({grain.label for grain in grains})
    if len(classes) > MAX_CLASSES:
        raise InputError(
            f"The labels name {len(classes)} classes, over the limit of {MAX_CLASSES}: "
            "give grains of one kind one label, and number them with group_id."
        )
    return classes


def _plan(
    pictures: list[Labels], options: TrainOptions, earlier: ModelInfo | None
) -> tuple[ModelInfo, float]:
    """The model to make, from the labelled sizes, and how far augmentation may change a grain's size."""
    grains = [grain for labels in pictures for grain in labels.grains]
    classes = plan_classes(grains)
    smallest, small, median, large = np.percentile([grain.diameter_px for grain in grains], [2, 10, 50, 90])
    mixed = large / small > MIXED_SIZES
    kind: str = ("exact" if mixed else "light") if options.network == "auto" else options.network
    if earlier:
        if options.network not in ("auto", earlier.network):
            raise InputError(f"The earlier model has the {earlier.network} network, which fine-tuning keeps.")
        kind = earlier.network
    info = ModelInfo(
        method=options.method,
        labels=classes,
        grain_px=float(median),
        steps=options.steps or DEFAULT_STEPS[kind] // (2 if earlier else 1),
        training_f1=None,
        model_made_labels=options.model_made_labels,
        network=kind,
        zoom=float(min(SEEN_GRAIN_PX / median, MAX_ZOOM)),
        min_diameter_px=float(max(options.min_diameter_px, 0.65 * smallest)),
    )
    return info, 0.35 if mixed else 0.15


def _starting_network(info: ModelInfo, start_from: Path | None, earlier: ModelInfo | None) -> nn.Module:
    network = build_network(info.network, len(info.labels))
    if start_from and earlier:
        weights = load_network(start_from, earlier).state_dict()
        if earlier.labels != info.labels:
            weights = {name: weight for name, weight in weights.items() if "decoder.head" not in name}
        network.load_state_dict(weights, strict=False)
    elif info.network == "exact":
        network.get_submodule("encoder").load_state_dict(load_sam().encoder_weights())
    return network


def _save(path: Path, info: ModelInfo, network: nn.Module) -> None:
    weights = network.state_dict()
    # The frozen encoder is nearly all of the file, and runs in half precision anyway.
    halved = {name: x.half() if name.startswith("encoder.") else x for name, x in weights.items()}
    write_model(path, info, {name: x.cpu().contiguous().numpy() for name, x in halved.items()})
