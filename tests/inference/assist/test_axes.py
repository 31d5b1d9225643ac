import math

import numpy as np
import pyarrow as pa
import pytest

from inference.assist.axes.angles import marker_error_deg
from inference.assist.axes.matching import Axis, match_axes
from inference.engine.results import OUTLINE_POINTS, POSES, ResultWriter, Summary, grains_table
from inference.runs.models import Run
from tests.annotation.fixtures import edit, frame_url, shapes_on


def line(x, y, angle_deg, half=15):
    dx, dy = half * math.cos(math.radians(angle_deg)), -half * math.sin(math.radians(angle_deg))
    return [[x - dx, y - dy], [x + dx, y + dy]]


def test_the_markers_error_is_that_of_one_mark_whichever_end_comes_first():
    errors = np.random.default_rng(0).normal(0, 2, (2000, 2))
    pairs = [(line(0, 0, 179 + one), line(0, 0, 179 + other)[::-1]) for one, other in errors]
    assert marker_error_deg(pairs) == pytest.approx(2, rel=0.05)


def run_of(video, truth, swapped, drift_deg_per_frame, without_angle=()):
    """A run that is the truth under other ids, but for a drift, and two grains swapped from frame 20."""
    rows = []
    for (frame, grain), (x_px, y_px, angle_deg) in sorted(truth.items()):
        track = sum(swapped) - grain if grain in swapped and frame >= 20 else grain
        pose = {"x_px": x_px, "y_px": y_px, "angle_deg": angle_deg + drift_deg_per_frame * frame}
        sd_deg = math.nan if frame in without_angle else 0.1
        rows.append({"frame": frame, "track_id": 1000 + track, "rotation_sd_deg": sd_deg, **pose})
    ids = np.unique([row["track_id"] for row in rows])
    run = Run.objects.create(project=video.project, video=video, finished=True)
    shapes = grains_table(ids, ["grain"] * len(ids), np.zeros((len(ids), OUTLINE_POINTS, 2)))
    summary = Summary("rigid", *video.size_px, video.frame_count, len(ids))
    ResultWriter(run.folder).finish([pa.Table.from_pylist(rows, POSES)], shapes, summary)
    return run


def test_turns_count_from_the_first_axis_on_which_the_track_has_an_angle(video):
    run = run_of(video, {(frame, 1): (50, 50, 10 * frame) for frame in range(3)}, (), 0, without_angle=[0])
    axes = [Axis(frame, 1, line(50, 50, 0), 12 * frame, True, False) for frame in range(3)]
    assert [axis.error_deg for axis in match_axes(axes, run.result())] == [None, None, -2]


def test_a_guided_session_makes_truth_that_any_run_is_matched_to(
    api, annotator, reviewer, run_jobs, video, true_shapes, truth
):
    client, chosen = api(annotator), true_shapes[:5]
    edit(client, video, "drawn", *((f"g{shape.group_id}", None, vars(shape)) for shape in chosen))
    body = {"frame": 0, "shapes": [f"g{shape.group_id}" for shape in chosen], "interval_s": 1 / 3}
    url = f"/api/axis-sessions/{client.post(f'/api/videos/{video.pk}/axis-sessions/', body).json()['id']}/"
    run_jobs()
    steps = client.get(url).json()["steps"]
    assert [step["frame"] for step in steps[:20:5]] == [0, 10, 20, 30]
    assert len(steps) == 22
    assert api(reviewer).put(f"{url}steps/0/", {"points": line(0, 0, 0)}).status_code == 403

    for step in steps:
        x_px, y_px, turn_deg = truth[step["frame"], step["grain"]]
        assert step["centre_px"] == pytest.approx([x_px, y_px], abs=2)
        slip_deg = 2 if step["index"] >= 20 else 0
        session = client.put(
            f"{url}steps/{step['index']}/", {"points": line(x_px, y_px, 170 + turn_deg + slip_deg)}
        ).json()
    assert (session["repeats"], session["marker_error_deg"]) == (2, pytest.approx(2 / math.sqrt(2)))
    history = client.get(f"{frame_url(video, 10)}history/").json()
    client.put(f"{url}steps/5/", {"points": session["steps"][5]["points"]})  # As after a lost answer.
    assert client.get(f"{frame_url(video, 10)}history/").json() == history
    lines = shapes_on(client, video, 10).values()
    assert [(one["shape_type"], one["group_id"]) for one in lines] == [
        ("line", shape.group_id) for shape in chosen
    ]

    swapped = (chosen[0].group_id, chosen[1].group_id)
    found = client.get(f"/api/runs/{run_of(video, truth, swapped, 0.1).pk}/axes/").json()
    assert {(axis["grain"], axis["frame"]) for axis in found["axes"] if axis["switched"]} == {
        (grain, frame) for grain in swapped for frame in (20, 30)
    }
    compared = [axis for axis in found["axes"] if axis["error_deg"] is not None]
    assert len(compared) == found["compared"] == 11
    assert [axis["error_deg"] for axis in compared] == pytest.approx(
        [0.1 * axis["frame"] for axis in compared], abs=1e-3
    )

    client.put(f"{url}steps/5/", {"points": None})
    assert len(shapes_on(client, video, 10)) == 4
