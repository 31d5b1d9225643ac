"""A run with planted errors, and one person's view of its review."""

import io
import json
import pickle
from pathlib import Path

import pandas as pd
from django.db import transaction

from annotation.videos.ingest import add_video_now
from granreview.models import User
from granreview.projects import create_project
from inference.runs.models import Run
from inference.runs.signals import run_finished
from tests.inference.engine.chains.planting import part, swap
from tests.live import ADMINISTRATOR


def flawed_tables(scene):
    tables, (a, b, c, *_) = scene.tables(), scene.inner_tracks()
    swap(tables.poses, a, b, 20)
    part(tables, c, 30, 2)
    return tables


@transaction.atomic
def sealed_run(video, tables):
    run = Run.objects.create(
        project=video.project, video=video, method=tables.summary.method, model_name="Truth"
    )
    summary = tables.write(run.folder).summary()
    run.finished, run.frame_count, run.track_count = True, summary.frame_count, summary.track_count
    run.save()
    run_finished.send(Run, run=run)
    return run


class Desk:
    """Like a tab that is up to date, unless it is given a `revision`."""

    def __init__(self, client, run):
        self.client, self.run, self.url = client, run, f"/api/runs/{run.pk}/review/"

    def get(self, path="", **query):
        response = self.client.get(self.url + path, query)
        assert response.status_code == 200, response.content
        return response.json()

    def attempt(self, path, **body):
        seen = {name: value for name, value in self.get().items() if name.endswith("revision")}
        return self.client.post(f"{self.url}{path}/", seen | body)

    def post(self, path, **body):
        response = self.attempt(path, **body)
        assert response.status_code < 300, response.content
        return response.json() if response.content else None

    def refusal(self, path, status=409, **body):
        response = self.attempt(path, **body)
        assert response.status_code == status, response.content
        return response.json()["detail"]

    def edit(self, kind, *tracks, **options):
        return self.post("edits", edit={"kind": kind, "tracks": tracks, **options})

    def suspects(self):
        return self.get("suspects/")["suspects"]

    def row(self, track):
        return next(row for row in self.get()["tracks"] if row["id"] == track)

    def download(self):
        return pd.read_csv(
            io.BytesIO(self.client.get(f"/api/runs/{self.run.pk}/measurements.csv").getvalue())
        )


def seed_project(clip, tables_file):
    """Runs in a live server's Django, and prints the ids of a new project, video and run."""
    user = User.objects.get(username=ADMINISTRATOR)
    project = create_project(user, name="Shaken bed", description="")
    run = sealed_run(add_video_now(project, user, Path(clip)), pickle.loads(Path(tables_file).read_bytes()))
    print(json.dumps([project.pk, run.video_id, run.pk]))
