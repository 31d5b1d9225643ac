import cv2
import numpy as np
import pandas as pd
import pytest
from filelock import FileLock

from granreview.cli import main
from inference.engine.model_file import read_info
from tests.inference.engine.clips import clip, model, pictures_of

FIXED_COLUMNS = {
    *("frame", "time_s", "track_id", "label", "score", "x_px", "y_px", "rotation_deg", "omega_deg_s"),
    *("position_sd_px", "rotation_sd_deg", "suspect", "x_mm", "y_mm", "dx_mm", "dy_mm"),
    *("vx_mm_s", "vy_mm_s", "ax_mm_s2", "ay_mm_s2"),
}


def analyze(source, out, *more):
    main(["analyze", *map(str, (source, "--model", model(), "--out", out, *more))])
    return pd.read_csv(out / "measurements.csv")


def test_train_writes_one_file(tmp_path):
    main(
        ["train", str(clip(seed=6, frames=31) / "labels"), "--out", str(tmp_path / "a" / "m"), "--steps", "3"]
    )
    assert [(path.name, read_info(path).steps) for path in (tmp_path / "a").iterdir()] == [("m", 3)]


def test_analyze_writes_the_fixed_columns_and_replaces_only_when_forced(tmp_path):
    video = clip(seed=4, frames=80, motion="turntable", turn_deg_s=150) / "clip.mp4"
    rows = analyze(video, tmp_path, "--mm-per-px", 0.5, "--fps", 60, "--masks-every", 30)
    assert set(rows) >= FIXED_COLUMNS
    assert rows.time_s.max() == pytest.approx(79 / 60, abs=1e-4)
    assert rows.omega_deg_s.median() == pytest.approx(300, rel=0.01)
    with pytest.raises(SystemExit, match="--force"):
        analyze(video, tmp_path)
    (tmp_path / "notes.txt").write_text("mine")
    analyze(video, tmp_path, "--force", "--masks-every", 50)
    assert sorted(path.name for path in (tmp_path / "masks").iterdir()) == ["000000.png", "000050.png"]
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_images_without_a_rate_get_no_times(tmp_path):
    for number, rgb in enumerate(pictures_of(clip(seed=6, frames=31))[:3]):
        cv2.imwrite(str(tmp_path / f"{number}.png"), rgb[..., ::-1])
    rows = analyze(tmp_path, tmp_path / "out")
    assert set(rows.frame) == {0, 1, 2}
    assert np.isnan(rows[["time_s", "omega_deg_s"]]).all(axis=None)


@pytest.mark.parametrize(
    ("more", "message"),
    [(["--fps", 0], "rate|fps"), (["--masks-every", 0], "Masks"), (["--grain-px", "nan"], "grain size"),
     (["--model", __file__], "not a GranReview model"), (["--mm-per-px", -1], "mm_per_px|scale")],
)  # fmt: skip
def test_bad_input_gets_one_sentence_and_leaves_an_earlier_result(more, message, tmp_path):
    (tmp_path / "measurements.csv").write_text("earlier")
    with pytest.raises(SystemExit, match=message):
        analyze(clip(seed=6, frames=31) / "clip.mp4", tmp_path, "--force", *more)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_two_analyses_do_not_share_a_folder(tmp_path):
    with FileLock(tmp_path / ".working/lock"), pytest.raises(SystemExit, match="Another analysis"):
        analyze(clip(seed=6, frames=31) / "clip.mp4", tmp_path)


def test_a_model_that_fails_on_its_own_frames_is_named_in_the_result(tmp_path, capsys):
    folder, weak = clip(seed=6, frames=31), tmp_path / "weak"
    main(["train", str(folder / "labels"), "--out", str(weak), "--steps", "1"])
    main(["analyze", str(folder / "clip.mp4"), "--model", str(weak), "--out", str(tmp_path / "out")])
    assert "wrong even in its own training frames" in capsys.readouterr().err
