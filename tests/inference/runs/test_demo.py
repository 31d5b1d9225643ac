"""The newcomer's one click, through a real server, its workers and both sockets."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from inference.engine.simulate import DEMO, simulate
from tests.inference.runs.fixtures import unpack_window
from tests.live import PATIENCE_S


def test_the_demo_trains_streams_its_tracks_and_measures_the_truth(live_site, tmp_path):
    client = live_site.sign_in()
    demo = client.call("POST", "demo/")
    made = client.finished(demo["job"])["result"]
    run_path = f"runs/{made['run']}/"

    with client.socket(f"/ws/{run_path}") as socket:
        windows = [unpack_window(socket.recv(3 * PATIENCE_S))]
    with client.socket(f"/ws/{run_path}?start={windows[0]['stop']}") as socket:  # As after a dropped socket.
        while isinstance(message := socket.recv(PATIENCE_S), bytes):
            windows.append(unpack_window(message))
    assert json.loads(message) == {"finished": True}
    assert [window["start"] for window in windows] == [0] + [window["stop"] for window in windows[:-1]]
    assert windows[0]["stop"] < DEMO.frames and len(windows[0]["x_px"]) and not windows[0]["final"]

    losses = client.call("GET", f"models/{made['model']}/")["job"]["losses"]
    assert losses[-1][1] < losses[0][1] / 2
    assert client.call("GET", run_path)["frames_ready"] == DEMO.frames

    measured = pd.read_csv(io.BytesIO(client.get(f"{run_path}measurements.csv").content))
    simulate(tmp_path, DEMO)
    truth = pd.read_csv(tmp_path / "truth.csv")
    first, true_first = (table[table.frame == 0] for table in (measured, truth))
    distance_px, nearest = KDTree(first[["x_px", "y_px"]]).query(true_first[["x_px", "y_px"]])
    assert np.mean(distance_px < 5) > 0.95

    last = (
        measured[measured.frame == DEMO.frames - 1]
        .set_index("track_id")
        .reindex(first.track_id.iloc[nearest])
    )
    true_last = truth[truth.frame == DEMO.frames - 1]
    true_dy_mm = true_last.y_mm.to_numpy() - true_first.y_mm.to_numpy()
    true_turn_deg = true_last.rotation_deg.to_numpy() - true_first.rotation_deg.to_numpy()
    assert np.mean(np.abs(last.dy_mm - true_dy_mm) < 0.5) > 0.9
    assert np.mean(np.abs(last.rotation_deg - true_turn_deg) < 2) > 0.9
    assert last.time_s.max() == pytest.approx((DEMO.frames - 1) / DEMO.fps)
