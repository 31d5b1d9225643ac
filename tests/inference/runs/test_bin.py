import pytest

from annotation.datasets.actions import freeze
from annotation.models import Video
from inference.review.models import Review
from inference.runs.actions import start_run
from inference.runs.models import Run, TrainedModel
from tests.annotation.fixtures import edit, shapes_on, square
from tests.inference.runs.fixtures import finished_run


@pytest.fixture
def things(api, project, supervisor, video):
    """One of every kind, each with its file if it has one."""
    edit(api(supervisor), video, "b1", ("a", None, square(0)))
    model = TrainedModel.objects.create(project=project, name="Pebbles", ready=True)
    report = project.reports.create(title="Draft", formats=["pdf"], file_name="Draft.pdf")
    for path in (model.path, report.path):
        path.parent.mkdir(parents=True)
        path.touch()
    run = finished_run(video)
    return {
        "report": (report, report.path),
        "comparison": (project.comparisons.create(truth="Test frames"), None),
        "run": (run, run.folder),
        "model": (model, model.path),
        "dataset": (freeze(project, supervisor), None),
        "video": (video, video.folder),
    }


def test_everything_deleted_waits_in_the_bin_and_comes_back_the_same(
    api, project, supervisor, things, django_capture_on_commit_callbacks
):
    client, home = api(supervisor), f"/api/projects/{project.pk}/"
    for kind, (row, path) in things.items():
        url, in_bin = f"/api/{kind}s/{row.pk}/", f"{home}bin/{kind}/{row.pk}/"
        listed = client.get(f"{home}{kind}s/").json()
        assert len(listed) == 1 and client.delete(in_bin).status_code == 404
        with django_capture_on_commit_callbacks(execute=True):
            assert client.delete(url).status_code == 204
        assert client.get(f"{home}{kind}s/").json() == [] and client.delete(url).status_code == 404
        assert [(item["kind"], item["id"]) for item in client.get(f"{home}bin/").json()] == [(kind, row.pk)]
        assert client.post(in_bin).status_code == 204
        assert client.get(f"{home}{kind}s/").json() == listed and (path is None or path.exists())

        client.delete(url)
        with django_capture_on_commit_callbacks(execute=True):
            assert client.delete(in_bin).status_code == 204
        assert not type(row).with_binned.exists() and not (path and path.exists())
        told = [event["kind"].partition(".")[2] for event in client.get(f"{home}events/").json()[:4]]
        assert told == ["purged", "deleted", "restored", "deleted"]


def test_a_video_keeps_its_labels_in_the_bin_and_its_jobs_stop(api, project, supervisor, things):
    client, (clip, _) = api(supervisor), things["video"]
    running = start_run(clip, supervisor)
    client.delete(f"/api/videos/{clip.pk}/")
    assert Run.objects.get(pk=running.pk).job.state == "cancelled"
    in_bin = f"/api/projects/{project.pk}/bin/video/{clip.pk}/"
    assert "in a dataset" in client.delete(in_bin).json()["detail"] and clip.folder.exists()
    client.post(in_bin)
    assert list(shapes_on(client, clip)) == ["a"]


def test_a_signed_off_run_is_not_erased_with_its_video(api, project, supervisor, video):
    run = finished_run(video)
    Review.objects.create(run=run, signed_off=True)
    api(supervisor).delete(f"/api/videos/{video.pk}/")
    answer = api(supervisor).delete(f"/api/projects/{project.pk}/bin/video/{video.pk}/")
    assert "is signed off" in answer.json()["detail"] and Run.objects.exists()


def test_a_binned_dataset_keeps_its_version_number(api, project, supervisor, things):
    api(supervisor).delete(f"/api/datasets/{things['dataset'][0].pk}/")
    assert freeze(project, supervisor).version == 2


def test_one_projects_bin_does_not_reach_into_another(api, supervisor, outsider, video):
    api(supervisor).delete(f"/api/videos/{video.pk}/")
    theirs = f"/api/projects/{outsider.memberships.get().project_id}/bin/"
    assert api(outsider).get(theirs).json() == []
    assert api(outsider).delete(f"{theirs}video/{video.pk}/").status_code == 404
    assert Video.with_binned.exists()


@pytest.mark.parametrize("kind", ["simulation", "session"])
def test_what_belongs_to_a_run_or_a_video_waits_in_the_bin_too(
    api, project, supervisor, video, kind, django_capture_on_commit_callbacks
):
    client, run = api(supervisor), finished_run(video)
    table = run.simulations.create(name="dem.csv", columns=[], sample=[])
    table.folder.mkdir(parents=True)
    session = video.axis_sessions.create(marker=supervisor, frame=0, interval_frames=1)
    row, owner, plural = {
        "simulation": (table, f"runs/{run.pk}", "simulations"),
        "session": (session, f"videos/{video.pk}", "axis-sessions"),
    }[kind]
    home, url, in_bin = (
        f"/api/{owner}/{plural}/",
        f"/api/{plural}/{row.pk}/",
        f"/api/projects/{project.pk}/bin/",
    )
    listed = client.get(home).json()
    assert client.delete(url).status_code == 204 and client.get(home).json() == []
    assert [item["name"] for item in client.get(in_bin).json()] == [str(row)]
    assert client.post(f"{in_bin}{kind}/{row.pk}/").status_code == 204 and client.get(home).json() == listed

    client.delete(url)
    with django_capture_on_commit_callbacks(execute=True):
        assert client.delete(f"{in_bin}{kind}/{row.pk}/").status_code == 204
    assert not type(row).with_binned.exists() and table.folder.exists() == (kind == "session")
