"""Track and measure every grain in a video."""

import shutil
import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from granreview.errors import InputError
from granreview.spinner import spinner
from inference.commands.settings import add_settings
from inference.engine.options import TRACKERS, AnalyseOptions


def add_arguments(parser: ArgumentParser) -> None:
    add = parser.add_argument
    add("source", type=Path, metavar="SOURCE", help="a video, a TIFF stack, a folder of images or one image")
    add("--model", type=Path, help="without one, SAM labels a few frames and a model is trained on them")
    add("--out", type=Path, required=True, metavar="DIR")
    add("--fps", type=float, metavar="F", help="the capture rate, where the file has none or a wrong one")
    add("--mm-per-px", type=float, metavar="K", help="the scale")
    add(
        "--calibration", type=Path, metavar="FILE", help="clock, scale, perspective, lens and reference frame"
    )
    add(
        "--filter",
        choices=("vibration", "trend"),
        help="smoothing (default vibration, which keeps oscillations)",
    )
    add("--masks-every", type=int, metavar="N", help="write every Nth frame's track ids as a 16-bit PNG")
    add("--grain-px", type=float, metavar="D", help="a typical diameter, where the model learnt another")
    add("--tracker", metavar="NAME", help=f"{', '.join(TRACKERS)}; without it, the model's own")
    add_settings(parser)
    add("--force", action="store_true", help="replace an earlier result in DIR")


def run(arguments: Namespace) -> None:
    with spinner("Starting"):
        from annotation.media import open_source
        from inference.commands.bars import progress_bars
        from inference.engine.analysis import analyse
        from inference.engine.measure import (
            Calibration,
            MeasureSettings,
            follow_rig,
            read_calibration,
            write_measurements_csv,
        )
        from inference.engine.model_file import read_info
        from inference.engine.results import Result

    out: Path = arguments.out
    if not arguments.force and any((out / name).exists() for name in ("measurements.csv", "result.json")):
        raise InputError(f"{out} already holds a result; add --force to replace it.")
    with spinner("Opening the footage"):
        source = open_source(arguments.source)
    if arguments.model:
        read_info(arguments.model)
    calibration = read_calibration(arguments.calibration) if arguments.calibration else Calibration()
    if arguments.mm_per_px is not None:
        calibration = calibration.with_scale(arguments.mm_per_px)
    settings = MeasureSettings(arguments.fps, calibration, arguments.filter)

    options = AnalyseOptions(
        arguments.grain_px, arguments.masks_every, arguments.tracker, dict(arguments.set)
    )

    with _working_folder(out) as working, progress_bars() as show:
        result = Result(working)
        settings = follow_rig(settings, source, show)
        summary = analyse(source, arguments.model, result.folder, options, show)
        warnings = write_measurements_csv(
            result.blocks(), result.grains(), settings, result.folder / "measurements.csv"
        )
    for sentence in (*source.notes, *(notice.message for notice in summary.notices), *warnings):
        print(sentence, file=sys.stderr)
    print(
        f"Wrote {out / 'measurements.csv'}: {summary.track_count:,} tracks in {summary.frame_count:,} frames."
    )


@contextmanager
def _working_folder(out: Path) -> Iterator[Path]:
    """An earlier result stays whole until the new one is. Interrupted work is kept, to carry on from."""
    from filelock import FileLock, Timeout

    working = out / ".working"
    working.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(working / "lock", blocking=False):
            yield working / "result"
            _move_into(working / "result", out)
    except Timeout as error:
        raise InputError(f"Another analysis is writing to {out}.") from error
    except InputError:
        shutil.rmtree(working)
        raise
    shutil.rmtree(working)


def _move_into(working: Path, out: Path) -> None:
    from inference.engine.results import remove_masks

    remove_masks(out)
    for path in sorted(path for path in working.rglob("*") if path.is_file()):
        target = out / path.relative_to(working)
        target.parent.mkdir(exist_ok=True)
        path.replace(target)
