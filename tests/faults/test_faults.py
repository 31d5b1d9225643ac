"""One lab on each deployment goes through kills, a full disk and a move to the other kind of database.

`python -m tests.faults` is the long version of the first test.
"""

import secrets
import sqlite3
from contextlib import closing

import pytest

from granreview.disk import keep_reserve
from granreview.errors import DISK_FULL
from tests.faults.disk import filled, small_disk
from tests.faults.kills import Trial
from tests.faults.lab import Lab, footage, site_in
from tests.faults.people import Annotator, at_work
from tests.inference.engine import clips
from tests.live import PROBE_ENV, LiveSite, wait_for

PLAN = [
    ("ingest", "job", 0.2),
    ("training", "worker", 0.1),
    ("analysis", "job", 0.3),
    ("editing", "web server", 0.5),
]


@pytest.fixture(scope="module", params=["embedded", "team"])
def lab(request, tmp_path_factory):
    servers = request.getfixturevalue("team_servers") if request.param == "team" else None
    with small_disk() as disk:
        env = servers.new_env("faults", kept_in=disk / "tables") if servers else {}
        with site_in(tmp_path_factory.mktemp("faults"), env, disk / "data") as site:
            yield Lab(site, clips.model(), servers)
        if servers:
            servers.drop("faults")


def test_kills_lose_no_edit_repeat_no_job_and_change_no_track(lab):
    plan = PLAN + [("editing", "redis", 0.5)] * bool(lab.team_servers)
    trial = Trial(lab, seed=1)
    trial.run(plan)
    assert trial.kills.total() >= len(plan)


def files_of(site):
    return {
        path.relative_to(site.data): path.read_bytes()
        for path in (site.data / "projects").rglob("*")
        if path.is_file() and path.suffix != ".lock"
    }


def answers_of(lab, client):
    lists = [f"{lab.path}{name}/" for name in ("videos", "models", "datasets", "runs", "reports", "members")]
    run = [f"runs/{lab.run}/{name}" for name in ("review/", "review/log/?limit=9999", "review/suspects/")]
    answers = {
        path: client.call("GET", path) for path in (*lists, *run, f"videos/{lab.video}/frames/0/labels/")
    }
    reports = [
        f"reports/{report['id']}/file/" for report in answers[f"{lab.path}reports/"] if report["sha256"]
    ]
    for path in (*reports, f"runs/{lab.run}/measurements.csv"):
        answers[path] = client.get(path).raise_for_status().content
    return answers


def test_a_full_disk_is_named_and_damages_nothing(lab):
    site, disk = lab.site, lab.site.data.parent
    if not disk.is_mount():
        pytest.skip("Filling a disk needs the right to mount a small one.")
    site.stop()
    site.env["GRANREVIEW_JOB_STALE_AFTER_S"] = "600"  # Heartbeats may find no room either.
    site.start()
    files, table = files_of(site), lab.download(f"runs/{lab.run}/measurements.csv")
    videos = lab.get(f"{lab.path}videos/")

    content = (footage() / "clip.mp4").read_bytes()
    upload = lab.begin_upload(content)
    with filled(disk, leaving_bytes=len(content) // 2):
        refusal = lab.client.put(f"uploads/{upload}/files/0/", content=content)
    assert (refusal.status_code, refusal.json()["detail"]) == (507, DISK_FULL)
    received = lab.get(f"uploads/{upload}/")["files"][0]["received"]
    lab.client.put(
        f"uploads/{upload}/files/0/?offset={received}", content=content[received:]
    ).raise_for_status()

    for start in (lab.start_ingest, lab.start_analysis, lab.start_report):
        keep_reserve(site.data)
        (lab.folder / "hold").touch()
        job = lab.client.job_when(start()["id"], lambda job: job["state"] == "running")
        with filled(disk, leaving_bytes=2**14):
            (lab.folder / "hold").unlink()
            assert lab.client.job_when(job["id"], lambda job: job["finished_at"])["error"] == DISK_FULL

    saved = 0
    with filled(disk):
        assert site.launch("backup", disk / "backup").wait() == 1
        assert "disk is full; free some space" in site.log.read_text()
        while (answer := lab.label(2, [large_edit(f"large{saved}")])).is_success:
            saved += 1  # The database still had room within its files.
        assert (answer.status_code, answer.json()["detail"]) == (507, DISK_FULL)
    assert not list(disk.glob("backup*"))
    assert len(lab.get(f"videos/{lab.video}/frames/2/labels/")["shapes"]) == saved

    assert files.items() <= files_of(site).items() and lab.get(f"{lab.path}videos/") == videos
    assert lab.download(f"runs/{lab.run}/measurements.csv") == table
    lab.label(2, [large_edit("last")]).raise_for_status()
    [video] = lab.finished(lab.client.call("POST", f"{lab.path}videos/", upload=upload))["result"]["videos"]
    assert (site.data / f"projects/{lab.id}/videos/{video}/source/clip.mp4").read_bytes() == content


def large_edit(uid):
    shape = {"label": "grain", "shape_type": "point", "points": [[1, 1]]}
    return {"id": uid, "base": None, "shape": shape | {"extra": {"description": secrets.token_hex(200_000)}}}


def test_a_live_backup_restores_on_the_other_database_and_an_upgrade_backs_up_first(
    lab, team_servers, tmp_path
):
    """The SQLite server exports only its first project."""
    site, from_sqlite = lab.site, not lab.team_servers
    lab.finished(lab.start_report())
    other = lab.client.call("POST", "projects/", name="Left behind")
    annotator = Annotator(lab, seed=1, frame=3)
    with at_work([annotator]) as pace:
        pace["pause_s"] = 0.05
        confirmed_before = wait_for(lambda: len(annotator.confirmed), "an edit")
        only = ["--project", str(lab.id)] * from_sqlite
        assert site.launch("backup", tmp_path / "backup", *only).wait() == 0, site.log.read_text()

    copy = LiveSite(tmp_path, PROBE_ENV | (team_servers.new_env("restored") if from_sqlite else {}))
    assert copy.launch("restore", tmp_path / "backup").wait() == 0, copy.log.read_text()
    assert files_of(copy) == files_of(site)
    assert (
        copy.launch("migrate", "comparisons", "zero", "--skip-checks").wait() == 0
    )  # Now it is an older one.
    with copy:
        client = copy.sign_in()
        assert answers_of(lab, client) == answers_of(lab, lab.client)
        assert client.call("GET", "users/") == lab.get("users/")
        assert (other in client.call("GET", "projects/")) != from_sqlite
        labels = f"videos/{lab.video}/frames/3/labels/"
        restored = client.call("GET", labels)
        assert restored["revision"] >= confirmed_before
        then = lab.get(f"{labels}?revision={restored['revision']}")
        assert by_id(restored["shapes"]) == by_id(then["shapes"])
        assert client.call("GET", f"{lab.path}comparisons/") == []
        assert client.call("POST", "projects/", name="Next")["id"] > lab.id

        assert copy.launch("restore", tmp_path / "backup", "--project", str(lab.id)).wait() == 0
        added = client.call("GET", "projects/")[0]["id"]
        assert f"as project {added}." in copy.log.read_text()
        assert downloads_of(client, added) == downloads_of(lab.client, lab.id)
    if from_sqlite:
        assert b"Left behind" not in (tmp_path / "backup" / "granreview.sqlite3").read_bytes()

    [before_upgrade] = (copy.data / "before-upgrade").glob("*/granreview.sqlite3")
    with closing(sqlite3.connect(before_upgrade)) as saved:
        assert ("砂利 é",) in saved.execute("SELECT name FROM granreview_project").fetchall()
        assert not saved.execute("SELECT 1 FROM django_migrations WHERE app = 'comparisons'").fetchall()


def downloads_of(client, project_id):
    """What a project gives that holds none of the server's ids."""
    paths = {
        "runs": ["measurements.csv", "review/", "review/suspects/"],
        "reports": ["file/"],
        "models": ["model.safetensors"],
        "videos": ["proxy.mp4"],
    }
    return [
        client.get(f"{kind}/{row['id']}/{path}").raise_for_status().content
        for kind in paths
        for row in client.call("GET", f"projects/{project_id}/{kind}/")
        for path in paths[kind]
        if row.get("finished", True) and row.get("ready", True) and row.get("sha256", True)
    ]


def by_id(shapes):
    return {shape["id"]: shape for shape in shapes}
