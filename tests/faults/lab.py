"""A real server with a labelled video, a model and an unbroken analysis, and a client that waits for it."""

import json
import secrets
import time

import httpx

from tests.inference.engine import clips
from tests.live import PATIENCE_S, PROBE_ENV, LiveSite

FRAMES = 240
TRAINING_STEPS = 25


def patiently(request):
    """Repeats a request that is safe to repeat until the web server answers it."""
    deadline_s = time.monotonic() + PATIENCE_S
    while True:
        try:
            return request()
        except httpx.TransportError:
            assert time.monotonic() < deadline_s, "The web server did not come back."
            time.sleep(0.2)


def footage():
    return clips.clip(width_px=320, height_px=240, frames=FRAMES, seed=5)


def site_in(folder, env, data=None):
    """On PostgreSQL it has two workers of its own."""
    env = PROBE_ENV | {"PROBE_FOLDER": str(folder), "GRANREVIEW_JOB_STALE_AFTER_S": "3"} | env
    site = LiveSite(folder, env, workers=2 if "DATABASE_URL" in env else 0)
    site.data = data or site.data
    site.env["GRANREVIEW_DATA"] = str(site.data)
    return site


class Lab:
    def __init__(self, site, model_file, team_servers=None):
        self.site, self.team_servers, self.client = site, team_servers, site.sign_in()
        self.folder = site.log.parent
        self.id = self.client.call("POST", "projects/", name="砂利 é")["id"]
        self.path = f"projects/{self.id}/"
        with model_file.open("rb") as file:
            uploaded = self.client.post(f"{self.path}models/upload/", files={"file": file})
        self.model = uploaded.raise_for_status().json()["id"]
        [self.video] = self.finished(self.start_ingest())["result"]["videos"]
        unbroken = self.start_analysis()
        for file in (footage() / "labels").glob("*.json"):
            shapes = json.loads(file.read_text("utf-8"))["shapes"]
            edits = [{"id": f"grain{at}", "base": None, "shape": shape} for at, shape in enumerate(shapes)]
            self.label(int(file.stem[-6:]), edits).raise_for_status()
        self.run = self.finished(unbroken)["result"]["run"]
        self.settle()
        self.table = self.download(f"runs/{self.run}/measurements.csv")
        assert self.table.count(b"\n") > 10 * FRAMES

    def get(self, path):
        return patiently(lambda: self.client.call("GET", path))

    def download(self, path):
        return patiently(lambda: self.client.get(path)).raise_for_status().content

    def finished(self, job):
        return patiently(lambda: self.client.finished(job))

    def settle(self):
        """Waits until every job has ended."""
        while active := [job for job in self.get(f"{self.path}jobs/") if not job["finished_at"]]:
            self.finished(active[0])

    def label(self, frame, edits, batch=None, client=None):
        body = {"batch": batch or secrets.token_hex(8), "edits": edits}
        return (client or self.client).post(f"videos/{self.video}/frames/{frame}/edits/", json=body)

    def begin_upload(self, content):
        files = [{"name": "clip.mp4", "size": len(content)}]
        return self.client.call("POST", f"{self.path}uploads/", files=files)["id"]

    def start_ingest(self):
        content = (footage() / "clip.mp4").read_bytes()
        upload = self.begin_upload(content)
        self.client.put(f"uploads/{upload}/files/0/", content=content).raise_for_status()
        return self.client.call("POST", f"{self.path}videos/", upload=upload)

    def start_training(self):
        return self.client.call("POST", f"{self.path}models/", steps=TRAINING_STEPS)["job"]

    def start_analysis(self):
        return self.client.call("POST", f"videos/{self.video}/runs/", model=self.model)["job"]

    def start_report(self):
        body = {"runs": [self.run], "formats": ["csv"], "chains": "all"}
        return self.client.call("POST", f"{self.path}reports/", **body)["job"]

    def reports_of(self, job):
        """All that the job's processes have reported, oldest first."""
        path = self.folder / f"{job['id']}.trace"
        return [json.loads(line) for line in path.read_text().split("\n")[:-1]] if path.exists() else []
