"""Known physics, from footage through the real engine to the CSV, with default settings."""

import numpy as np
import pandas as pd
import pytest

from granreview.cli import main
from tests.inference.engine import clips
from tests.inference.engine.measure.made_up import amplitude


def analysed(out, *flags, **options):
    source = clips.clip(**options) / "clip.mp4"
    main(["analyze", str(source), f"--model={clips.model()}", f"--out={out}", *flags])
    return pd.read_csv(out / "measurements.csv")


def test_a_fall_filmed_at_240_and_stored_at_30_gives_gravity(tmp_path):
    rows = analysed(
        tmp_path, "--fps=240", "--mm-per-px=2", motion="fall", fps=240, stored_fps=30, frames=55, mm_per_px=2
    )
    assert rows.ay_mm_s2.median() == pytest.approx(-9810, rel=0.01)


def test_a_turntable_with_every_fifth_frame_dropped_gives_its_speed(tmp_path):
    rows = analysed(tmp_path, motion="turntable", drop_every=5, frames=90)
    assert rows.omega_deg_s.median() == pytest.approx(12, rel=0.005)


def test_a_7_hz_vibration_keeps_both_amplitudes(tmp_path):
    rows = analysed(tmp_path, motion="vibration", frames=60).dropna(subset="vy_px_s")
    assert amplitude(rows.time_s, rows.dy_px, 7) == pytest.approx(4, rel=0.05)
    assert amplitude(rows.time_s, rows.vy_px_s, 7) == pytest.approx(4 * 14 * np.pi, rel=0.05)
