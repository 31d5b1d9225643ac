import cv2
import numpy as np
import pandas as pd
import pytest

from annotation.formats import instances, labelme
from annotation.media import open_source
from granreview.cli import main
from granreview.errors import InputError
from inference.engine.simulate import SimulateOptions, simulate


def made(folder, **options):
    simulate(
        folder, SimulateOptions(**{"width_px": 240, "height_px": 180, "frames": 12, "grain_px": 36} | options)
    )
    return list(open_source(folder / "clip.mp4").frames()), pd.read_csv(folder / "truth.csv")


def test_the_picture_moves_and_turns_as_the_truth_says(tmp_path):
    frames, truth = made(tmp_path, grains=1, grain_px=90, speed=2, frames=8)
    first, last = truth.iloc[0], truth.iloc[-1]
    assert abs(last.rotation_deg) > 5

    def detail(frame, row, extra_deg=0, extra_px=0):
        move = cv2.getRotationMatrix2D((row.x_px - 0.5, row.y_px - 0.5), -row.rotation_deg - extra_deg, 1)
        move[:, 2] += [26 + extra_px - row.x_px, 26 - row.y_px]
        grey = np.log(frame.gray().astype(np.float32))
        return cv2.warpAffine(grey - cv2.GaussianBlur(grey, (0, 0), 3), move, (52, 52)).ravel()

    def likeness(**offset):
        return np.corrcoef(detail(frames[0], first), detail(frames[-1], last, **offset))[0, 1]

    others = [likeness(extra_deg=sign) for sign in (-1, 1)] + [
        likeness(extra_px=half) for half in (-0.5, 0.5)
    ]
    assert likeness() > max(0.85, *others)


@pytest.mark.parametrize("view", [{}, {"tilt_deg": 15, "distortion": -0.1}])
def test_labels_lie_on_the_true_grains(tmp_path, view):
    _, truth = made(tmp_path, classes=2, **view)
    last = list(labelme.read_folder(tmp_path / "labels"))[-1]
    truth = truth.query("frame == 11").set_index("grain_id")
    found = instances(last.shapes)
    assert len(found) == len(truth) and truth.visible.min() > 0.9 and set(truth.label) == {"dark", "pale"}
    for each in found:
        moments, row = cv2.moments(each.polygons[0].astype(np.float32)), truth.loc[each.group_id]
        centre = [moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]]
        assert each.label == row.label
        # In perspective, the picture of the centroid is not quite the centroid of the picture.
        tolerance = (0.5 if view else 0.15) if row.visible == 1 else 1.5
        assert centre == pytest.approx([row.x_px, row.y_px], abs=tolerance)


def test_slow_motion_with_dropped_frames_keeps_timestamps(tmp_path):
    frames, truth = made(tmp_path, motion="fall", fps=240, stored_fps=30, drop_every=5, grains=2)
    exposures = np.array([0, 1, 2, 3, 5, 6, 7, 8, 10, 11, 12, 13])
    assert [frame.time_s for frame in frames] == pytest.approx(exposures / 30)
    fall = truth.query("grain_id == 1")
    assert 2 * np.polyfit(exposures / 240, fall.y_mm, 2)[0] == pytest.approx(-9810, rel=1e-3)


def test_the_arm_hides_grains_and_passes(tmp_path):
    least = made(tmp_path, occluder=True)[1].groupby("frame").visible.min()
    assert least[6] == 0 and least[0] > 0.9 and least[11] > 0.9


def test_a_seed_gives_one_clip(tmp_path):
    for name, seed in [("a", 1), ("b", 1), ("c", 2)]:
        made(tmp_path / name, seed=seed, frames=3, shape="round", textured=False)
    a, b, c = ((tmp_path / name / "clip.mp4").read_bytes() for name in "abc")
    assert a == b != c


def test_the_command_makes_an_empty_scene_and_overwrites_nothing(tmp_path):
    command = ["simulate", "--out", str(tmp_path), "--grains", "0", "--frames", "2"]
    main(command)
    assert pd.read_csv(tmp_path / "truth.csv").empty
    with pytest.raises(SystemExit, match="exists already"):
        main(command)


@pytest.mark.parametrize(
    ("options", "cause"), [({"grains": 999}, "fit"), ({"width_px": 241}, "even"), ({"fps": 0}, "fps must be")]
)
def test_impossible_options_are_refused(tmp_path, options, cause):
    with pytest.raises(InputError, match=cause):
        made(tmp_path / "clip", **options)
    assert not (tmp_path / "clip").exists()
