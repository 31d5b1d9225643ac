"""Make a clip of moving grains, with its exact truth and LabelMe labels."""

from argparse import ArgumentParser, Namespace
from dataclasses import fields
from pathlib import Path
from typing import get_args

from inference.engine.simulate.options import Motion, Shape, SimulateOptions
lazy from inference.commands.bars import progress_bars
lazy from inference.engine.simulate import simulate

_NUMBERS: list[tuple[str, type, str]] = [
    ("width_px", int, "picture width"),
    ("height_px", int, "picture height"),
    ("frames", int, "frames stored"),
    ("grains", int, "how many grains; without it they fill the scene"),
    ("grain_px", float, "diameter of the middle-sized grain"),
    ("size_ratio", float, "largest diameter over smallest"),
    ("classes", int, "1 labels all as grain, 2 as dark or pale"),
    ("seed", int, "the same seed gives the same clip"),
    ("speed", float, "how hard the tray is agitated"),
    ("turn_deg_s", float, "the turntable's speed, counter-clockwise"),
    ("frequency_hz", float, "the vibration's frequency"),
    ("amplitude_px", float, "the vibration's amplitude"),
    ("fps", float, "the capture rate"),
    ("stored_fps", float, "the rate written in the file; without it, the capture rate"),
    ("drop_every", int, "drop every Nth frame and keep the others' timestamps"),
    ("exposure", float, "the share of each frame's time that the shutter is open"),
    ("noise", float, "sensor noise, in grey levels"),
    ("shake_px", float, "how far the camera sways"),
    ("tilt_deg", float, "how far the camera is from straight on"),
    ("distortion", float, "radial lens distortion; negative is barrel"),
    ("mm_per_px", float, "the scale, which sets how fast grains fall"),
    ("labelled_frames", int, "how many frames get LabelMe files"),
]


def add_arguments(parser: ArgumentParser) -> None:
    defaults = SimulateOptions()
    parser.add_argument("--out", type=Path, required=True, metavar="DIR")
    parser.add_argument("--motion", choices=get_args(Motion), default=defaults.motion)
    parser.add_argument("--shape", choices=get_args(Shape), default=defaults.shape)
    parser.add_argument("--textureless", dest="textured", action="store_false", help="plain surfaces")
    parser.add_argument("--occluder", action="store_true", help="an arm passes in front")
    for name, kind, meaning in _NUMBERS:
        default = getattr(defaults, name)
        hint = meaning if default is None else f"{meaning} (default {default})"
        parser.add_argument(f"--{name.replace('_', '-')}", type=kind, default=default, metavar="N", help=hint)


def run(arguments: Namespace) -> None:
    options = SimulateOptions(
        **{field.name: getattr(arguments, field.name) for field in fields(SimulateOptions)}
    )
    with progress_bars() as show:
        simulate(arguments.out, options, show)
    print(f"Wrote clip.mp4, truth.csv and labels/ to {arguments.out}")
