"""Known physics, filmed by the simulator and measured by `granreview analyze` with default settings.

python benchmarks/physics.py WORK [--steps N]

What is in WORK already, clips and model, is used again.
"""

import json
import sys
from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np
import pandas as pd

from granreview.cli import main as granreview
from inference.engine.measure import MeasureSettings
from inference.engine.measure.lens import fit_lens
from inference.engine.measure.rows import Measurer
from inference.engine.measure.validation import Turntable, against_turntable
from inference.engine.results import Result
from inference.engine.simulate import SimulateOptions, simulate
from inference.engine.simulate.camera import CHESSBOARD_CORNERS, Camera

TABLE = SimulateOptions("turntable", frames=90, grain_px=44)
CLIPS = {
    "fall": replace(TABLE, motion="fall", fps=240, stored_fps=30, frames=60, mm_per_px=1),
    "turntable": TABLE,
    "dropped": replace(TABLE, drop_every=5),
    "slow": replace(TABLE, turn_deg_s=np.degrees(1.71) / 60, frames=150),
    "slow-15s": replace(TABLE, turn_deg_s=np.degrees(1.71) / 60, frames=450),
    "vibration": replace(TABLE, motion="vibration", frames=60),
    "tilted": replace(TABLE, motion="tray", frames=60, grain_px=52, tilt_deg=20, distortion=-0.15),
}


def pairs(points):
    return np.column_stack([points.real, points.imag]).tolist()


def analysed(work, name, out=None, **calibration):
    out = work / name / (out or "result")
    out.mkdir(exist_ok=True)
    if "plane" not in calibration:
        calibration["mm_per_px"] = CLIPS[name].mm_per_px
    (out / "calibration.json").write_text(json.dumps(calibration))
    paths = {"--model": work / "model.safetensors", "--out": out, "--calibration": out / "calibration.json"}
    granreview(["analyze", str(work / name / "clip.mp4"), "--force", *(f"{k}={v}" for k, v in paths.items())])
    return pd.read_csv(out / "measurements.csv")


def amplitude(rows, column):
    wave = np.exp(2j * np.pi * TABLE.frequency_hz * rows.time_s.to_numpy())
    design = np.column_stack([wave.real, wave.imag, np.ones(len(wave))])
    return np.hypot(*np.linalg.lstsq(design, rows[column])[0][:2])


def gravity(work):
    rows = analysed(work, "fall", capture_fps=240)
    yield "Free fall: mean of ay_mm_s2", -rows.ay_mm_s2.mean(), 9810, 1
    yield "Free fall: median of ay_mm_s2", -rows.ay_mm_s2.median(), 9810, 1


def turntables(work):
    for name in ("turntable", "dropped", "slow", "slow-15s"):
        rows, result, true = analysed(work, name), Result(work / name / "result"), CLIPS[name].turn_deg_s
        measurer = Measurer(result.blocks(), result.grains(), MeasureSettings())
        found = against_turntable(measurer, Turntable(speed=true, centre_px=(320, 240)))
        yield f"{name}: speed from the grains' rotation", found.spin_deg_s, true, 0.5
        yield f"{name}: speed from their paths", found.orbit_deg_s, true, 0.5
        yield f"{name}: mean of omega_deg_s", rows.omega_deg_s.mean(), true, 0.5
    # Three stretches of the rim, each with a few of its marks.
    corners = np.array([214 - 24j, 228 - 24j, 228 + 24j, 214 + 24j])
    parts = [pairs(320 + 240j + corners * np.exp(2j * np.pi * at / 3)) for at in range(3)]
    rows = analysed(work, "turntable", "own-frame", reference={"outlines_px": parts})
    turned = TABLE.turn_deg_s * rows.time_s.max()
    last = rows[rows.frame == rows.frame.max()]
    print(
        f"In its own frame, after {turned:.1f}°: grains moved {last.translation_mm.mean():.3f} mm on average"
    )
    yield "Own frame: the table's turn that was removed", turned - last.rotation_deg.mean(), turned, 0.5


def vibration(work):
    grains = analysed(work, "vibration").dropna(subset="vy_mm_s").groupby("track_id")
    true_mm = TABLE.amplitude_px * TABLE.mm_per_px
    for column, rate in (("y_mm", 1), ("y_smooth_mm", 1), ("vy_mm_s", 2 * np.pi * TABLE.frequency_hz)):
        found = np.median([amplitude(rows, column) for _, rows in grains if len(rows) > 10])
        yield f"7 Hz: amplitude of {column}", found, true_mm * rate, 5


def tilted_view(work):
    """Distances between pairs of grains, and how far each grain moved."""
    options = CLIPS["tilted"]
    boards = sorted((work / "tilted" / "chessboards").iterdir())
    lens = fit_lens([(path.name, cv2.imread(path, 0)) for path in boards], CHESSBOARD_CORNERS).lens
    corners = np.array([40 + 40j, 600 + 40j, 600 + 440j, 40 + 440j])
    plane = {
        "points_px": pairs(Camera(options).project(corners)),
        "points_mm": pairs(corners.conj() * options.mm_per_px),
    }
    rows = analysed(work, "tilted", lens=lens.model_dump(), plane=plane)
    truth = pd.read_csv(work / "tilted" / "truth.csv")
    found, true = ((each.x_mm + 1j * each.y_mm)[each.frame == 0].to_numpy() for each in (rows, truth))
    true = true[np.abs(found[:, None] - true).argmin(axis=1)]
    measured_mm, true_mm = (np.abs(points[:, None] - points) for points in (found, true))
    errors = (measured_mm[true_mm > 100] / true_mm[true_mm > 100]) - 1
    yield "Tilted: lengths over 100 mm, mean error", 1 + np.abs(errors).mean(), 1, 0.5
    yield "Tilted: lengths over 100 mm, 95th percentile", 1 + np.percentile(np.abs(errors), 95), 1, 0.5


def measure_all(work, steps=None):
    """Rows of (what, measured, true, allowed error in %)."""
    for name, options in CLIPS.items():
        if not (work / name).exists():
            simulate(work / name, options)
    if not (work / "model.safetensors").exists():
        for name in ("turntable", "fall", "tilted"):  # Other grains than those measured.
            simulate(work / f"training-{name}", replace(CLIPS[name], seed=2, frames=30, labelled_frames=2))
        folders = map(str, sorted(work.glob("training-*/labels")))
        granreview(
            [
                "train",
                *folders,
                f"--out={work / 'model.safetensors'}",
                *([f"--steps={steps}"] if steps else []),
            ]
        )
    return [row for scene in (gravity, turntables, vibration, tilted_view) for row in scene(work)]


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("--steps", type=int, help="training steps; without it, the default")
    missed = False
    for what, found, true, allowed_pct in measure_all(**vars(parser.parse_args())):
        error_pct = 100 * (found / true - 1)
        missed |= not abs(error_pct) <= allowed_pct
        print(f"{what:<48}{found:>10.5g}{true:>10.5g}{error_pct:>+9.3f}%  (within {allowed_pct}%)")
    sys.exit(missed)
