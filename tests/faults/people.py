"""People who keep working while processes are killed, and remember what the server confirmed."""

import json
import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress

import httpx
from websockets.exceptions import WebSocketException

from tests.faults.lab import patiently
from tests.live import wait_for


class Annotator:
    """Like the editor, it sends a batch again until it is answered."""

    def __init__(self, lab, seed, frame):
        self.lab, self.random, self.frame, self.client = lab, random.Random(seed), frame, lab.site.sign_in()
        self.shapes, self.confirmed = {}, []

    def act(self):
        batch = f"batch{len(self.confirmed)}"
        uid, x_px = f"shape{self.random.randrange(30)}", self.random.randrange(280)
        base, points = self.shapes.get(uid, (None,))[0], [[x_px, 5], [x_px + 30, 9], [x_px, 40]]
        # A line, because outlines would join the labels that the trainings learn from.
        shape = {"label": "grain", "shape_type": "linestrip", "points": points}
        edits = [{"id": uid, "base": base, "shape": shape}]
        answer = patiently(lambda: self.lab.label(self.frame, edits, batch, self.client))
        assert answer.status_code == 200 and not answer.json()["clashes"], answer.text
        self.shapes[uid] = batch, points
        self.confirmed.append(batch)

    def check(self):
        stored = self.lab.get(f"videos/{self.lab.video}/frames/{self.frame}/labels/")
        assert {shape["id"]: (shape["version"], shape["points"]) for shape in stored["shapes"]} == self.shapes
        assert stored["revision"] == len(self.confirmed), "A batch was lost, or applied twice."


class Reviewer:
    """Swaps tracks and rejects them. An edit that was not answered may or may not have been made."""

    def __init__(self, lab, seed):
        self.lab, self.random, self.client = lab, random.Random(seed), lab.site.sign_in()
        self.path = f"runs/{lab.run}/review/"
        self.confirmed, self.unanswered = {}, 0
        self.revision = lab.get(self.path)["revision"]
        self.began_at = self.revision
        self.tracks = [row["id"] for row in lab.get(self.path)["tracks"] if row["samples"] > 200]

    def act(self):
        tracks, reason = self.random.sample(self.tracks, 2), f"Reason {self.random.random()}"
        action, body = self.random.choice(
            [
                (
                    "edits/",
                    {"edit": {"kind": "swap", "tracks": tracks, "first": self.random.randrange(50, 150)}},
                ),
                (
                    "verdicts/",
                    {"tracks": tracks, "state": "rejected", "reason": reason, "calibration_revision": 0},
                ),
            ]
        )
        try:
            change = self.client.call("POST", self.path + action, revision=self.revision, **body)
        except httpx.TransportError:
            self.unanswered += 1
            self.revision = self.lab.get(self.path)["revision"]
        else:
            self.confirmed[change["revision"]], self.revision = change["summary"], change["revision"]
            assert change["revision"] >= self.began_at + len(self.confirmed), (
                "A revision was given out twice."
            )

    def check(self):
        entries = self.lab.get(f"{self.path}log/?limit=100000")["entries"]
        log = {entry["revision"]: entry["summary"] for entry in entries if entry["revision"] > self.began_at}
        assert self.confirmed.items() <= log.items()
        assert len(log) <= len(self.confirmed) + self.unanswered


class Onlooker:
    """Follows the project's socket, and opens it again where it broke."""

    def __init__(self, lab, annotator):
        self.lab, self.annotator, self.client = lab, annotator, lab.site.sign_in()
        self.numbers, self.batches, self.socket = [lab.get(lab.path)["last_event"]], [], None
        self.opened = ExitStack()

    def act(self):
        try:
            path = f"/ws/{self.lab.path}?after={self.numbers[-1]}"
            self.socket = self.socket or self.opened.enter_context(self.client.socket(path))
            with suppress(TimeoutError):
                while event := json.loads(self.socket.recv(0.05)):
                    self.numbers.append(event["number"])
                    if event["kind"] == "shapes.changed":
                        self.batches.append(event["data"]["batch"])
        except OSError, WebSocketException:
            self.socket = None

    def check(self):
        newest = self.lab.get(self.lab.path)["last_event"]
        wait_for(lambda: self.act() or self.numbers[-1] >= newest, "the socket to catch up")
        assert self.numbers == sorted(set(self.numbers))
        assert self.batches == self.annotator.confirmed
        self.opened.close()


@contextmanager
def at_work(people):
    """Yields a dictionary whose `pause_s` says how long each waits between two actions."""
    pace, stop = {"pause_s": 1.0}, threading.Event()

    def work(person):
        while not stop.wait(pace["pause_s"]):
            person.act()

    with ThreadPoolExecutor(len(people)) as pool:
        working = [pool.submit(work, person) for person in people]
        try:
            yield pace
        finally:
            stop.set()
    for each in working:
        each.result()
