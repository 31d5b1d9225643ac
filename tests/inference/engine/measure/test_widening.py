import numpy as np
import pandas as pd
import pytest

from inference.engine.measure import Calibration, MeasureSettings, write_measurements_csv
from inference.engine.measure.widening import find_widening
from tests.inference.engine.measure.made_up import amplitude, grains_for, poses_of

TIMES = np.arange(400) / 240
TIME = TIMES[:, None]
NOISE_PX = np.random.default_rng(0).normal(0, 0.04, (400, 20, 2)) @ [1, 1j]


def written(tmp_path, poses, **calibration):
    settings = MeasureSettings(calibration=Calibration(mm_per_px=1, **calibration))
    write_measurements_csv(iter([poses]), grains_for(poses), settings, tmp_path / "m.csv")
    return pd.read_csv(tmp_path / "m.csv")


def test_smooth_motion_gets_a_quiet_acceleration_unless_a_drive_is_stated(tmp_path):
    poses = poses_of(NOISE_PX + 0.5j * 9810 * TIME**2, TIMES)
    rows = written(tmp_path, poses)
    assert rows.ay_mm_s2.std() < 200 and rows.ay_mm_s2.mean() == pytest.approx(-9810, rel=0.001)
    assert written(tmp_path, poses, drive_hz=50).ay_mm_s2.std() > 2000


@pytest.mark.parametrize("hz", [3, 7, 12, 20, 35, 55])
@pytest.mark.parametrize("amplitude_px", [0.15, 4])
def test_no_vibration_above_the_noise_is_flattened(tmp_path, hz, amplitude_px):
    rows = written(tmp_path, poses_of(NOISE_PX + amplitude_px * np.sin(2 * np.pi * hz * TIME), TIMES))
    assert amplitude(rows.time_s, rows.vx_mm_s, hz) == pytest.approx(amplitude_px * 2 * np.pi * hz, rel=0.03)


def test_one_late_impact_or_a_twisting_vibration_keeps_the_whole_band():
    bounce = np.zeros((400, 20))
    bounce[:, 7] = np.abs(np.arange(400) - 350)
    assert find_widening([poses_of(NOISE_PX, TIMES)]) == 4
    assert find_widening([poses_of(NOISE_PX + bounce, TIMES)]) == 1
    assert find_widening([poses_of(NOISE_PX, TIMES, np.sin(2 * np.pi * 40 * TIME))]) == 1
