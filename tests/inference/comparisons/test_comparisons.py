"""The published methods as jobs, and comparing models and runs."""

import pytest

from annotation.datasets.actions import freeze
from annotation.imports.actions import import_folder_now
from annotation.videos.ingest import add_video_now
from granreview.errors import InputError
from granreview.jobs import JobContext
from inference.engine.simulate import SimulateOptions, simulate
from inference.review.approval import judge
from inference.runs.models import Run, TrainedModel
from tests.inference.runs.fixtures import finished_run, poses_of, unpack_window

TINY = {"weights": "none", "width": 16, "hidden": 32, "crop_px": 64, "min_score": 0}


@pytest.fixture
def labelled(project, tmp_path):
    simulate(tmp_path / "scene", SimulateOptions(width_px=150, height_px=100, frames=5, grain_px=32))
    video = add_video_now(project, None, tmp_path / "scene" / "clip.mp4")
    import_folder_now(project, None, tmp_path / "scene" / "labels", video=video)
    return video


def all_done(jobs):
    return {(job.state, job.error) for job in jobs} == {("done", "")}


def test_masktrack_is_trained_run_reviewed_and_scored_like_any_method(api, reviewer, labelled, run_jobs):
    client, project = api(reviewer), f"/api/projects/{labelled.project_id}"
    model = client.post(f"{project}/models/", {"method": "masktrack", "steps": 3, "settings": TINY}).json()
    run = client.post(f"/api/videos/{labelled.pk}/runs/", {"model": model["id"], "tracker": "iou"}).json()
    assert all_done(run_jobs())
    url = f"/api/runs/{run['id']}"
    assert client.get(f"{url}/").json()["method"] == "masktrack+iou"
    rows = len(unpack_window(client.get(f"{url}/window/?start=0&stop=5").content)["track_id"])
    assert client.get(f"{url}/measurements.csv").getvalue().count(b"\n") == rows + 1 > 1
    assert client.get(f"{url}/review/suspects/").status_code == 200

    dataset = freeze(
        labelled.project,
        reviewer,
        split_by="time",
        stretch_frames=1,
        ratios=(1, 0, 2),
        crop_px=(0, 0, 90, 100),
    )
    body = {"dataset": dataset.pk, "models": [model["id"]], "runs": [run["id"]]}
    comparison = client.post(f"{project}/comparisons/", body).json()
    assert all_done(run_jobs())
    of_model, of_run = client.get(f"/api/comparisons/{comparison['id']}/").json()["entries"]
    assert (of_model["scores"]["frames"], of_model["scores"]["idf1"]) == (2, None)
    assert of_run["scores"]["idf1"] is not None and of_run["worst"][0]["video"] == labelled.pk
    outlines = sum(dataset.frames.filter(split="test").values_list("outline_count", flat=True))
    assert 0 < of_run["scores"]["true_grains"] == of_model["scores"]["true_grains"] < outlines
    assert of_model["notes"] == ["Model 1 learnt from 2 of these frames, so its scores are too good."]


def test_a_stopped_training_resumes_from_its_checkpoint(api, annotator, labelled, run_jobs, monkeypatch):
    steps = []

    def stop_once(context, stage, done, total, loss=None, **_):
        steps.extend([done] * (loss is not None))
        if steps == [1, 2]:
            steps.append("stopped")
            raise InputError("Stopped.")

    monkeypatch.setattr(JobContext, "progress", stop_once)
    client, body = api(annotator), {"method": "maskrcnn-deepsort", "steps": 3, "settings": TINY}
    url = f"/api/models/{client.post(f'/api/projects/{labelled.project_id}/models/', body).json()['id']}/"
    run_jobs()
    assert client.get(url).json()["resumable"] and client.post(f"{url}resume/").status_code == 200
    assert client.post(f"{url}resume/").status_code == 409
    assert all_done(run_jobs()) and steps == [1, 2, "stopped", 3]
    assert client.get(url).json()["ready"] and not TrainedModel.objects.get().checkpoint.exists()


def test_only_approved_chains_are_truth(api, reviewer, labelled, run_jobs):
    reviewed = finished_run(labelled, 5)
    other = finished_run(labelled, 5, poses_of([0, 1, 2, 4]))
    client, url = api(reviewer), f"/api/projects/{labelled.project_id}/comparisons/"
    body = {"reviewed_run": reviewed.pk, "models": [], "runs": [other.pk]}
    assert "has none yet" in client.post(url, body).json()["detail"]

    judge(
        reviewed,
        reviewer,
        tracks=[1],
        state="approved",
        reason="",
        revision=0,
        calibration_revision=labelled.calibration_revision,
        despite_suspects=True,
    )
    comparison = client.post(url, body).json()["id"]
    assert all_done(run_jobs())
    Run.objects.all().delete()  # The record stays.
    [entry] = client.get(f"/api/comparisons/{comparison}/").json()["entries"]
    assert [entry["scores"][name] for name in ("true_grains", "found_grains", "mota")] == [5, 4, 0.8]
    assert [(worst["frame"], worst["missed"]) for worst in entry["worst"]] == [(3, 1)]
    assert (
        client.delete(f"/api/comparisons/{comparison}/").status_code == 204 and client.get(url).json() == []
    )


def test_bad_choices_are_refused_before_a_job_starts(api, annotator, outsider, labelled):
    client, project = api(annotator), f"/api/projects/{labelled.project_id}"
    untested, run = freeze(labelled.project, annotator, ratios=(1, 0, 0)), finished_run(labelled, 5)
    foreign = TrainedModel.objects.create(
        project=outsider.memberships.get().project, name="Theirs", ready=True
    )
    compared = {"dataset": untested.pk, "models": [], "runs": [run.pk]}
    for url, body, message in [
        (f"{project}/models/", {"method": "masktrack", "settings": {"batch": [1]}}, "batch should be"),
        (f"/api/videos/{labelled.pk}/runs/", {"model": None, "tracker": "masktrack"}, "needs a masktrack"),
        (f"{project}/comparisons/", compared, "no test frames"),
        (f"{project}/comparisons/", compared | {"runs": []}, "at least one"),
        (f"{project}/comparisons/", compared | {"reviewed_run": run.pk}, "either"),
    ]:
        answer = client.post(url, body)
        assert answer.status_code == 400 and message in answer.json()["detail"]
    assert client.post(f"{project}/comparisons/", compared | {"models": [foreign.pk]}).status_code == 404
