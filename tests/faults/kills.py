"""`kill -9` at random moments, and what must still be true afterwards."""

import random
import time
from collections import Counter
from contextlib import suppress
from itertools import groupby, pairwise

import psutil
from safetensors.numpy import load

from tests.faults.lab import FRAMES, TRAINING_STEPS
from tests.faults.people import Annotator, Onlooker, Reviewer, at_work
from tests.live import PATIENCE_S, has_ended, wait_for

# For each kind of job, the stage that does its work.
WORK = {"ingest": "Reading clip.mp4", "training": "Training", "analysis": "Tracking"}
KILLS_A_JOB = 3


def random_plan(count, seed, team):
    """(during, victim, moment) for each kill. A moment is a share of the work, or below 0 the start."""
    chance = random.Random(seed)
    pairs = [(during, victim) for during in WORK for victim in ("job", "job", "worker", "web server")]
    pairs += [("editing", "web server")] * 3 + [("editing", "worker"), ("analysis", "everything")]
    chosen = (pairs * count)[:count]
    chosen += [(during, "redis") for during in (*WORK, "editing")] * team
    chance.shuffle(chosen)
    chosen.sort(key=lambda pair: pair[0])
    return [(during, victim, min(chance.uniform(-0.2, 1.1), 1)) for during, victim in chosen]


class Trial:
    def __init__(self, lab, seed, say=lambda line: None):
        self.lab, self.site, self.random, self.say = lab, lab.site, random.Random(seed), say
        annotator = Annotator(lab, seed, frame=1)
        self.people = [annotator, Reviewer(lab, seed), Onlooker(lab, annotator)]
        self.jobs, self.kills, self.resumed = [], Counter(), 0

    def run(self, plan):
        lab = self.lab
        before = {name: len(lab.get(f"{lab.path}{name}/")) for name in ("videos", "models", "runs")}
        with at_work(self.people) as pace:
            for during, group in groupby(plan, lambda kill: kill[0]):
                kills = [kill[1:] for kill in group]
                pace["pause_s"] = 0.01 if during == "editing" else 1.0
                while kills:
                    kills = (
                        self.disturb_editing(kills)
                        if during == "editing"
                        else self.disturb_job(during, kills)
                    )
            for _ in range(10):  # Chance may have spared every analysis until its last frame.
                if not self.resumed:
                    self.disturb_job("analysis", [("job", 0.25)])
            assert self.resumed
        lab.settle()

        for person in self.people:
            person.check()
        for name, kind in (("videos", "ingest"), ("models", "training"), ("runs", "analysis")):
            made = sum(during == kind for during, _ in self.jobs)
            assert len(lab.get(f"{lab.path}{name}/")) == before[name] + made, (
                f"{name} were lost or made twice."
            )
        jobs = lab.get(f"{lab.path}jobs/")
        assert {job["state"] for job in jobs} == {"done"}
        scanned = [job["params"]["run"] for job in jobs if job["kind"] == "scan"]
        assert len(scanned) == len(set(scanned))
        wait_for(lambda: not any((self.site.data / "scratch").iterdir()), "the scratch folders to go")
        if not any(victim == "redis" for _, victim in self.kills):  # Celery logs each lost connection so.
            assert "Traceback" not in self.site.log.read_text(), self.site.log.read_text()

    def disturb_editing(self, kills):
        victim, moment = kills[0]
        done = [len(person.confirmed) for person in self.people[:2]]
        wait_for(
            lambda: all(
                len(person.confirmed) > count + 2 for person, count in zip(self.people, done, strict=False)
            ),
            "edits to be confirmed",
        )
        time.sleep(abs(moment) / 10)
        return kills[self.kill("editing", victim) :]

    def disturb_job(self, during, kills):
        """Returns the kills that are left: a job may end before its kill."""
        self.lab.get("session/")
        job = getattr(self.lab, f"start_{during}")()
        self.jobs.append((during, job))
        these, left = sorted(kills[:KILLS_A_JOB], key=lambda kill: kill[1]), kills[KILLS_A_JOB:]
        for victim, moment in these:
            process = self.process_at(job, WORK[during], moment)
            if not (process and self.kill(during, victim, process)):
                left.append((victim, min(moment, 1) - 0.1))
        self.check_job(during, self.lab.finished(job))
        return left

    def process_at(self, job, stage, moment):
        """The job's process once it has done that share of its work, or None if the job has ended."""
        deadline_s = time.monotonic() + PATIENCE_S
        while time.monotonic() < deadline_s:
            report = next(reversed(self.lab.reports_of(job)), {})
            with suppress(psutil.NoSuchProcess):
                if moment < 0 and (starting := self.site.processes(f"run_attempt {job['id']} ")):
                    time.sleep(-5 * moment)
                    return starting[0]
                if report.get("stage") == stage and report["done"] >= moment * report["total"]:
                    process = psutil.Process(report["pid"])
                    if process in self.site.processes("run_attempt"):
                        time.sleep(self.random.uniform(0, 0.2 if moment < 1 else 0.03))
                        return process
            if (
                report.get("state") in ("done", "failed")
                and self.lab.get(f"jobs/{job['id']}/")["finished_at"]
            ):
                return None
            time.sleep(0.05)
        raise AssertionError(f"Job {job['id']} hangs; its last report was {report}.")

    def kill(self, during, victim, job_process=None):
        """Whether the victim was still there."""
        if job_process and has_ended(job_process):
            return False
        try:
            if victim == "redis":
                self.restart_redis()
            elif victim == "everything":
                self.kill_everything()
            else:
                process = self.find(victim, job_process)
                process.kill()
                # A job's process must end with its worker.
                for each in [process, *[job_process] * bool(job_process and victim == "worker")]:
                    wait_for(lambda each=each: has_ended(each), "a killed process to end")
        except psutil.NoSuchProcess:
            return False
        self.kills[during, victim] += 1
        self.say(f"{self.kills.total():3}. Killed {victim} during {during}")
        return True

    def find(self, victim, job_process):
        if victim == "job":
            return job_process
        if victim == "worker" and job_process:
            worker = job_process.parent()
            if worker not in self.site.processes("worker.work"):  # Never anything but our own.
                raise psutil.NoSuchProcess(job_process.pid)
            return worker
        command = {"worker": "worker.work", "web server": "web.serve"}[victim]
        return self.random.choice(wait_for(lambda: self.site.processes(command), f"the {victim}"))

    def restart_redis(self):
        self.lab.team_servers.stop_redis()
        time.sleep(self.random.uniform(0.5, 2))
        self.lab.team_servers.start_redis()

    def kill_everything(self):
        """Only the commands are killed; whatever they started must end by itself."""
        children = self.site.processes()
        for command in (self.site.process, *self.site.workers):
            command.kill()
            command.wait()
        wait_for(lambda: all(map(has_ended, children)), "the orphans to end")
        self.site.start()

    def check_job(self, during, job):
        lab, result = self.lab, job["result"]
        attempts = [
            list(reports) for _, reports in groupby(lab.reports_of(job), lambda report: report["pid"])
        ]
        assert len(attempts) == len({reports[0]["pid"] for reports in attempts}), (
            "Two attempts wrote at once."
        )
        if during == "ingest":
            [video] = result["videos"]
            assert lab.get(f"videos/{video}/")["frame_count"] == FRAMES
            assert lab.download(f"videos/{video}/proxy.mp4") == lab.download(f"videos/{lab.video}/proxy.mp4")
        elif during == "training":
            assert lab.get(f"models/{result['model']}/")["steps"] == TRAINING_STEPS
            assert load(lab.download(f"models/{result['model']}/model.safetensors"))
        else:
            assert lab.download(f"runs/{result['run']}/measurements.csv") == lab.table, "The tracks differ."
            self.check_resumed(
                [[each for each in reports if each["stage"] == "Tracking"] for reports in attempts]
            )

    def check_resumed(self, attempts):
        """The first sealed frames come with a checkpoint, which lasts until the last frame is done."""
        attempts = [reports for reports in attempts if reports]
        for earlier, later in pairwise(attempts):
            if earlier[-1]["frames_ready"] and earlier[-1]["done"] < FRAMES:
                assert later[0]["frames_ready"], "The analysis began again from its first frame."
                self.resumed += 1
