"""30 people edit and review while an analysis runs: `python -m benchmarks.load [--team]`.

The project holds 1,000 videos and a million shapes. Each person has a socket open, acts at random moments,
and fetches what their screen would fetch after each event. This script's own work shares the cores.
"""

import asyncio
import json
import random
import secrets
import time
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx
import numpy as np
from websockets.asyncio.client import connect

from benchmarks.big_upload import memory_of
from tests.live import ROOT, LiveSite
from tests.team import TeamServers

ANNOTATORS, REVIEWERS, REVIEWERS_A_RUN = 20, 10, 2
LABEL_EVERY_S, REVIEW_EVERY_S, EDITS_A_FRAME = 2.0, 4.0, 15
VIDEOS, FRAMES_A_VIDEO, SHAPES_A_FRAME = 1000, 5, 200
HANDED_IN = 0.2  # Of the frames that an annotator leaves.
RUN_FRAMES = 300
LISTS = ("videos", "runs", "reviews", "jobs", "queue", "progress", "events")


def outline(x_px, y_px):
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)
    points = np.column_stack([x_px + 18 * np.cos(turn), y_px + 14 * np.sin(turn)]).round(2).tolist()
    return {"label": "grain", "shape_type": "polygon", "points": points}


def seed(folder):
    """Runs in the server's Django, and prints what it made."""
    from django.contrib.auth import BACKEND_SESSION_KEY, HASH_SESSION_KEY, SESSION_KEY
    from django.contrib.sessions.backends.db import SessionStore

    from annotation.imports.actions import import_folder_now
    from annotation.videos.ingest import add_video_now
    from granreview.models import Membership, User
    from granreview.projects import create_project
    from inference.engine.simulate import SimulateOptions, simulate
    from inference.runs.actions import start_training
    from tests.inference.engine.chains.planting import Tables, plant
    from tests.inference.review.desk import sealed_run

    folder, owner = Path(folder), User.objects.get()
    options = SimulateOptions(frames=RUN_FRAMES, grain_px=36)
    simulate(folder, options)
    project = create_project(owner, name="Load", description="")
    video = add_video_now(project, owner, folder / "clip.mp4")
    import_folder_now(project, owner, folder / "labels", video=video)
    model = start_training(project, owner, steps=150)
    tables, _ = plant(Tables.of_truth(folder, options), swaps=10, breaks=10)
    copies = [add_video_now(project, owner, folder / "clip.mp4") for _ in range(REVIEWERS // REVIEWERS_A_RUN)]
    runs = [sealed_run(copy, tables).pk for copy in copies]

    people, sessions = [], []
    for at in range(ANNOTATORS + REVIEWERS):
        people.append(user := User.objects.create(username=f"person{at}"))
        Membership.objects.create(
            project=project, user=user, role="annotator" if at < ANNOTATORS else "reviewer"
        )
        session = SessionStore()
        session[SESSION_KEY], session[HASH_SESSION_KEY] = str(user.pk), user.get_session_auth_hash()
        session[BACKEND_SESSION_KEY] = "django.contrib.auth.backends.ModelBackend"
        session.create()
        sessions.append(session.session_key)
    videos = fill_with_videos(video, people[:ANNOTATORS])[:ANNOTATORS]
    made = {"project": project.pk, "video": video.pk, "model": model.pk}
    print(json.dumps(made | {"runs": runs, "videos": videos, "sessions": sessions}))


def fill_with_videos(video, annotators, count=VIDEOS):
    """Rows only, without files. Each has labelled frames, one of them assigned, and a finished run."""
    from django.db import connection, transaction

    from annotation.labels import store
    from annotation.models import Change, LabelledFrame, StoredShape, Video
    from inference.runs.models import Run

    like = {
        name: getattr(video, name) for name in ("project", "kind", "width_px", "height_px", "frame_count")
    }
    counts = {"revision": 1, "shape_count": SHAPES_A_FRAME, "outline_count": SHAPES_A_FRAME}
    with transaction.atomic():
        videos = Video.objects.bulk_create(Video(name=f"Shaking {at}.mp4", **like) for at in range(count))
        Run.objects.bulk_create(
            Run(project=video.project, video=each, method="rigid", finished=True, track_count=200)
            for each in videos
        )
        first, *others = LabelledFrame.objects.bulk_create(
            LabelledFrame(
                video=each, frame=frame, assignee=None if frame else random.choice(annotators), **counts
            )
            for each in videos
            for frame in range(FRAMES_A_VIDEO)
        )
        Change.objects.bulk_create(
            Change(
                labelled_frame=each, revision=1, batch="first", author=annotators[0], shape_count=0, before={}
            )
            for each in (first, *others)
        )
        rest = {
            "group_id": None,
            "flags": {},
            "extra": {},
            "origin": "drawn",
            "proposal": False,
            "rival_of": None,
        }
        shapes = {
            f"s{at}": outline(20 + 30 * (at % 20), 20 + 30 * (at // 20)) | rest
            for at in range(SHAPES_A_FRAME)
        }
        store.write(first, None, shapes, "Seeded")
        table, frames = StoredShape._meta.db_table, LabelledFrame._meta.db_table
        connection.cursor().execute(
            f"INSERT INTO {table} (labelled_frame_id, uid, kind, label, json) "
            f"SELECT frame.id, uid, kind, label, json FROM {frames} frame CROSS JOIN {table} "
            f"WHERE labelled_frame_id = %s AND frame.id > %s",
            [first.pk, first.pk],
        )
    if connection.vendor == "postgresql":
        connection.cursor().execute("ANALYZE")  # As its autovacuum would have, in a real project's years.
    return [each.pk for each in videos]


class Person:
    def __init__(self, url, project, session, record):
        self.url, self.project, self.record, self.random = url, project, record, random.Random(session)
        token = secrets.token_hex(16)
        self.cookie = f"granreview_session={session}; csrftoken={token}"
        headers = {"Cookie": self.cookie, "X-CSRFToken": token}
        self.client = httpx.AsyncClient(
            base_url=f"{url}/api/", headers=headers, timeout=120, trust_env=False, verify=False
        )

    async def ask(self, name, path, **body):
        began_s = time.perf_counter()
        try:
            answer = await (self.client.post(path, json=body) if body else self.client.get(path))
        finally:  # One that is still unanswered at the end counts too.
            self.record[name].append(time.perf_counter() - began_s)
        if not answer.is_success:
            self.record[name][-1] = np.inf
            print(path, answer.status_code, answer.text)
        return answer

    async def work(self, after, gate):
        address = f"{self.url.replace('http', 'ws')}/ws/projects/{self.project}/?after={after}"
        async with (
            self.client,
            connect(
                address, additional_headers={"Cookie": self.cookie}, proxy=None, open_timeout=120
            ) as socket,
            asyncio.TaskGroup() as self.tasks,
        ):
            self.tasks.create_task(self.act_forever(gate))
            async for message in socket:
                self.hear(json.loads(message))

    def fetch(self, name, path):
        self.tasks.create_task(self.ask(name, path))

    async def act_forever(self, gate):
        await self.arrive()
        await self.act()
        await gate.wait()
        while True:
            await asyncio.sleep(self.random.expovariate(1 / self.every_s))
            await self.act()


class Annotator(Person):
    every_s = LABEL_EVERY_S

    def __init__(self, *common, video):
        super().__init__(*common)
        self.video, self.frame, self.sent_at_s, self.refreshing = video, -1, {}, False
        self.handed_in, self.queue, self.user = set(), None, None

    async def arrive(self):
        if self.user is None:
            self.user = (await self.ask("open a frame", "session/")).json()["user"]["id"]
            await self.read_queue()
        self.frame = (self.frame + 1) % FRAMES_A_VIDEO
        self.path = f"videos/{self.video}/frames/{self.frame}/"
        shapes = (await self.ask("open a frame", f"{self.path}labels/")).json()["shapes"]
        self.versions = {shape["id"]: shape["version"] for shape in shapes}

    async def act(self):
        if self.random.randrange(EDITS_A_FRAME) == 0:
            if self.random.random() < HANDED_IN and self.frame not in self.handed_in:
                self.handed_in.add(self.frame)
                await self.ask("hand in", f"{self.path}status/", action="submit")
            await self.arrive()
        batch, uid = secrets.token_hex(8), f"s{self.random.randrange(2 * SHAPES_A_FRAME)}"
        edit = {"id": uid, "base": self.versions.get(uid), "shape": outline(self.random.uniform(20, 600), 99)}
        self.versions[uid], self.sent_at_s[batch] = batch, time.perf_counter()
        await self.ask("label edit", f"{self.path}edits/", batch=batch, edits=[edit])

    def hear(self, event):
        if event["kind"] == "shapes.changed":
            if sent_at_s := self.sent_at_s.pop(event["data"]["batch"], None):
                self.record["edit seen on a socket"].append(time.perf_counter() - sent_at_s)
            if not self.refreshing and event["data"]["video"] == self.video:
                self.refreshing = True
                self.tasks.create_task(self.refresh())
        elif event["kind"].startswith("frame."):
            video, assignee = event["data"]["video"], event["data"]["assignee"]
            if self.queue is None or assignee == self.user or video in self.queue:
                self.tasks.create_task(self.read_queue())
            if video == self.video:
                self.fetch("other refreshes", f"videos/{video}/labelled-frames/")

    async def read_queue(self):
        self.queue = None
        rows = (await self.ask("other refreshes", f"projects/{self.project}/queue/?mine=true")).json()
        self.queue = {row["video"] for row in rows}

    async def refresh(self):
        await asyncio.sleep(2)
        self.refreshing = False
        await self.ask("other refreshes", f"videos/{self.video}/labelled-frames/")


class Reviewer(Person):
    """Swaps two tracks or approves one. Those who share a run take different tracks."""

    every_s = REVIEW_EVERY_S

    def __init__(self, *common, run, share):
        super().__init__(*common)
        self.run, self.path, self.share = run, f"runs/{run}/review/", share

    async def arrive(self):
        review = (await self.ask("open a review", self.path)).json()
        whole = [row["id"] for row in review["tracks"] if row["samples"] == RUN_FRAMES]
        self.tracks, self.revision = whole[self.share :: REVIEWERS_A_RUN], review["revision"]
        self.watched = self.tracks[0]

    async def act(self):
        tracks = self.random.sample(self.tracks, 2)
        if self.random.random() < 0.5:
            edit = {"kind": "swap", "tracks": tracks, "first": self.random.randrange(1, RUN_FRAMES)}
            await self.ask("preview", f"{self.path}preview/", revision=self.revision, edit=edit)
            answer = await self.ask("track edit", f"{self.path}edits/", revision=self.revision, edit=edit)
        else:
            verdict = {"tracks": tracks[:1], "state": "approved", "despite_suspects": True}
            seen = {"revision": self.revision, "calibration_revision": 0}
            answer = await self.ask("approval", f"{self.path}verdicts/", **seen, **verdict)
        self.revision, self.watched = answer.json().get("revision", self.revision), tracks[1]
        await self.ask("curves", f"{self.path}tracks/{self.watched}/")

    def hear(self, event):
        if event["kind"] == "review.changed" and event["data"]["run"] == self.run:
            self.tasks.create_task(self.refresh(event["data"]["moved"]))
            self.fetch("other refreshes", f"projects/{self.project}/reviews/?video={event['data']['video']}")

    async def refresh(self, moved):
        if moved:
            for start in (0, 90):
                await self.ask("outlines", f"runs/{self.run}/window/?start={start}&stop={start + 90}")
            self.fetch("other refreshes", f"{self.path}notes/")
        await asyncio.gather(
            self.ask("suspects", f"{self.path}suspects/"), self.ask("log", f"{self.path}log/")
        )


async def work_for(url, made, after, seconds, cpu_s):
    """The clock starts once everyone has opened their screen and made one edit."""
    record, sessions = defaultdict(list), iter(made["sessions"])
    people = [
        Annotator(url, made["project"], next(sessions), record, video=video) for video in made["videos"]
    ]
    people += [
        Reviewer(url, made["project"], next(sessions), record, run=run, share=share)
        for run in made["runs"]
        for share in range(REVIEWERS_A_RUN)
    ]
    gate = asyncio.Barrier(len(people) + 1)
    async with asyncio.TaskGroup() as group:
        working = [group.create_task(person.work(after, gate)) for person in people]
        await gate.wait()
        record.clear()
        began_cpu_s = cpu_s()
        await asyncio.sleep(seconds)
        print(f"\nThe web server used {(cpu_s() - began_cpu_s) / seconds:.0%} of a core.")
        for task in working:
            task.cancel()
    return record


def show(name, seconds):
    failed = np.isinf(seconds).sum()
    median, most = 1000 * np.percentile(seconds, [50, 95], method="inverted_cdf")
    print(f"{name:<24}{len(seconds):>8}{failed:>8}{median:>12.0f}{most:>10.0f}")


def prepare(site, folder):
    client = site.sign_in()
    made = json.loads(site.python(f"from benchmarks.load import seed; seed({str(folder)!r})"))
    for job in client.call("GET", f"projects/{made['project']}/jobs/"):
        client.finished(job)
    return made


def measure(site, made, seconds):
    client, project = site.sign_in(), f"projects/{made['project']}/"
    [web] = site.processes("web.serve")

    def cpu_s():
        return sum(web.cpu_times()[:2])

    print(f"{'List':<24}{'Median ms':>12}{'Server CPU ms':>16}")
    for name in LISTS:
        times_s, began_cpu_s = [], cpu_s()
        for _ in range(5):
            times_s.append(client.get(f"{project}{name}/").raise_for_status().elapsed.total_seconds())
        print(f"{name:<24}{1000 * np.median(times_s):>12.0f}{200 * (cpu_s() - began_cpu_s):>16.0f}")

    analyses = [
        client.call("POST", f"videos/{made['video']}/runs/", model=made["model"])["job"] for _ in range(40)
    ]
    client.job_when(analyses[0]["id"], lambda job: job["frames_ready"])
    record = asyncio.run(work_for(site.url, made, client.call("GET", project)["last_event"], seconds, cpu_s))
    states = [client.call("GET", f"jobs/{job['id']}/")["state"] for job in analyses]
    assert states[-1] == "queued" and "failed" not in states, "An analysis must run all the time."
    print(f"{states.count('done')} analyses finished meanwhile.")
    print(f"The web server holds {memory_of(web)}.\n")
    print(f"{'Request':<24}{'Count':>8}{'Failed':>8}{'Median ms':>12}{'95% ms':>10}")
    for name, times_s in sorted(record.items()):
        show(name, times_s)
    show("ALL EDITS", record["label edit"] + record["track edit"] + record["approval"])


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--team", action="store_true", help="on PostgreSQL and Redis")
    parser.add_argument("--seconds", type=float, default=45)
    arguments = parser.parse_args()
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory()))
        env = stack.enter_context(TeamServers()).new_env("load") if arguments.team else {}
        site = stack.enter_context(LiveSite(folder, env | {"PYTHONPATH": str(ROOT)}))
        measure(site, prepare(site, folder / "clip"), arguments.seconds)


if __name__ == "__main__":
    main()
