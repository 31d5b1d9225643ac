import pytest

from annotation.models import Video
from inference.runs.models import Run, TrainedModel
from tests.inference.runs.fixtures import finished_run


@pytest.fixture
def model(project):
    return TrainedModel.objects.create(project=project, name="Pebbles", method="rigid", ready=True)


def add_video(project, name, kind="video"):
    return Video.objects.create(
        project=project, name=name, kind=kind, width_px=96, height_px=64, frame_count=12
    )


def test_a_batch_takes_every_video_that_the_model_has_not_analysed(api, annotator, project, model):
    client, url = api(annotator), f"/api/projects/{project.pk}/runs/"
    done, by_another, fresh = (add_video(project, name) for name in ("done", "by another", "fresh"))
    add_video(project, "photograph", "photo")
    finished_run(done, model=model)
    finished_run(by_another)

    started = client.post(url, {"model": model.pk, "grain_px": 30}).json()
    assert [run["video"] for run in started] == [by_another.pk, fresh.pk]
    assert {(run["model"], run["job"]["params"]["grain_px"]) for run in started} == {(model.pk, 30)}
    assert client.post(url, {"model": model.pk}).json() == []

    client.post(f"/api/jobs/{started[1]['job']['id']}/cancel/")
    assert [run["video"] for run in client.post(url, {"model": model.pk}).json()] == [fresh.pk]
    assert len(client.post(url, {"model": model.pk, "videos": [done.pk, done.pk]}).json()) == 1


def test_a_batch_with_a_strangers_video_starts_nothing(api, annotator, outsider, project, model):
    videos = [add_video(project, "ours").pk, add_video(outsider.memberships.get().project, "theirs").pk]
    answer = api(annotator).post(f"/api/projects/{project.pk}/runs/", {"model": model.pk, "videos": videos})
    assert answer.status_code == 400 and not Run.objects.exists()
