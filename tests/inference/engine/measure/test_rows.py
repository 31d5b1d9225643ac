import json
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import savgol_filter

from inference.engine.measure import (
    Calibration,
    MeasureSettings,
    chunks,
    measure_blocks,
    write_measurements_csv,
)
from inference.engine.measure.columns import measurement_schema
from inference.engine.measure.csv_text import csv_chunks
from inference.engine.results import GRAINS, OUTLINE_POINTS, grains_table
from tests.inference.engine.measure.made_up import amplitude, ellipses, grains_for, measured, poses_of

TIMES = np.arange(120) / 30


def test_signs_and_units():
    rows = measured(poses_of(100 + 200j + (30 + 40j) * TIMES, TIMES, 10 * TIMES[:, None]), mm_per_px=0.5)
    at_two_seconds = rows.iloc[60]
    expected = {
        "x_px": 160, "y_px": 280, "x_mm": 80, "y_mm": -140, "dx_mm": 30, "dy_mm": -40, "vx_mm_s": 15,
        "vy_mm_s": -20, "speed_mm_s": 25, "step_mm": 25 / 30, "translation_mm": 50, "path_mm": 50,
        "rotation_deg": 20, "omega_deg_s": 10, "rotation_step_deg": 1 / 3, "major_mm": 20, "minor_mm": 10,
        "axis_angle_deg": 20, "axis_rotation_deg": 20, "ellipse_x_mm": 80, "bisect_y_mm": -140, "x": 80,
    }  # fmt: skip
    assert at_two_seconds[list(expected)].to_dict() == pytest.approx(expected, rel=1e-3)
    assert at_two_seconds.area_mm2 == pytest.approx(np.pi * 50, rel=0.005)


def test_without_a_scale_everything_is_in_pixels_with_y_down():
    rows = measured(poses_of(200j + 40j * TIMES, TIMES))
    assert not [name for name in rows if "mm" in name]
    assert rows.vy_px_s.to_numpy() == pytest.approx(40, rel=1e-3)
    assert rows.dy_px.to_numpy() == pytest.approx(rows.y_px - 200, abs=1e-3)


@pytest.mark.parametrize("rounded_to_ms", [False, True])
@pytest.mark.parametrize("stored_fps", [30, 29.97, 240])
def test_slow_motion_gives_gravity(stored_fps, rounded_to_ms):
    frames = np.arange(100)
    file_s = np.round(frames / stored_fps, 3 if rounded_to_ms else 12)
    rows = measured(poses_of(0.5j * 9810 * (frames / 240) ** 2, file_s), mm_per_px=1, capture_fps=240)
    assert rows.ay_mm_s2.to_numpy() == pytest.approx(-9810, rel=0.003)


@pytest.mark.parametrize("capture_fps", [None, 30])
def test_dropped_frames_keep_their_time(capture_fps):
    times = TIMES[np.arange(120) % 5 != 4]
    rows = measured(poses_of(50 * times, times, 12 * times[:, None]), capture_fps=capture_fps)
    assert rows.time_s.to_numpy() == pytest.approx(times)
    assert rows.omega_deg_s.to_numpy() == pytest.approx(12, rel=1e-3)


def test_images_get_no_times_unless_given_a_rate():
    poses = poses_of(np.arange(10.0), np.full(10, np.nan))
    rows = measured(poses)
    assert rows[["time_s", "vx_px_s", "omega_deg_s"]].isna().all(axis=None)
    assert list(rows.dx_px) == list(range(10))
    assert measured(poses, capture_fps=5).vx_px_s.to_numpy() == pytest.approx(5)


def test_vibration_is_kept_by_default_and_removed_by_trend():
    poses = poses_of(3 * TIMES + 4j * np.sin(2 * np.pi * 7 * TIMES), TIMES)
    rows = measured(poses).query("filter_edge == 0")
    for power, column in enumerate(["y_smooth_px", "vy_px_s", "ay_px_s2"]):
        assert amplitude(rows.time_s, rows[column], 7) == pytest.approx(4 * (14 * np.pi) ** power, rel=0.02)
    assert measured(poses).vy_px_s.abs().max() <= 1.08 * 4 * 14 * np.pi
    trend = measured(poses, filter="trend")
    assert amplitude(trend.time_s, trend.y_smooth_px, 7) < 0.05 * 4
    assert trend.vx_px_s.to_numpy() == pytest.approx(3, rel=1e-3)
    assert list(trend.y_px) == list(measured(poses).y_px)


def test_trend_agrees_with_scipy_on_even_times():
    x = np.random.default_rng(0).normal(size=120).astype(np.float32)
    rows = measured(poses_of(x, TIMES), filter="trend", window_s=1)
    for order, column in enumerate(["x_smooth_px", "vx_px_s", "ax_px_s2"]):
        assert rows[column].to_numpy() == pytest.approx(savgol_filter(x, 31, 2, order, 1 / 30), abs=1e-4)


def test_the_stated_velocity_uncertainty_is_the_real_scatter():
    noise = np.random.default_rng(1).normal(0, 0.05, (120, 60))
    rows = measured(poses_of(noise, TIMES), mm_per_px=2)
    assert (rows.vx_mm_s / rows.velocity_sd_mm_s).std() == pytest.approx(1, abs=0.05)
    assert (rows.ax_mm_s2 / rows.acceleration_sd_mm_s2).std() == pytest.approx(1, abs=0.05)


@pytest.mark.parametrize("preset", ["vibration", "trend"])
def test_nothing_is_smoothed_across_a_gap(preset):
    seen = np.ones((120, 2), bool)
    seen[60, 0] = False
    rows = measured(poses_of(np.outer(TIMES > 2, [100, 0]), TIMES, seen=seen), filter=preset)
    assert rows.speed_px_s.to_numpy() == pytest.approx(0, abs=1e-6)
    after = rows.query("track_id == 1 and frame == 61").iloc[0]
    assert np.isnan(after.step_px) and after.path_px == 100 and after.filter_edge == 1


def test_a_pause_in_the_recording_is_a_gap():
    rows = measured(poses_of(100 * (TIMES > 2), TIMES + 10 * (TIMES > 2)), capture_fps=30)
    assert rows.speed_px_s.to_numpy() == pytest.approx(0, abs=1e-6)


def test_unmeasured_rotation_stays_empty():
    rows = measured(poses_of(TIMES, TIMES, 5.0, rotation_sd=np.nan))
    assert rows[["rotation_deg", "omega_deg_s", "axis_rotation_deg"]].isna().all(axis=None)


def test_an_empty_angle_reaches_no_other_row():
    hole = np.isin(np.arange(120), [10, 60])[:, None]
    poses = poses_of(TIMES, TIMES, 30 * TIMES[:, None] + 90 * hole, rotation_sd=np.where(hole, np.nan, 0.1))
    rows = measured(poses, first_frame=10).set_index("frame")
    assert list(rows.index[rows.rotation_deg.isna()]) == [10, 60]
    for column in ("rotation_deg", "rotation_smooth_deg"):
        assert rows[column].dropna().to_numpy() == pytest.approx(rows.index.drop([10, 60]) - 11, abs=1e-3)
    assert rows.omega_deg_s.dropna().to_numpy() == pytest.approx(30, abs=1e-2)
    assert list(rows.filter_edge[[40, 59, 61, 80]]) == [0, 1, 1, 0]


def test_range_region_and_time_zero():
    square = [(20, -5), (200, -5), (200, 5), (20, 5)]
    rows = measured(
        poses_of(30 * TIMES + 0.5, TIMES), first_frame=10, last_frame=50, region_px=square, time_zero_s=1
    )
    assert list(rows.frame) == list(range(20, 51))
    assert rows.set_index("frame").time_s[30] == pytest.approx(0)
    assert rows.dx_px.iloc[0] == 0


def test_axis_rotation_unwraps_past_half_turns():
    rows = measured(poses_of(0 * TIMES, TIMES, -200 * TIMES[:, None]))
    assert rows.axis_rotation_deg.to_numpy() == pytest.approx(-200 * TIMES, abs=0.01)
    assert rows.axis_angle_deg.between(0, 180).all()


def test_a_row_with_its_own_outline_is_measured_on_that():
    own = pa.array([None, ellipses(1, 10, 60)["outline_px"][0].as_py()], GRAINS.field("outline_px").type)
    rows = measured(poses_of([0, 0], [0, 1], 30.0).append_column("outline_px", own))
    assert rows[["major_px", "axis_angle_deg"]].to_numpy() == pytest.approx(
        np.array([[40, 30], [60, 90]]), rel=1e-3
    )
    assert list(rows.axis_rotation_deg) == pytest.approx([0, 60], abs=0.01)


def test_the_bisecting_centre_halves_a_triangle():
    corners = np.array([[0, 0], [60, 0], [0, 30], [0, 0]]) - [20, 10]
    along = np.linspace(0, 3, OUTLINE_POINTS, endpoint=False)
    outline = np.column_stack([np.interp(along, range(4), side) for side in corners.T])
    rows = measured(poses_of([0, 0], [0, 1], [[0], [90]]), grains_table(np.array([1]), ["a"], outline[None]))
    x, y = np.array([60, 30]) * (1 - 0.5**0.5) - [20, 10]
    assert rows[["bisect_x_px", "bisect_y_px"]].to_numpy() == pytest.approx(
        np.array([[x, y], [y, -x]]), abs=0.01
    )


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 999), st.integers(1, 40), st.sampled_from(["vibration", "trend"]))
def test_how_the_stream_is_cut_changes_nothing(seed, block_frames, preset):
    rng = np.random.default_rng(seed)
    poses = poses_of(rng.normal(size=(120, 3)), TIMES, rng.normal(size=(120, 3)), rng.random((120, 3)) > 0.03)
    whole = measured(poses, filter=preset, window_s=0.6)
    blocks = [chunks.frames_between(poses, at, at + block_frames) for at in range(0, 120, block_frames)]
    chosen = MeasureSettings(calibration=Calibration(filter=preset, window_s=0.6))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(chunks, "_CHUNK_ROWS", 20)
        tables = list(measure_blocks(blocks, grains_for(poses), chosen))
    assert len(tables) > 3
    pd.testing.assert_frame_equal(pa.concat_tables(tables).to_pandas(), whole, atol=1e-6)


@settings(deadline=None)
@given(st.lists(st.floats(-1e14, 1e14) | st.just(np.nan), min_size=1), st.integers(-(2**31), 2**31 - 1))
def test_csv_numbers_read_back(values, whole):
    table = pa.table({"frame": pa.array([whole] * len(values), pa.int32()), "step_mm": np.array(values)})
    lines = b"".join(csv_chunks([table], table.schema)).decode().splitlines()[1:]
    assert {line.split(",")[0] for line in lines} == {str(whole)}
    read = [float(line.split(",")[1] or "nan") for line in lines]
    assert read == pytest.approx(values, rel=5.1e-6, abs=1e-12, nan_ok=True)


def test_csv_keeps_labels_as_text_and_says_how_it_was_made(tmp_path):
    labels = ["=1+1", '砾石, "é"\n<b>']
    poses, out = poses_of(np.outer(TIMES, [1, 2]), TIMES), tmp_path / "measurements.csv"
    chosen = MeasureSettings(calibration=Calibration(mm_per_px=0.1, drive_hz=25))
    (warning,) = write_measurements_csv([poses], ellipses(2, labels=labels), chosen, out)
    assert "false 5 Hz" in warning
    rows = pd.read_csv(out)
    assert list(rows.label[:2]) == ["'=1+1", labels[1]] and set(rows["filter"]) == {"vibration"}
    assert rows.vx_mm_s[rows.track_id == 2].to_numpy() == pytest.approx(0.2, rel=1e-3)
    assert json.loads(out.with_suffix(".json").read_text())["filter"]["faithful_hz"] > 7.5


def test_no_grains_gives_a_header(tmp_path):
    write_measurements_csv([], GRAINS.empty_table(), MeasureSettings(), tmp_path / "m.csv")
    assert list(pd.read_csv(tmp_path / "m.csv")) == measurement_schema("px").names


def test_every_column_is_documented():
    documented = set(
        re.findall(r"`(\w+)`", (Path(__file__).parents[4] / "docs/columns.md").read_text("utf-8"))
    )
    assert set(measurement_schema("mm").names) <= documented
