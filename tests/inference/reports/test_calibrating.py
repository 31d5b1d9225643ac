import io

import cv2
import numpy as np
import pandas as pd
import pytest

from inference.engine.measure import read_calibration
from inference.engine.simulate import SimulateOptions
from inference.engine.simulate.camera import Camera
from inference.review.standing import standing_of


def save(client, run, calibration, revision=0):
    body = {"calibration": calibration, "revision": revision}
    return client.put(f"/api/videos/{run.video_id}/calibration/", body)


def table(client, run):
    return pd.read_csv(io.BytesIO(client.get(f"/api/runs/{run.pk}/measurements.csv").getvalue()))


def test_a_new_clock_and_scale_change_the_measurements_without_a_job(client, run, run_jobs, tmp_path):
    before = table(client, run)
    ruler = {"points_px": [[0, 0], [100, 0]], "length_mm": 100}
    assert save(client, run, {"capture_fps": 240, "ruler": ruler}).json()["revision"] == 1
    after = table(client, run)
    assert run_jobs() == []
    assert after.speed_mm_s.to_numpy() == pytest.approx(16 * before.speed_mm_s, rel=1e-3)
    (tmp_path / "c.json").write_bytes(client.get(f"/api/videos/{run.video_id}/calibration/file/").content)
    assert read_calibration(tmp_path / "c.json").ruler.length_mm == 100


def test_only_a_real_change_makes_approvals_stale(client, run, verdict):
    verdict(run, [1])
    same = client.get(f"/api/videos/{run.video_id}/calibration/").json()["calibration"]
    assert save(client, run, same).json()["revision"] == 0
    assert save(client, run, same | {"filter": "trend"}).json()["revision"] == 1
    assert save(client, run, same).status_code == 409
    run.video.refresh_from_db()
    assert not standing_of(run).approved


@pytest.mark.parametrize(
    ("calibration", "cause"),
    [
        ({"mm_per_px": 0}, "mm_per_px"),
        ({"first_frame": 40}, "past this video's last"),
        ({"picture_px": [640, 480]}, "640×480"),
        ({"window_s": 1000}, "the limit is"),
    ],
)
def test_a_bad_calibration_is_refused_and_nothing_changes(client, run, calibration, cause):
    answer = save(client, run, calibration)
    assert answer.status_code == 400 and cause in answer.json()["detail"]
    assert client.get(f"/api/videos/{run.video_id}/calibration/").json()["calibration"]["mm_per_px"] == 0.5


def test_the_preview_shows_both_filters_a_grid_and_aliasing(client, run):
    url = f"/api/videos/{run.video_id}/calibration/preview/"
    preview = client.post(url, {"mm_per_px": 0.5, "drive_hz": 25}).json()
    assert {each["name"]: each["cutoff_hz"] > 7 for each in preview["filters"]} == {
        "vibration": True,
        "trend": False,
    }
    assert (
        "not confirmed" in preview["facts"]["Capture rate"]
        and "half the capture rate" in preview["warnings"][0]
    )
    spacing_px = preview["grid_step"] / 0.5
    assert preview["grid_px"] and all(
        (np.array(line) % spacing_px == 0).all(axis=0).any() for line in preview["grid_px"]
    )


def test_a_marked_turntable_is_still_in_its_own_frame(client, run, run_jobs):
    square = np.array([[-13, -13], [13, -13], [13, 13], [-13, 13]])
    first = table(client, run).query("frame == 0")
    parts = [
        (square + first[["x_px", "y_px"]].to_numpy()[at]).tolist()
        for at in first.x_px.argsort().iloc[[0, -1]]
    ]
    saved = save(client, run, {"mm_per_px": 0.5, "reference": {"outlines_px": parts}}).json()
    assert saved["rig_job"] and client.get(f"/api/runs/{run.pk}/measurements.csv").status_code == 409
    assert [job.state for job in run_jobs()] == ["done"]
    rows = table(client, run)
    assert rows.translation_mm.max() < 0.25 and rows.rotation_deg.abs().max() < 0.2  # Of 15.6° turned.


def test_chessboards_give_a_lens_with_residuals(client, run, run_jobs, upload):
    camera = Camera(SimulateOptions(width_px=320, height_px=240, distortion=-0.2))
    boards = camera.chessboards(np.random.default_rng(0), 6)
    files = {f"{at}.png": cv2.imencode(".png", board)[1].tobytes() for at, board in enumerate(boards)}
    client.post(f"/api/videos/{run.video_id}/calibration/lens/", {"upload": upload(files), "corners": [9, 6]})
    (job,) = run_jobs()
    assert (
        job.result["lens"]["distortion"][0] == pytest.approx(-0.2, abs=0.03)
        and len(job.result["pictures"]) == 6
    )
    assert save(client, run, {"lens": job.result["lens"]}).status_code == 200
