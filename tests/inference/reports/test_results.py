import numpy as np
import pandas as pd
import pytest

from inference.review import ledger

TURNTABLE = {"speed": 2, "unit": "rpm", "centre_px": [160, 120]}


def swapped(truth):
    """The two grains farthest apart exchange their ids half way."""
    first = truth[truth.frame == 0].set_index("grain_id").x_px
    a, b = first.idxmin(), first.idxmax()
    return truth.assign(grain_id=truth.grain_id.where(truth.frame < 20, truth.grain_id.replace({a: b, b: a})))


def test_results_are_computed_once_and_again_after_a_change(client, run, computed, run_jobs, verdict):
    url = f"/api/runs/{run.pk}/results/?chains=all"
    assert client.get(url).json() == {"data": None, "job": None}
    assert client.post(url).json()["job"] == client.post(url).json()["job"]
    results = computed(url)["data"]
    assert results["headline"]["Mean angular velocity"] == "12°/s" and results["provenance"]["draft"]
    assert client.post(url).json()["data"] == results and run_jobs() == []
    verdict(run, [3], "rejected", "Two grains in one")
    assert client.get(url).json()["data"] is None
    assert computed(url)["data"]["provenance"]["left_out"] == {"Rejected: Two grains in one": 1}


def test_without_a_calibration_the_results_say_so(add_run, computed):
    results = computed(f"/api/runs/{add_run(calibration={}).pk}/results/?chains=all")["data"]
    assert results["headline"]["Mean speed"].endswith(" px/s")
    assert [
        word in text for word, text in zip(["pixels", "rate"], results["provenance"]["warnings"], strict=True)
    ] == [True] * 2


def test_what_was_odd_about_the_footage_is_a_warning(run, computed):
    run.video.notes = ["The numbering jumps from 4.png to 6.png."]
    run.video.save()
    results = computed(f"/api/runs/{run.pk}/results/?chains=all")["data"]
    assert results["provenance"]["warnings"] == run.video.notes


def test_an_id_switch_shows_in_the_raw_errors_only(client, add_run, computed, verdict, turntable_clip):
    run = add_run(change=swapped)
    url = f"/api/runs/{run.pk}/validation/"
    assert client.get(url).json()["data"] == {"checks": []}
    first = pd.read_csv(turntable_clip / "truth.csv").query("frame == 0").sort_values("x_px")
    verdict(run, first.grain_id[1:6].tolist())
    client.put(f"/api/videos/{run.video_id}/turntable/", TURNTABLE)
    (check,) = computed(url)["data"]["checks"]
    assert {name: each["grains"] for name, each in check["outcomes"].items()} == {
        "Raw": 20,
        "Threshold-filtered": 18,
        "Reviewed": 5,
    }
    raw, filtered, reviewed = (each["translation"]["absolute"] for each in check["outcomes"].values())
    assert raw > 1000 and filtered < 0.1 and reviewed < 0.1


def test_marked_long_axes_are_a_truth(client, run, computed, turntable_clip):
    grain = pd.read_csv(turntable_clip / "truth.csv").query("grain_id == 4").set_index("frame")
    for frame in (5, 20, 35):
        centre = complex(grain.x_px[frame], grain.y_px[frame])
        half = 15 * np.exp(-1j * np.radians(30 + 1.25 * grain.rotation_deg[frame]))
        points = [[end.real, end.imag] for end in (centre - half, centre + half)]
        shape = {"label": "axis", "shape_type": "line", "points": points, "group_id": 9}
        edits = {"batch": f"b{frame}", "edits": [{"id": "a", "base": None, "shape": shape}]}
        assert client.post(f"/api/videos/{run.video_id}/frames/{frame}/edits/", edits).status_code == 200
    (check,) = computed(f"/api/runs/{run.pk}/validation/")["data"]["checks"]
    assert dict(row[:2] for row in check["table"]["rows"])["E_T, E_R: relative error, pooled"].endswith(
        ", 20%"
    )
    assert check["charts"][1]["lines"][1]["y"] == pytest.approx([0, 7.5, 15], abs=0.05)


def test_the_dashboard_compares_runs_and_pools_errors_by_tag(client, project, add_run, computed, verdict):
    runs = [
        add_run("a.mp4", tags=["dry", "slow"]),
        add_run("b.mp4", {"mm_per_px": 0.5, "capture_fps": 60}, ["dry"]),
    ]
    for run in runs:
        client.put(f"/api/videos/{run.video_id}/turntable/", TURNTABLE)
    verdict(runs[0], [1, 2])
    url = f"/api/projects/{project.pk}/comparison/"
    assert client.get(f"{url}?chains=all").json()["waiting"] == 4
    compared = computed(f"{url}?chains=all")
    assert [run["means"]["omega_deg_s"] for run in compared["runs"]] == pytest.approx([12, 24], rel=1e-3)
    videos = {each["tag"]: each["table"]["rows"][0][:2] for each in compared["errors"]}
    assert videos == {None: ["Videos", "2"], "dry": ["Videos", "2"], "slow": ["Grains", "20"]}
    assert computed(url)["left_out"] == ["b.mp4 has no approved chain."]
    opened = ledger._store.cache_info()
    assert len(client.get(url).json()["runs"]) == 1 and ledger._store.cache_info() == opened
    progress = client.get(f"/api/projects/{project.pk}/progress/").json()
    assert [(video["chains"], video["approved"]) for video in progress["videos"]] == [(20, 2), (20, 0)]
    assert {each["name"]: each["chains_approved"] for each in progress["people"]} == {
        "supervisor": 0,
        "reviewer": 2,
    }


def test_dem_trajectories_are_mapped_and_compared(client, run, upload, computed, run_jobs, turntable_clip):
    truth = pd.read_csv(turntable_clip / "truth.csv")
    text = "Turntable, run 3\n" + truth.to_csv(sep=";", decimal=",", index=False)
    added = client.post(
        f"/api/runs/{run.pk}/simulations/", {"upload": upload({"dem.csv": text.encode()})}
    ).json()
    assert added["columns"] == list(truth)
    url = f"/api/simulations/{added['id']}/"
    mapping = {"time": "time_s", "particle": "grain_id", "x": "x_mm", "y": "y_mm", "length_unit": "mm"}
    client.put(url, mapping | {"angle": "rotation_deg", "angle_unit": "deg"})
    rows = {
        name: values for name, *values in computed(f"{url}comparison/?chains=all")["data"]["table"]["rows"]
    }
    assert rows["Mean angular velocity"] == ["12°/s"] * 2 and len(set(rows["Mean speed"])) == 1
    client.put(url, mapping | {"x": "label"})
    client.post(f"{url}comparison/?chains=all")
    assert "Line 3 of dem.csv has “grain”" in run_jobs()[0].error


def test_results_follow_a_reviewers_edit(client, run, computed):
    edit = {"revision": 0, "edit": {"kind": "split", "tracks": [1], "first": 20}}
    assert client.post(f"/api/runs/{run.pk}/review/edits/", edit).status_code == 200
    assert computed(f"/api/runs/{run.pk}/results/?chains=all")["data"]["bed"]["chains"] == 21
