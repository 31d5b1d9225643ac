"""The newcomer's one click, through a real server, its workers and both sockets."""

import io
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy.spatial import KDTree

from inference.engine.simulate import DEMO, SimulateOptions, simulate
from tests.inference.runs.fixtures import unpack_window
from tests.live import PATIENCE_S, ROOT


@pytest.fixture(scope="module")
def demo(live_site):
    client = live_site.sign_in()
    started = client.call("POST", "demo/")
    return client, client.finished(started["job"])["result"] | {"project": started["project"]["id"]}


def test_the_demo_trains_streams_its_tracks_and_measures_the_truth(demo, tmp_path):
    client, made = demo
    run_path = f"runs/{made['run']}/"

    with client.socket(f"/ws/{run_path}") as socket:
        windows = [unpack_window(socket.recv(3 * PATIENCE_S))]
    with client.socket(f"/ws/{run_path}?start={windows[0]['stop']}") as socket:  # As after a dropped socket.
        while isinstance(message := socket.recv(PATIENCE_S), bytes):
            windows.append(unpack_window(message))
    assert json.loads(message) == {"finished": True}, client.call("GET", run_path)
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


def test_the_script_in_the_api_guide_uploads_analyses_and_downloads(demo, tmp_path):
    client, made = demo
    [script] = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "api.md").read_text("utf-8"), re.DOTALL)
    simulate(tmp_path, SimulateOptions(width_px=320, height_px=240, frames=8, grain_px=DEMO.grain_px))
    token = client.call("POST", "tokens/", name="Guide")["secret"]
    arguments = [client.url, made["project"], made["model"], tmp_path / "clip.mp4"]
    command = [sys.executable, "-c", script, *map(str, arguments)]
    subprocess.run(command, env={"GRANREVIEW_TOKEN": token}, check=True)
    assert set(pd.read_csv(tmp_path / "clip.csv").frame) == set(range(8))
