"""Train a model from folders of LabelMe files."""

from argparse import ArgumentParser, Namespace
from pathlib import Path
from typing import get_args

from granreview.errors import InputError
from granreview.spinner import spinner
from inference.commands.settings import add_settings
from inference.engine.options import (
    LONG_TRAINING_H,
    METHODS,
    PRESETS,
    Backbone,
    Covered,
    Network,
    TrainOptions,
)


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("labels", type=Path, nargs="+", metavar="LABELS_DIR", help="LabelMe files and their pictures")
    add("--out", type=Path, required=True, metavar="MODEL", help="the model file to write")
    add("--method", choices=METHODS, default="rigid")
    add("--steps", type=int, metavar="N", help="fewer are faster and less exact")
    add("--network", choices=get_args(Network), default="auto", help="auto takes exact for very mixed sizes")
    add("--start-from", type=Path, metavar="MODEL", help="fine-tune this model")
    add("--covered", choices=get_args(Covered), default="object", help="what grains flagged as occluded are")
    add("--min-diameter-px", type=float, default=0, metavar="D", help="smaller grains are background")
    add("--encoding", metavar="NAME", help="of label files that are not UTF-8, such as gbk")
    published = parser.add_argument_group("maskrcnn-deepsort and masktrack")
    add = published.add_argument
    add("--preset", choices=PRESETS, default=PRESETS[0], help="quick suits a CPU; paper needs a GPU")
    add("--backbone", choices=get_args(Backbone), help="without it, the preset's")
    add_settings(published)
    add("--allow-long", action="store_true", help=f"train even if it takes over {LONG_TRAINING_H} hours here")


def run(arguments: Namespace) -> None:
    with spinner("Reading the labels"):
        from annotation.formats.labelme import read_folder
        from inference.commands.bars import progress_bars
        from inference.engine.training import train

        images = [image for folder in arguments.labels for image in read_folder(folder, arguments.encoding)]
    if arguments.out.is_dir():
        raise InputError(f"{arguments.out} is a folder; --out names the model file to write.")
    arguments.out.parent.mkdir(parents=True, exist_ok=True)
    options = TrainOptions(
        method=arguments.method,
        steps=arguments.steps,
        start_from=arguments.start_from,
        covered=arguments.covered,
        min_diameter_px=arguments.min_diameter_px,
        network=arguments.network,
        preset=arguments.preset,
        settings=dict(arguments.set) | ({"backbone": arguments.backbone} if arguments.backbone else {}),
        allow_long=arguments.allow_long,
    )
    with progress_bars() as show:
        info = train(images, arguments.out, options, show)
    print(f"Wrote {arguments.out}: F1 {100 * (info.training_f1 or 0):.1f}% on pictures that it learnt from.")
