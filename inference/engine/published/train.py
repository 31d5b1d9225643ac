"""Train a published method's network from labelled pictures."""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from annotation.formats import LabelledImage
from granreview.errors import InputError
from inference.engine.model_file import ModelInfo, read_info, write_model
from inference.engine.options import TrainOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.published.backbone import load_fitting, pretrained_weights
from inference.engine.published.detector import Detector, build_network, load_network
from inference.engine.published.fit import Fit
from inference.engine.published.samples import Sampler
from inference.engine.published.settings import Settings, preset_settings
from inference.engine.segment.agreement import f1_against
from inference.engine.segment.device import best_device
from inference.engine.segment.targets import Labels, sort_labels
from inference.engine.segment.train_network import CHECKED_PICTURES, MAX_ZOOM, plan_classes

ANCHOR_SPREAD = 1.5  # Anchors from the labels reach at least this far either side of the median.
KEPT_BY_FINE_TUNING = ("backbone", "weights", "stages", "width", "hidden", "mask_layers", "roi_points")


def train_published(
    images: Sequence[LabelledImage], out: Path, options: TrainOptions, on_progress: OnProgress
) -> ModelInfo:
    earlier = read_info(options.start_from) if options.start_from else None
    kept = {name: earlier.settings[name] for name in KEPT_BY_FINE_TUNING} if earlier else {}
    if clash := [name for name in kept if options.settings.get(name, kept[name]) != kept[name]]:
        raise InputError(f"The earlier model has {clash[0]} {kept[clash[0]]}, which fine-tuning keeps.")
    if earlier:
        kept["anchors_px"] = None
    settings = preset_settings(options.method, options.preset, kept | dict(options.settings))
    pictures = [sort_labels(image, options) for image in images if image.shapes]
    info = _plan(pictures, options, settings)

    on_progress(Progress("Reading the labels", 0, None))
    sampler = Sampler(pictures, info.labels, info.zoom, info.grain_px, settings.crop_px)
    if options.method == "masktrack" and not sampler.follows_grains:
        raise InputError(
            "MaskTrack learns from grains that keep their group_id from frame to frame, and these labels "
            "have none: label two or more frames of a video that way, or choose maskrcnn-deepsort."
        )
    torch.manual_seed(options.seed)
    network = build_network(info).to(best_device())
    checkpoint = options.checkpoint or out.with_name(f"{out.name}.checkpoint")
    fit = Fit(network, checkpoint, _fingerprint(pictures, info, options.seed))
    if not fit.resume():
        on_progress(Progress("Loading the starting weights", 0, None))
        if options.start_from and earlier:
            load_fitting(network, load_network(options.start_from, earlier).state_dict())
        else:
            load_fitting(network, pretrained_weights(settings))
    fit.run(sampler, options, on_progress)

    checked = [labels for labels in pictures if labels.grains][:CHECKED_PICTURES]
    info = replace(info, training_f1=f1_against(Detector(network, info), checked))
    write_model(out, info, {name: x.cpu().contiguous().numpy() for name, x in network.state_dict().items()})
    checkpoint.unlink(missing_ok=True)
    return info


def _plan(pictures: list[Labels], options: TrainOptions, settings: Settings) -> ModelInfo:
    """The model to make, with every setting that depends on the labels filled in."""
    grains = [grain for labels in pictures for grain in labels.grains]
    classes = plan_classes(grains)
    small, median, large = np.percentile([grain.diameter_px for grain in grains], [5, 50, 95]).tolist()
    zoom = min(settings.seen_grain_px / median, MAX_ZOOM) if settings.seen_grain_px else 1
    ends = min(small, median / ANCHOR_SPREAD), max(large, median * ANCHOR_SPREAD)
    anchors_px = settings.anchors_px or tuple((zoom * np.geomspace(*ends, settings.levels)).round(1).tolist())
    by_epochs = settings.epochs and "steps" not in options.settings
    steps = options.steps or (
        math.ceil((settings.epochs or 0) * len(pictures) / settings.batch) if by_epochs else settings.steps
    )
    return ModelInfo(
        method=options.method,
        labels=classes,
        grain_px=median,
        steps=steps,
        training_f1=None,
        model_made_labels=options.model_made_labels,
        network=settings.backbone,
        zoom=zoom,
        min_diameter_px=options.min_diameter_px,
        settings=settings.model_copy(update={"steps": steps, "anchors_px": anchors_px}).model_dump(
            mode="json"
        ),
    )


def _fingerprint(pictures: list[Labels], info: ModelInfo, seed: int) -> str:
    digest = hashlib.sha256(repr((info, seed)).encode())
    for labels in pictures:
        for shape in (*labels.grains, *labels.ignored, *labels.regions):
            digest.update(repr((shape.label, shape.group_id)).encode() + shape.outline_px.tobytes())
    return digest.hexdigest()
