"""Windows, curves and the CSV."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from annotation.videos.actions import set_calibration
from granreview.jobs import cancel_job
from granreview.jobs.actions import claim_job
from granreview.jobs.context import JobContext
from inference.engine.results import ResultWriter, outlines_of
from inference.runs.actions import start_run
from inference.runs.models import live_folder
from inference.runs.windows import pack_window
from tests.inference.runs.fixtures import finished_run, poses_of, two_grains, unpack_window


@pytest.fixture
def read(api, annotator):
    client = api(annotator)
    return lambda run, path: client.get(f"/api/runs/{run.pk}/{path}")


@given(st.sets(st.integers(0, 40)), st.integers(0, 20), st.integers(0, 20))
def test_a_packed_window_gives_each_frame_its_own_rows(present, start, length):
    frames = range(start, start + length)
    poses = poses_of([frame for frame in frames if frame in present])
    window = unpack_window(pack_window(frames.start, frames.stop, poses, two_grains(), final=True))
    for at, frame in enumerate(frames):
        rows = slice(*window["frame_offsets"][at : at + 2])
        assert window["x_px"][rows].tolist() == poses_of({frame} & present)["x_px"].to_pylist()


def test_a_window_holds_poses_outlines_and_what_could_not_be_measured(read, video):
    window = unpack_window(read(finished_run(video), "window/?start=3&stop=200").content)
    assert (window["start"], window["stop"], window["final"]) == (3, 12, True)
    assert window["track_id"][:3].tolist() == [1, 1, 2]
    assert window["angle_deg"][:3].tolist() == [9, 12, 0]
    assert window["has_rotation"][:3].tolist() == [1, 1, 0]
    assert window["labels"] == ["pebble", "=bead"]
    assert np.array_equal(window["outline_px"], outlines_of(two_grains()).ravel())


@pytest.mark.parametrize(
    "query", ["start=5&stop=4", "start=0&stop=301", "start=-1&stop=4", "start=x&stop=4", ""]
)
def test_a_bad_window_is_refused(read, video, query):
    assert read(finished_run(video), f"window/?{query}").status_code == 400


def test_a_live_run_shows_only_the_frames_that_are_ready(read, video):
    run = start_run(video, None)
    assert unpack_window(read(run, "window/?start=0&stop=12").content)["stop"] == 0

    job = claim_job(run.job_id)
    ResultWriter(live_folder(job)).add_live(0, 6, poses_of(range(6)), two_grains())
    JobContext(job).progress("Tracking", 6, 12, frames_ready=6)
    window = unpack_window(read(run, "window/?start=0&stop=12").content)
    assert (window["stop"], window["final"], len(window["x_px"])) == (6, False, 8)
    assert read(run, "tracks/1/").json()["columns"]["frame"] == list(range(6))
    assert read(run, "measurements.csv").status_code == 409

    cancel_job(job, None)
    assert unpack_window(read(run, "window/?start=0&stop=12").content)["stop"] == 0
    assert read(run, "tracks/1/").status_code == 404


def test_the_csv_follows_the_videos_calibration_and_capture_rate(read, video):
    run = finished_run(video)
    assert "x_mm" not in pd.read_csv(io.BytesIO(read(run, "measurements.csv").getvalue()))

    set_calibration(video, None, {"mm_per_px": 0.5, "capture_fps": 240})
    response = read(run, "measurements.csv")
    table = pd.read_csv(io.BytesIO(response.getvalue()))
    pebble, bead = table[table.track_id == 1], table[table.track_id == 2]
    assert pebble.time_s.iloc[-1] == pytest.approx(11 / 240)
    assert np.allclose(pebble.vx_mm_s, 2 * 0.5 * 240) and np.allclose(pebble.omega_deg_s, 3 * 240)
    assert bead.rotation_deg.isna().all()
    assert (
        response["Content-Disposition"] == f'attachment; filename="clip-run{run.pk}-measurements-draft.csv"'
    )


@pytest.mark.parametrize(("frame_count", "track_id"), [(12, 1), (12, 2), (7, 2), (5, 2)])
def test_a_tracks_curves_are_its_rows_of_the_csv(read, video, frame_count, track_id):
    dropped_after_frame_4 = poses_of(range(frame_count), lambda frame: (frame + max(frame - 4, 0)) / 30)
    run = finished_run(video, frame_count, dropped_after_frame_4)
    set_calibration(video, None, {"mm_per_px": 0.5, "capture_fps": 240})
    table = pd.read_csv(io.BytesIO(read(run, "measurements.csv").getvalue()))
    curves = read(run, f"tracks/{track_id}/").json()
    assert curves["length_unit"] == "mm"
    for name, values in curves["columns"].items():
        expected = table[table.track_id == track_id][name]
        np.testing.assert_allclose(np.array(values, float), expected, rtol=1e-3, atol=1e-4, err_msg=name)


def test_an_unknown_track_is_not_found(read, video):
    run = finished_run(video)
    assert [read(run, f"tracks/{track_id}/").status_code for track_id in (3, 10**30)] == [404, 404]
