"""The life of a job, one step at a time. test_live_server.py does the same with real processes."""

import errno
from datetime import timedelta

import pytest
from django.utils import timezone

from granreview.errors import DISK_FULL, InputError
from granreview.jobs import Queue, cancel_job, context, reconciler, registry, scratch, start_job
from granreview.jobs.actions import claim_job, waiting_in
from granreview.jobs.context import JobContext, Superseded, execute
from granreview.models import Job, Worker

FAILURES = {
    "input": InputError("The clip is empty."),
    "disk": OSError(errno.ENOSPC, "Full"),
    "bug": KeyError("x"),
}


def work(context):
    (context.scratch / "half-made").touch()
    if context.params.get("list_kept"):
        return {"kept": [path.name for path in scratch.kept_of(context.job).iterdir()]}
    if failure := FAILURES.get(context.params.get("fail")):
        raise failure
    return {"answer": 42}


@pytest.fixture
def aborted():
    return []


@pytest.fixture
def start(project, monkeypatch, aborted):
    kind = registry.JobKind(Queue.SHORT, f"{__name__}.work", lambda job: aborted.append(job.pk))
    monkeypatch.setitem(registry.KINDS, "work", kind)
    return lambda **params: start_job("work", project, None, title="Work", **params)


def fall_silent(job):
    Job.objects.filter(pk=job.pk).update(heartbeat_at=timezone.now() - timedelta(hours=1))
    reconciler.requeue_silent_jobs()
    job.refresh_from_db()


def test_anyone_may_learn_that_no_worker_takes_their_job(api, annotator):
    Worker.objects.create(name="server", queues=[Queue.INGEST, Queue.SHORT], seen_at=timezone.now())
    kinds = api(annotator).get("/api/status/unattended/").json()["kinds"]
    assert {"train", "analyse"} <= set(kinds) and "export" not in kinds


def test_a_job_is_claimed_once(start):
    job = start()
    assert claim_job(job.pk) and claim_job(job.pk) is None


@pytest.mark.parametrize(
    ("fail", "error"),
    [("input", "The clip is empty."), ("disk", DISK_FULL), ("bug", "The job failed with KeyError")],
)
def test_a_failure_is_explained_tidied_up_and_passed_to_followers(
    start, run_jobs, aborted, data_dir, fail, error
):
    first = start(fail=fail)
    follower = start(after=first)
    assert claim_job(follower.pk) is None
    run_jobs()
    assert all(job.state == "failed" and job.error.startswith(error) for job in Job.objects.all())
    assert sorted(aborted) == [first.pk, follower.pk]
    assert not list((data_dir / "scratch").iterdir())


def test_a_finished_job_keeps_its_result_and_ignores_cancel(start, run_jobs, aborted):
    start(after=start())
    for job in run_jobs():
        cancel_job(job, None)
    assert list(Job.objects.values_list("state", "result")) == [("done", {"answer": 42})] * 2
    assert aborted == []


def test_an_orphan_cannot_write_once_its_job_was_given_to_another(start):
    job = start()
    orphan = JobContext(claim_job(job.pk))
    fall_silent(job)
    heir = JobContext(claim_job(job.pk))
    with pytest.raises(Superseded):
        orphan.progress("Late")
    with pytest.raises(Superseded), orphan.finishing():
        pytest.fail("The orphan got into the transaction.")
    with heir.finishing() as result:
        result["by"] = "heir"
    assert Job.objects.get().result == {"by": "heir"}


def test_an_heir_gets_what_was_kept_and_the_orphan_can_neither_reach_nor_remove_it(start):
    job = start(list_kept=True)
    orphan = claim_job(job.pk)
    scratch.kept_of(orphan).mkdir(parents=True)
    for name in ("checkpoint", "next.partial"):
        (scratch.kept_of(orphan) / name).touch()
    fall_silent(job)
    scratch.sweep_scratch()

    second = claim_job(job.pk)
    scratch.inherit(second)
    with pytest.raises(FileNotFoundError):
        (scratch.kept_of(orphan) / "checkpoint").write_text("Late")
    execute(orphan)  # As if it had been frozen since its claim.
    scratch.kept_of(orphan).mkdir()
    fall_silent(job)
    execute(claim_job(job.pk))
    assert Job.objects.get().result == {"kept": ["checkpoint"]}


def test_an_interrupted_job_keeps_its_place_and_a_long_queue_sends_few_reminders(start, monkeypatch):
    first = start()
    start(after=first)
    others = [start() for _ in range(20)]
    claim_job(first.pk)
    fall_silent(first)
    assert list(waiting_in(Queue.SHORT)) == [first, *others]

    monkeypatch.setattr(reconciler, "send_to_worker", (sent := []).append)
    reconciler.remind_workers(after_s=3600)
    assert sent == [first]
    reconciler.remind_workers(after_s=0)
    assert sent[1:] == [first, *others][: reconciler.REMINDERS_AT_ONCE]


def test_a_job_that_keeps_dying_fails_but_a_live_one_is_left_alone(start, settings):
    job, healthy = start(), claim_job(start().pk)
    states = []
    for _ in range(settings.JOB_MAX_ATTEMPTS):
        claim_job(job.pk)
        fall_silent(job)
        states.append(job.state)
    assert states == ["queued", "queued", "failed"]
    assert Job.objects.get(pk=healthy.pk).token == healthy.token


def test_progress_gives_time_left_and_the_whole_loss_curve_in_one_event(start, project, monkeypatch):
    running = JobContext(claim_job(start().pk))
    for step in range(1, 1001):
        with monkeypatch.context() as clock:
            clock.setattr(context.time, "monotonic", lambda step=step: step / 32)
            running.progress("Training", step, 4000, loss=1 / step if step != 500 else float("nan"))

    queued, started, latest = (event.data["job"] for event in project.events.all())
    assert (queued["state"], started["state"]) == ("queued", "running")
    assert latest["seconds_left"] == pytest.approx(3000 / 32, abs=1)
    assert latest["losses"][0] == [1, 1] and latest["losses"][-1][0] > 980 and len(latest["losses"]) <= 300


def test_slow_reports_do_not_make_the_work_crawl(start, monkeypatch):
    running, clock = JobContext(claim_job(start().pk)), {"now_s": 0.0}

    def report_for_a_second(*_, **__):
        clock["now_s"] += 1
        return True

    with monkeypatch.context() as patch:
        patch.setattr(context.time, "monotonic", lambda: clock["now_s"])
        patch.setattr(context.actions, "report_progress", report_for_a_second)
        for frame in range(1000):
            clock["now_s"] += 0.1
            running.progress("Tracking", frame, 1000)
    assert clock["now_s"] < 130


def test_only_abandoned_scratch_folders_are_swept(start, data_dir):
    in_use, abandoned = JobContext(claim_job(start().pk)).scratch, data_dir / "scratch" / "abandoned"
    for folder in (in_use, abandoned):
        folder.mkdir(parents=True)
    scratch.sweep_scratch()
    assert in_use.exists() and not abandoned.exists()
