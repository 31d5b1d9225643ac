"""A project is added to the server that it came from, where every one of its ids is taken already.

tests/faults imports into a running server on the other kind of database.
"""

import pytest
from django.db.backends.base.base import BaseDatabaseWrapper

from annotation.models import LabelledFrame, Upload, Video
from granreview import backup
from granreview.errors import InputError
from granreview.events import record_event
from granreview.models import Job, Project, User
from granreview.project_import import import_project
from inference.runs.models import Run
from tests.annotation.fixtures import edit, shapes_on, square
from tests.granreview.route_rows import make_rows


def _connect(database):
    if database.connection is None:
        database.connect()


@pytest.fixture
def saved(transactional_db, api, project, supervisor, annotator, outsider, tmp_path, monkeypatch):
    """A backup in which the annotator, who has been renamed since, drew a shape and then moved it."""
    # Django's tests refuse a connection that is not in the settings, as a backup's is not.
    monkeypatch.setattr(BaseDatabaseWrapper, "ensure_connection", _connect)
    make_rows(project, supervisor, tmp_path)
    video, run = project.videos.get(), project.runs.get()
    own_words = {"extra": {"author": annotator.pk, "video": video.pk}}
    edit(api(annotator), video, "b1", ("a", None, square(0) | own_words))
    edit(api(annotator), video, "b2", ("a", "b1", square(9) | own_words))
    table = run.simulations.get()
    table.folder.mkdir(parents=True)
    table.path.write_text("t,id,x,y")
    (run.folder / "measured").mkdir()
    project.reports.update(sources=[{"run": run.pk, "video": video.pk, "chains": run.pk}])
    record_event("run.purged", project, supervisor, run=run.pk + 1)
    User.objects.filter(pk=annotator.pk).update(is_administrator=True, password="hash")
    backup.back_up(tmp_path / "backup")
    User.objects.filter(pk=annotator.pk).update(username="renamed")
    User.objects.filter(pk=outsider.pk).update(username="unconcerned")
    return tmp_path / "backup"


def test_rows_files_and_the_ids_within_json_lead_to_the_copy(saved, api, project, supervisor, annotator):
    imported = import_project(saved, project.pk)
    copy, client = imported.project, api(supervisor)
    assert (imported.known_people, imported.new_people) == (["supervisor"], ["annotator"])
    newcomer = User.objects.get(username="annotator")
    assert (newcomer.password, newcomer.is_administrator) == ("hash", False)
    assert {member.user for member in copy.memberships.all()} == {supervisor, newcomer}
    assert copy.created_at == project.created_at and Project.objects.filter(name=project.name).count() == 2

    old_video, video, old_run, run = (
        project.videos.get(),
        copy.videos.get(),
        project.runs.get(),
        copy.runs.get(),
    )
    assert run.video == video != old_video and Video.with_binned.filter(project=copy).count() == 2
    assert video.source_path.read_bytes() == old_video.source_path.read_bytes()
    assert copy.trained_models.get().path.exists() and copy.reports.get().path.exists()
    assert run.simulations.get().path.read_text() == "t,id,x,y" and not (run.folder / "measured").exists()
    tables = [client.get(f"/api/runs/{each.pk}/measurements.csv").getvalue() for each in (run, old_run)]
    assert tables[0] == tables[1]
    assert copy.datasets.get().frames.get().labelled_frame.video == video
    assert video.axis_sessions.get().line_prefix == old_video.axis_sessions.get().line_prefix
    assert copy.reports.get().sources == [{"run": run.pk, "video": video.pk, "chains": old_run.pk}]

    assert shapes_on(client, video)["a"] == shapes_on(client, old_video)["a"] | {"author": newcomer.pk}
    [earlier] = client.get(f"/api/videos/{video.pk}/frames/0/labels/?revision=1").json()["shapes"]
    assert (earlier["author"], earlier["extra"]["author"]) == (newcomer.pk, annotator.pk)
    event = copy.events.filter(kind="shapes.changed").last()
    assert (event.actor, event.data["video"]) == (newcomer, video.pk)
    assert event.data["shapes"][0]["extra"]["video"] == old_video.pk
    assert copy.events.get(kind="run.purged").data == {"run": 0}
    assert copy.events.filter(kind="job.updated").first().data["job"]["id"] == copy.jobs.last().pk

    assert {job.state for job in copy.jobs.all()} == {"cancelled"} and project.jobs.last().is_active
    assert Upload.objects.get().folder.exists() and not list((copy.folder / "uploads").iterdir())


def test_an_import_that_fails_leaves_nothing(saved, project, data_dir, monkeypatch):
    def state():
        tables = (Project, User, Job, Run, LabelledFrame)
        return [table._base_manager.count() for table in tables], sorted(data_dir.rglob("*"))

    def fill_the_disk(*_):
        raise OSError(28, "No space left on device")

    before = state()
    with pytest.raises(InputError, match=f"no project 0; it has {project.pk} .Shaken bed."):
        import_project(saved, 0)
    monkeypatch.setattr(backup, "insert_rows", fill_the_disk)
    with pytest.raises(OSError):
        import_project(saved, project.pk)
    assert state() == before
