import json
from types import SimpleNamespace

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from granreview.errors import InputError
from inference.engine.measure import (
    Calibration,
    MeasureSettings,
    follow_rig,
    parse_calibration,
    read_calibration,
)
from inference.engine.measure.geometry import Geometry, upright
from inference.engine.measure.lens import fit_lens
from inference.engine.simulate import SimulateOptions
from inference.engine.simulate.camera import CHESSBOARD_CORNERS, Camera
from tests.inference.engine.measure.made_up import measured, poses_of

TIMES = np.arange(60) / 30
SQUARE = [[0, 0], [100, 0], [100, 100], [0, 100]]


def pairs(points):
    return np.column_stack([points.real, points.imag]).tolist()


def test_ruler_origin_and_axes():
    ruler = {"points_px": [[0, 0], [30, 40]], "length_mm": 100}
    rows = measured(
        poses_of([100 + 60j, 90 + 100j], [0, 1]), ruler=ruler, origin_px=(100, 100), x_axis_px=(100, 0)
    )
    assert rows[["x_mm", "y_mm"]].to_numpy() == pytest.approx(np.array([[80, 0], [0, 20]]), abs=1e-4)
    assert rows.axis_angle_deg[0] == pytest.approx(90)


def test_grains_above_the_plane_are_smaller_than_they_look():
    poses = poses_of(100 * TIMES, TIMES)
    raised = measured(poses, mm_per_px=1, grain_height_mm=25, camera_distance_mm=500).iloc[-1]
    flat = measured(poses, mm_per_px=1).iloc[-1]
    for column in ("dx_mm", "vx_mm_s", "diameter_mm"):
        assert raised[column] == pytest.approx(0.95 * flat[column])


@settings(max_examples=20, deadline=None)
@given(st.floats(-0.5, 0.5), st.floats(-0.5, 0.5), st.floats(-3, 3), st.floats(-0.25, 0.1), st.floats(0, 40))
def test_any_view_is_undone_even_above_the_plane(pitch, yaw, roll, k1, height_mm):
    matrix, distortion = (
        np.array([[900, 0, 400], [0, 905, 300], [0, 0, 1.0]]),
        np.array([k1, 0.02, 1e-3, -1e-3, 0]),
    )
    pose = cv2.Rodrigues(np.array([pitch, yaw, 0]))[0] @ cv2.Rodrigues(np.array([0, 0, roll]))[0]

    def seen(points_mm, height):
        world = np.column_stack([points_mm, np.full(len(points_mm), height)]) * [1.0, -1, -1] @ pose.T
        return cv2.projectPoints(world, np.zeros(3), np.array([-30, 20, 600.0]), matrix, distortion)[0][:, 0]

    lens = {
        "picture_px": (800, 600),
        "focal_px": (900, 905),
        "centre_px": (400, 300),
        "distortion": distortion,
    }
    plane = {"points_px": seen(SQUARE, 0).tolist(), "points_mm": SQUARE}
    geometry = Geometry(Calibration(lens=lens, plane=plane, grain_height_mm=height_mm))
    grains_mm = np.array([[-60, -40], [20, 110], [130, 5]])
    assert pairs(geometry.at_grain_height(upright(seen(grains_mm, height_mm)))) == pytest.approx(
        grains_mm, abs=0.01
    )


def test_chessboards_and_four_points_give_lengths_within_half_a_percent():
    camera = Camera(SimulateOptions(tilt_deg=25, distortion=-0.2))
    boards = [(f"{n}.png", board) for n, board in enumerate(camera.chessboards(np.random.default_rng(0), 8))]
    fit = fit_lens([*boards, ("blank.png", np.full_like(boards[0][1], 99))], CHESSBOARD_CORNERS)
    assert fit.lens.rms_px < 0.2 and fit.pictures[-1].rms_px is None and 0.4 < fit.covered < 1
    corners = np.array([100 + 80j, 540 + 80j, 540 + 400j, 100 + 400j])
    plane = {"points_px": pairs(camera.project(corners)), "points_mm": pairs(corners.conj())}
    starts = np.random.default_rng(1).uniform([20, 20], [580, 430], (200, 2)) @ [1, 1j]

    def worst_error(**calibration):
        place = Geometry(Calibration(**calibration)).at_grain_height
        start, end = (place(camera.project(starts + step).conj()) for step in (0, 40 + 30j))
        return np.abs(np.abs(end - start) / 50 - 1).max()

    assert worst_error(plane=plane, lens=fit.lens) < 0.005 < worst_error(plane=plane)


def test_the_wrong_corner_count_is_named():
    with pytest.raises(InputError, match="found in 0 of 3"):
        fit_lens([("a", np.zeros((100, 120), np.uint8))] * 3, (9, 6))


@pytest.mark.parametrize("parts", [1, 3])
def test_a_turntable_is_still_in_its_own_frame(parts):
    turn_deg, sway = 200 * TIMES[:, None], 3 * np.sin(9 * TIMES[:, None])

    def carried(arms):
        return 300 + 200j + sway + np.array(arms) * np.exp(-1j * np.radians(turn_deg))

    marks = carried([150, -150j, -90 + 90j][:parts])
    rig = np.stack([marks.real, marks.imag, np.broadcast_to(turn_deg, marks.shape)], axis=-1)
    rig[20:22] = np.nan
    reference = {"outlines_px": [SQUARE] * parts}
    rows = measured(poses_of(carried([40, 70j]), TIMES, turn_deg), rig=rig, reference=reference, mm_per_px=1)
    lost = rows.frame.isin([20, 21])
    motion = rows[["translation_mm", "rotation_deg", "speed_mm_s", "omega_deg_s", "axis_rotation_deg"]]
    assert motion[~lost].to_numpy() == pytest.approx(0, abs=0.01)
    assert motion[lost].isna().all(axis=None)


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        ({"mm_per_pixel": 1}, "mm_per_pixel: there is no such setting"),
        ({"mm_per_px": -1}, "at mm_per_px"),
        ({"capture_fps": float("nan")}, "at capture_fps"),
        ({"mm_per_px": 1, "ruler": {"points_px": [[0, 0], [9, 9]], "length_mm": 1}}, "only one of"),
        ({"ruler": {"points_px": [[5, 5], [5, 5]], "length_mm": 1}}, "less than a pixel"),
        ({"plane": {"points_px": SQUARE, "points_mm": SQUARE}}, "mirrored"),
        ({"plane": {"points_px": [[0, 0], [1, 1], [2, 2], [0, 5]], "points_mm": SQUARE}}, "one line"),
        ({"mm_per_px": 1, "grain_height_mm": 25}, "camera's distance"),
        ({"first_frame": 9, "last_frame": 3}, "before the first"),
        ([], "valid dictionary"),
    ],
)
def test_a_bad_calibration_names_its_fault(data, cause):
    with pytest.raises(InputError, match=cause):
        parse_calibration(data)


def test_a_file_round_trips_and_options_override_it(tmp_path):
    calibration = Calibration(capture_fps=240, mm_per_px=0.25, window_s=0.1, picture_px=(640, 480))
    (tmp_path / "c.json").write_text(json.dumps(calibration.as_json()), "utf-8-sig")
    assert read_calibration(tmp_path / "c.json") == calibration
    effective = MeasureSettings(60, calibration, "trend").effective
    assert (effective.capture_fps, effective.filter, effective.window_s) == (60, "trend", None)
    with pytest.raises(InputError, match="640×480"):
        calibration.for_picture(1280, 960)


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"first_frame": 30}, "past the last, which is 29"),
        (
            {
                "plane": {
                    "points_px": [(0, 400), (400, 400), (210, 300), (190, 300)],
                    "points_mm": [(0, 0), (10, 0), (10, 10), (0, 10)],
                },
                "origin_px": (200, 0),
            },
            "beyond the horizon",
        ),
    ],
)
def test_a_calibration_that_cannot_be_used_is_refused_before_tracking(values, cause):
    footage = SimpleNamespace(width_px=400, height_px=400, frame_count=30)
    with pytest.raises(InputError, match=cause):
        follow_rig(MeasureSettings(calibration=Calibration(**values)), footage)
