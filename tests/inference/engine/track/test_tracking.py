import cv2
import numpy as np
import pytest

from annotation.media import open_source
from inference.engine.analysis import analyse
from inference.engine.results import Result, outlines_of, place_outlines
from tests.inference.engine.clips import Pictures, beside_truth, clip, model, pictures_of, run


@pytest.mark.parametrize("shape", ["irregular", "round"])
def test_motion_is_measured_within_its_stated_uncertainty(shape, tmp_path):
    folder = clip(seed=2, frames=70, shape=shape)
    poses, summary = run(folder, tmp_path)
    rows = beside_truth(poses, folder)
    assert rows.groupby("grain_id").rotation_deg.agg(np.ptp).median() > 10
    assert rows.track_id.notna().mean() > 0.99
    assert (rows.groupby("grain_id").track_id.nunique() == 1).all()
    assert rows.rotation_sd_deg.notna().mean() > 0.97
    assert rows.turn_error_deg.mean() < 0.6
    assert rows.shift_error_px.mean() < 0.4
    assert (rows.turn_error_deg <= 2 * rows.rotation_sd_deg).mean() > 0.88
    assert (rows.shift_error_px <= 2 * rows.position_sd_px).mean() > 0.88
    assert summary.notices == []


def test_plain_beads_get_a_path_and_no_rotation(tmp_path):
    folder = clip(seed=3, frames=50, shape="round", textured=False)
    poses, _ = run(folder, tmp_path)
    rows = beside_truth(poses, folder)
    assert poses.rotation_sd_deg.isna().all()
    assert (rows.groupby("grain_id").track_id.nunique() == 1).all()
    assert rows.shift_error_px.mean() < 0.5


def test_rotation_is_unwrapped_and_counter_clockwise(tmp_path):
    folder = clip(seed=4, frames=80, motion="turntable", turn_deg_s=150)
    poses, _ = run(folder, tmp_path)
    assert poses.query("frame == 79").angle_deg.median() == pytest.approx(395, abs=0.5)


def test_grains_hidden_for_longer_than_the_look_back_keep_id_and_angle(tmp_path):
    folder = clip(seed=5, frames=130, speed=0.4)
    pictures = [picture.copy() for picture in pictures_of(folder)]
    for picture in pictures[25:95]:
        picture[:, 120:280] = 60
    poses, _ = run(Pictures(pictures), tmp_path)
    rows = beside_truth(poses, folder)
    hidden = rows.query("frame == 60 and 150 < x_px < 250")
    assert len(hidden) > 5 and hidden.track_id.isna().all()
    outside = rows[rows.grain_id.isin(hidden.grain_id)].query("frame < 25 or frame >= 95")
    assert outside.track_id.notna().mean() > 0.98
    assert (outside.groupby("grain_id").track_id.nunique() == 1).all()
    assert outside.turn_error_deg.max() < 5


def test_other_grains_in_the_same_places_do_not_silently_inherit_ids(tmp_path):
    first, second = (pictures_of(clip(seed=seed, frames=31)) for seed in (6, 7))
    poses, _ = run(Pictures(first + [np.full_like(first[0], 60)] * 9 + second), tmp_path)
    tracks = poses.groupby("track_id").agg(
        first=("frame", "min"), last=("frame", "max"), doubt=("doubt", "max")
    )
    assert len(tracks.query("first >= 40")) > 10
    assert tracks.query("first < 31 and last >= 40 and doubt == 0").empty


def test_sixteen_bit_frames_give_the_same_motion(tmp_path):
    grays = [cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY) for rgb in pictures_of(clip(seed=6, frames=31))]
    eight, _ = run(Pictures(grays), tmp_path / "8")
    twelve, _ = run(Pictures([gray.astype(np.uint16) * 16 for gray in grays], 255 * 16), tmp_path / "12")
    assert len(eight) > 300
    np.testing.assert_allclose(twelve[["x_px", "angle_deg"]], eight[["x_px", "angle_deg"]], atol=0.05)


@pytest.mark.parametrize("size", [(300, 400), (3, 2)])
def test_frames_without_grains_give_no_rows(size, tmp_path):
    poses, summary = run(Pictures([np.full((*size, 3), 40, np.uint8)] * 3), tmp_path, masks_every=1)
    assert (len(poses), summary.track_count, summary.frame_count) == (0, 0, 3)
    assert not cv2.imread(str(tmp_path / "masks" / "000002.png"), -1).any()


def test_masks_name_the_rows_and_change_none(tmp_path):
    folder = clip(seed=6, frames=31)
    poses, _ = run(folder, tmp_path / "a", masks_every=7)
    assert poses.equals(run(folder, tmp_path / "b")[0])
    mask, rows = cv2.imread(str(tmp_path / "a/masks/000014.png"), -1), poses.query("frame == 14")
    assert mask.dtype == np.uint16
    assert (mask[rows.y_px.astype(int), rows.x_px.astype(int)] == rows.track_id).all()
    _, grains = Result(tmp_path / "a").window(14, 15)
    placed = place_outlines(outlines_of(grains), rows[["x_px", "y_px"]].to_numpy(), rows.angle_deg.to_numpy())
    drawn = np.zeros(mask.shape, np.int32)
    for track, outline in zip(rows.track_id, placed, strict=True):
        cv2.fillPoly(drawn, [np.rint(outline - 0.5).astype(np.int32)], track)
    assert (drawn == mask)[mask > 0].mean() > 0.96


def test_early_frames_can_be_read_while_later_ones_are_tracked(tmp_path):
    early = []

    def watch(progress):
        if progress.frames_ready and progress.done < progress.total and not early:
            early.append(Result(tmp_path).window(0, 1)[0].to_pandas())

    analyse(
        open_source(clip(seed=2, frames=70, shape="round") / "clip.mp4"), model(), tmp_path, on_progress=watch
    )
    final = Result(tmp_path).window(0, 1)[0].to_pandas()
    assert len(final) > 10
    np.testing.assert_allclose(early[0][["track_id", "x_px"]], final[["track_id", "x_px"]], atol=0.5)


def test_repeated_and_dropped_frames_are_named(tmp_path):
    pictures = pictures_of(clip(seed=4, frames=80, motion="turntable", turn_deg_s=150))
    _, summary = run(
        Pictures([*pictures[:10], pictures[9], *pictures[10:20], *pictures[21:30]]), tmp_path / "a"
    )
    assert [(n.kind, n.frames) for n in summary.notices] == [
        ("repeated_frames", [10]),
        ("dropped_frames", [21]),
    ]
    _, summary = run(clip(seed=4, frames=12, motion="turntable", drop_every=5), tmp_path / "b")
    assert [(n.kind, n.frames) for n in summary.notices] == [("dropped_frames", [4, 8])]


def test_a_vibration_is_not_taken_for_repeated_frames(tmp_path):
    assert run(clip(seed=4, frames=40, motion="vibration"), tmp_path)[1].notices == []


def test_motion_too_fast_for_the_frame_rate_is_reported(tmp_path):
    folder = clip(
        seed=8, frames=20, motion="turntable", turn_deg_s=900, exposure=0, shape="round", textured=False
    )
    _, summary = run(folder, tmp_path)
    assert "too_fast" in [notice.kind for notice in summary.notices]
