import csv

import numpy as np
import pytest
import tifffile

from annotation.formats import labelme
from annotation.videos.ingest import add_video_now
from inference.engine.simulate import SimulateOptions, simulate


@pytest.fixture(scope="session")
def scene(tmp_path_factory):
    """A folder with clip.mp4, its labels and its truth: grains on a turntable."""
    folder = tmp_path_factory.mktemp("scene") / "turntable"
    options = SimulateOptions(
        motion="turntable", width_px=352, height_px=288, frames=31, grain_px=40, turn_deg_s=30
    )
    simulate(folder, options)
    return folder


@pytest.fixture(scope="session")
def true_shapes(scene):
    """Of frame 0."""
    return next(labelme.read_folder(scene / "labels")).shapes


@pytest.fixture(scope="session")
def truth(scene):
    """x_px, y_px and rotation_deg by (frame, grain)."""
    with (scene / "truth.csv").open() as file:
        return {
            (int(row["frame"]), int(row["grain_id"])): [
                float(row[key]) for key in ("x_px", "y_px", "rotation_deg")
            ]
            for row in csv.DictReader(file)
        }


@pytest.fixture
def dim_stack(scene, tmp_path):
    """Frame 0 in the lowest 8 of 16 bits, with one hot pixel: at the full range it is black."""
    pixels = next(labelme.read_folder(scene / "labels")).load_rgb().mean(axis=2).astype(np.uint16)
    pixels[0, 0] = 65535
    tifffile.imwrite(tmp_path / "dim.tif", np.stack([pixels] * 2), photometric="minisblack")
    return tmp_path / "dim.tif"


@pytest.fixture
def video(project, scene):
    return add_video_now(project, None, scene / "clip.mp4")
