import pandas as pd
import pytest

from annotation.videos.ingest import add_video_now
from inference.engine.simulate import SimulateOptions, simulate
from inference.review.approval import judge
from inference.review.standing import standing_of
from inference.runs.models import Run
from inference.runs.signals import run_finished
from tests.browser.lab import write_truth_as_result


@pytest.fixture(scope="session")
def turntable_clip(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turntable")
    simulate(folder, SimulateOptions("turntable", 320, 240, frames=40, grain_px=30, grains=20))
    return folder


@pytest.fixture
def add_run(project, supervisor, turntable_clip, run_jobs):
    """A video of the turntable with a finished run that holds the truth, after `change` if given."""

    def add(name="clip.mp4", calibration=None, tags=(), change=lambda truth: truth):
        video = add_video_now(project, supervisor, turntable_clip / "clip.mp4", name)
        video.calibration = {"mm_per_px": 0.5, "capture_fps": 30} if calibration is None else calibration
        video.tags = list(tags)
        video.save()
        run = Run.objects.create(project=project, video=video, method="rigid", model_name="Pebbles")
        summary = write_truth_as_result(
            change(pd.read_csv(turntable_clip / "truth.csv")), run.folder, video, []
        )
        run.finished, run.frame_count, run.track_count = True, summary.frame_count, summary.track_count
        run.save()
        run_finished.send(Run, run=run)
        run_jobs()
        return run

    return add


@pytest.fixture
def run(add_run):
    return add_run()


@pytest.fixture
def verdict(reviewer):
    def give(run, tracks, state="approved", reason=""):
        run.video.refresh_from_db()
        revisions = {
            "revision": standing_of(run).revision,
            "calibration_revision": run.video.calibration_revision,
        }
        judge(run, reviewer, tracks=list(tracks), state=state, reason=reason, **revisions)

    return give


@pytest.fixture
def client(api, supervisor):
    return api(supervisor)


@pytest.fixture
def computed(client, run_jobs):
    """Asks for something that a job computes, and returns it."""

    def get(url):
        assert client.post(url).status_code == 200
        assert [job.error for job in run_jobs() if job.error] == []
        return client.get(url).json()

    return get


@pytest.fixture
def upload(client, project):
    def send(files):
        listed = [{"name": name, "size": len(data)} for name, data in files.items()]
        upload_id = client.post(f"/api/projects/{project.pk}/uploads/", {"files": listed}).json()["id"]
        for at, data in enumerate(files.values()):
            url = f"/api/uploads/{upload_id}/files/{at}/?offset=0"
            client.put(url, data, content_type="application/octet-stream")
        return upload_id

    return send
