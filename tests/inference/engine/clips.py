"""Small simulated clips, one model for all of them, and results laid beside the truth."""

import os
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from filelock import FileLock
from scipy.spatial import KDTree

from annotation.formats.labelme import read_folder
from annotation.media import Frame, open_source
from inference.engine.analysis import analyse
from inference.engine.options import AnalyseOptions, TrainOptions
from inference.engine.results import Result
from inference.engine.simulate import SimulateOptions, simulate
from inference.engine.training import train

GRAIN_PX = 40
_FOLDER = TemporaryDirectory()


@cache
def clip(**options):
    folder = Path(_FOLDER.name) / f"clip{clip.cache_info().misses}"
    simulate(folder, SimulateOptions(**{"width_px": 400, "height_px": 300, "grain_px": GRAIN_PX} | options))
    return folder


@cache
def model():
    """Several runs of pytest can share one, at the path in GRANREVIEW_TEST_MODEL."""
    path = Path(os.environ.get("GRANREVIEW_TEST_MODEL") or Path(_FOLDER.name) / "grains.model")
    with FileLock(f"{path}.lock"):
        if not path.exists():
            _train(path)
    return path


def _train(path):
    kinds = [{}, {"shape": "round"}, {"shape": "round", "textured": False}, {"occluder": True, "frames": 60}]
    folders = [clip(**{"seed": 100 + at, "frames": 9} | kind) for at, kind in enumerate(kinds)]
    train(
        [image for folder in folders for image in read_folder(folder / "labels")],
        path,
        TrainOptions(steps=450),
    )


class Pictures:
    """A source made of arrays."""

    def __init__(self, pictures, white_level=255):
        self.pictures, self.white_level, self.notes = pictures, white_level, []
        self.frame_count, (self.height_px, self.width_px) = len(pictures), pictures[0].shape[:2]

    def frames(self, start=0, stop=None):
        for index in range(self.frame_count)[start:stop]:
            yield Frame.of_pixels(index, self.pictures[index].view, self.white_level)


def pictures_of(folder):
    return [frame.rgb() for frame in open_source(folder / "clip.mp4").frames()]


def run(source, out, **options):
    """The poses, and the summary."""
    source = open_source(source / "clip.mp4") if isinstance(source, Path) else source
    summary = analyse(source, model(), out, AnalyseOptions(**options))
    return Result(out).window(0, summary.frame_count)[0].to_pandas(), summary


def beside_truth(poses, folder, grain_px=GRAIN_PX):
    """Each well visible true row with the row found there (NaN if none), and the errors since the first."""
    truth = pd.read_csv(folder / "truth.csv").query("visible >= 0.8").reset_index(drop=True)

    def places(table):
        return np.c_[table.x_px, table.y_px, 1e4 * table.frame]

    _, nearest = KDTree(places(poses)).query(places(truth), distance_upper_bound=0.3 * grain_px)
    found = poses.reindex(nearest).reset_index(drop=True).drop(columns=["frame", "time_s"])
    rows = truth.join(found.rename(columns={"x_px": "x_px_found", "y_px": "y_px_found"}))
    moved = rows.select_dtypes("number") - rows.groupby(["grain_id", "track_id"]).transform("first")
    return rows.assign(
        turn_error_deg=(moved.angle_deg - moved.rotation_deg).abs(),
        shift_error_px=np.hypot(moved.x_px_found - moved.x_px, moved.y_px_found - moved.y_px),
    )
