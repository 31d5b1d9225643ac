"""Training, moving models between projects, and what deleting does."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotation.imports.actions import import_folder_now
from annotation.videos.ingest import add_video_now
from granreview.bin import purge
from inference.engine.simulate import SimulateOptions, simulate
from inference.runs.actions import start_run
from inference.runs.models import Run, TrainedModel
from tests.inference.runs.fixtures import finished_run


@pytest.fixture
def labelled(project, tmp_path):
    simulate(tmp_path / "scene", SimulateOptions(width_px=256, height_px=192, frames=3, grain_px=36))
    video = add_video_now(project, None, tmp_path / "scene" / "clip.mp4")
    import_folder_now(project, None, tmp_path / "scene" / "labels", video=video)
    return video


def upload(client, project, name, content):
    file = SimpleUploadedFile(name, content)
    return client.post(f"/api/projects/{project.pk}/models/upload/", {"file": file}, format="multipart")


def test_a_model_is_trained_fine_tuned_and_taken_to_another_project(
    api, annotator, outsider, labelled, run_jobs
):
    client, url = api(annotator), f"/api/projects/{labelled.project_id}/models/"
    first = client.post(url, {"steps": 3}).json()
    assert client.post(url, {"start_from": first["id"]}).status_code == 400  # Not trained yet.
    run_jobs()
    client.post(url, {"steps": 2, "start_from": first["id"], "name": "砂/tuned"})
    run_jobs()

    tuned, first = client.get(url).json()
    assert (first["name"], first["ready"], first["labels"], first["steps"]) == ("Model 1", True, ["grain"], 3)
    assert first["job"]["losses"] and first["grain_px"] == pytest.approx(36, rel=0.2)
    assert (tuned["ready"], tuned["start_from"], tuned["dataset"]) == (True, first["id"], first["dataset"])

    download = client.get(f"/api/models/{tuned['id']}/model.safetensors")
    assert download["Content-Disposition"].endswith("%E7%A0%82_tuned.safetensors")
    elsewhere, stranger = outsider.memberships.get().project, api(outsider)
    copy = upload(stranger, elsewhere, "tuned.safetensors", download.getvalue()).json()
    assert (copy["name"], copy["origin"], copy["grain_px"]) == ("tuned", "uploaded", tuned["grain_px"])

    assert client.post(url, {"start_from": copy["id"]}).status_code == 404
    assert client.post(f"/api/videos/{labelled.pk}/runs/", {"model": copy["id"]}).status_code == 404


def test_training_without_labels_says_so_at_once(api, annotator, project):
    response = api(annotator).post(f"/api/projects/{project.pk}/models/", {})
    assert response.status_code == 400 and "no labelled frames" in response.json()["detail"]
    assert not project.jobs.exists()


def test_a_file_that_is_no_model_is_refused_and_leaves_nothing(api, annotator, project, data_dir):
    response = upload(api(annotator), project, "weights.pt", b"\x80\x04not a model")
    assert response.json()["detail"] == "weights.pt is not a GranReview model."
    assert not TrainedModel.objects.exists() and not list(data_dir.iterdir())


def test_a_run_waits_for_its_model_and_ends_with_it(api, annotator, labelled):
    client = api(annotator)
    model = client.post(f"/api/projects/{labelled.project_id}/models/", {}).json()
    run = client.post(f"/api/videos/{labelled.pk}/runs/", {"model": model["id"]}).json()
    assert run["job"]["after"] == model["job"]["id"]
    assert client.delete(f"/api/models/{model['id']}/").status_code == 409

    client.post(f"/api/jobs/{model['job']['id']}/cancel/")
    assert client.get(f"/api/runs/{run['id']}/").json()["job"]["state"] == "cancelled"
    assert client.post(f"/api/videos/{labelled.pk}/runs/", {"model": model["id"]}).status_code == 400
    assert client.delete(f"/api/models/{model['id']}/").status_code == 204
    assert client.delete(f"/api/runs/{run['id']}/").status_code == 204


def test_deleting_a_video_removes_its_results_and_stops_its_jobs(
    video, supervisor, django_capture_on_commit_callbacks
):
    folder, job = finished_run(video).folder, start_run(video, supervisor).job
    with django_capture_on_commit_callbacks(execute=True):
        purge(video, supervisor)
    job.refresh_from_db()
    assert (job.state, folder.exists(), Run.objects.exists()) == ("cancelled", False, False)


def test_an_analysis_without_a_model_makes_one_and_says_so(api, annotator, labelled, run_jobs, monkeypatch):
    from inference.engine.segment.train_network import DEFAULT_STEPS

    monkeypatch.setitem(DEFAULT_STEPS, "light", 5)  # How well it learns is the engine's to test.
    client = api(annotator)
    started = client.post(f"/api/videos/{labelled.pk}/runs/", {"model": None, "grain_px": 36}).json()
    assert {(job.state, job.error) for job in run_jobs()} == {("done", "")}

    run = client.get(f"/api/runs/{started['id']}/").json()
    model = client.get(f"/api/models/{run['model']}/").json()
    assert run["model_made_labels"] and "model_made_labels" in [notice["kind"] for notice in run["notices"]]
    assert (model["origin"], model["ready"], model["model_made_labels"]) == ("automatic", True, True)
    assert client.get(f"/api/runs/{run['id']}/measurements.csv").getvalue().startswith(b"frame,time_s,")


def test_a_model_that_fails_on_its_own_frames_is_called_weak(api, project, annotator):
    for training_f1 in (0.95, 0.6, None):
        project.trained_models.create(name="Any", training_f1=training_f1)
    listed = api(annotator).get(f"/api/projects/{project.pk}/models/").json()
    assert {model["training_f1"]: model["weak"] for model in listed} == {0.95: False, 0.6: True, None: False}
