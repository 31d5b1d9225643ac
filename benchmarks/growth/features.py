"""The features whose work grows with a run, its labels or its project, asked for through the API."""

import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from rest_framework.test import APIClient

from annotation.models import Video
from benchmarks.growth import inputs
from benchmarks.load import fill_with_videos
from granreview.jobs.actions import claim_job
from granreview.jobs.context import execute
from granreview.models import Job, User
from granreview.projects import create_project

REPEATS = 5
FIXES_SHARE = 0.25


class Study:
    """One input. Requests and jobs run in this process, so its CPU time is all that they cost."""

    def __init__(self, user: User, folder: Path, size: inputs.Size) -> None:
        self.user, self.size, self.client = user, size, APIClient(SERVER_NAME="localhost")
        self.client.force_login(user, "django.contrib.auth.backends.ModelBackend")
        self.video = inputs.add_video(user, folder, size)
        self.project = f"projects/{self.video.project_id}/"
        self.crowded = create_project(user, name="Many videos", description="")
        self.cpu_s: dict[str, float] = {}

    def get(self, path: str) -> Any:
        return _body(self.client.get(f"/api/{path}"))

    def post(self, path: str, **body: Any) -> Any:
        """Also runs the jobs that it starts."""
        answer = _body(self.client.post(f"/api/{path}", body, format="json"))
        run_jobs()
        return answer

    def upload(self, name: str, data: bytes) -> int:
        upload = self.post(f"{self.project}uploads/", files=[{"name": name, "size": len(data)}])["id"]
        for offset in range(0, len(data), chunk := 8 * 2**20):
            path = f"/api/uploads/{upload}/files/0/?offset={offset}"
            _body(
                self.client.put(path, data[offset : offset + chunk], content_type="application/octet-stream")
            )
        return upload

    @contextmanager
    def timing(self, feature: str) -> Iterator[None]:
        began_s = time.process_time()
        yield
        self.cpu_s[feature] = time.process_time() - began_s

    def median(self, feature: str, request: Callable[[int], Any]) -> None:
        laps_s = []
        for turn in range(REPEATS):
            with self.timing(feature):
                request(turn)
            laps_s.append(self.cpu_s[feature])
        self.cpu_s[feature] = statistics.median(laps_s)


def _body(response: Any) -> Any:
    assert response.status_code < 300, response.content
    return getattr(response, "data", None)


def run_jobs() -> None:
    while queued := Job.objects.filter(state=Job.State.QUEUED).order_by("id").first():
        execute(claim_job(queued.pk))
        queued.refresh_from_db()
        assert queued.state == Job.State.DONE, queued.error


def review(study: Study, run: str) -> None:
    path = f"{run}review/"
    with study.timing("Find the suspects"):
        run_jobs()
    with study.timing("Open the review"):
        overview, queue = study.get(path), study.get(f"{path}suspects/")
    tracks = [row["id"] for row in overview["tracks"] if row["id"] <= study.size.grains]
    study.median(
        "90 frames of outlines", lambda turn: study.get(f"{run}window/?start={turn}&stop={turn + 90}")
    )
    study.median("A track's curves", lambda turn: study.get(f"{path}tracks/{tracks[turn]}/"))

    # Fixes that share no track can all be made from one sight of the queue.
    wanted, fixed, laps_s = FIXES_SHARE * sum(queue["kinds"].values()), 0, []
    while fixed < wanted:
        touched: set[int] = set()
        for suspect in queue["suspects"]:
            if (
                suspect["kind"] in ("swap", "break")
                and touched.isdisjoint(suspect["tracks"])
                and fixed < wanted
            ):
                with study.timing("Accept a fix"):
                    study.post(f"{path}edits/", revision=queue["revision"], edit=suspect["edit"])
                laps_s.append(study.cpu_s["Accept a fix"])
                touched.update(suspect["tracks"])
                fixed += 1
        assert touched, "No fix is left."
        queue = study.get(f"{path}suspects/")
    study.cpu_s["Accept a fix"] = statistics.median(laps_s)

    def dismiss(_: int) -> None:
        nonlocal queue
        study.post(f"{path}dismissals/", revision=queue["revision"], keys=[queue["suspects"][0]["key"]])
        queue = study.get(f"{path}suspects/")

    study.median("Dismiss a suspect, and get the next", dismiss)
    study.median("Outlines, after those fixes", lambda _: study.get(f"{run}window/?start=0&stop=90"))
    study.median("The review's log", lambda _: study.get(f"{path}log/?limit=50"))
    overview = study.get(path)
    seen = {name: overview[name] for name in ("revision", "calibration_revision")}
    with study.timing("Approve every chain"):
        live = [row["id"] for row in overview["tracks"] if not row["deleted"]]
        study.post(f"{path}verdicts/", **seen, tracks=live, state="approved", despite_suspects=True)


def results(study: Study, run: str, run_id: int) -> None:
    with study.timing("Results"):
        study.post(f"{run}results/?chains=approved")
    study.median("Results, stored", lambda _: study.get(f"{run}results/?chains=approved"))
    for name, format in {"CSV": "csv", "Parquet": "parquet", "PDF": "pdf", "DEM files": "dem"}.items():
        with study.timing(f"Report: {name}"):
            study.post(f"{study.project}reports/", runs=[run_id], formats=[format], chains="approved")
    table = study.post(f"{run}simulations/", upload=study.upload("dem.csv", inputs.dem_table(study.size)))
    columns = {"time": "t", "particle": "id", "x": "x", "y": "y", "length_unit": "mm"}
    _body(study.client.put(f"/api/simulations/{table['id']}/", columns, format="json"))
    with study.timing("Compare with a DEM table"):
        study.post(f"simulations/{table['id']}/comparison/?chains=approved")


def tracks(study: Study) -> None:
    run = inputs.add_run(study.video, study.size)
    review(study, f"runs/{run.pk}/")
    results(study, f"runs/{run.pk}/", run.pk)


def labels(study: Study) -> None:
    upload = study.upload("labels.zip", inputs.label_archive(study.size))
    with study.timing("Preview a label import"):
        pending = study.post(f"{study.project}imports/", upload=upload, video=study.video.pk)
    with study.timing("Import the labels"):
        study.post(f"imports/{pending['id']}/apply/")
    study.median("A frame's labels", lambda turn: study.get(f"videos/{study.video.pk}/frames/{turn}/labels/"))
    with study.timing("Freeze a dataset"):
        study.post(f"{study.project}datasets/", split_by="time")
    for name, format in {"LabelMe": "labelme", "COCO": "coco", "YouTube-VIS": "ytvis", "MOT": "mot"}.items():
        with study.timing(f"Export labels: {name}"):
            study.post(f"{study.project}exports/", format=format)


def lists(study: Study) -> None:
    like = Video(project=study.crowded, kind=Video.Kind.VIDEO, width_px=640, height_px=480, frame_count=300)
    fill_with_videos(like, [study.user], study.size.videos)
    path = f"projects/{study.crowded.pk}/"
    for feature, name in {
        "Videos": "videos",
        "Analyses": "runs",
        "Work": "queue",
        "Progress": "progress",
    }.items():
        study.median(f"List: {feature.lower()}", lambda _, name=name: study.get(f"{path}{name}/"))

    study.median("Dashboard", lambda _: study.post(f"{path}comparison/?chains=approved"))


GROUPS = {group.__name__: group for group in (tracks, labels, lists)}
