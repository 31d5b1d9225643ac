"""What backups refuse, and files that change while one runs. tests/faults restores a whole lab."""

import pytest

from granreview import backup
from granreview.errors import InputError
from tests.live import LiveSite


def test_files_added_or_deleted_during_a_backup_are_in_it(project, tmp_path, monkeypatch):
    project.folder.mkdir(parents=True)
    (project.folder / "old").write_text("Its row was still there")

    def save_while_people_work(path, project_id):
        (project.folder / "new").write_text("Its row had just arrived")
        (project.folder / "old").unlink()

    monkeypatch.setattr(backup, "_save_database", save_while_people_work)
    backup.back_up(tmp_path / "out")
    assert {path.name for path in (tmp_path / "out" / "projects" / str(project.pk)).iterdir()} == {
        "old",
        "new",
    }


def test_nothing_is_overwritten(project, data_dir, tmp_path):
    (tmp_path / backup.DATABASE_FILE).touch()
    for attempt, cause in (
        (lambda: backup.back_up(tmp_path), "exists already"),
        (lambda: backup.back_up(data_dir / "copy"), "outside the data folder"),
        (lambda: backup.back_up(tmp_path / "out", project.pk + 1), "no project"),
        (lambda: backup.restore(data_dir), "not a GranReview backup"),
        (lambda: backup.restore(tmp_path), "already has data"),
    ):
        with pytest.raises(InputError, match=cause):
            attempt()


def test_a_damaged_backup_is_refused_before_anything_is_written(tmp_path):
    (tmp_path / backup.DATABASE_FILE).write_bytes(b"SQLite format 3\0" + bytes(range(256)) * 40)
    site = LiveSite(tmp_path)
    assert site.launch("restore", tmp_path).wait() == 1
    assert site.log.read_text().endswith("is damaged; use another backup.\n")
    assert not (site.data / "projects").exists()
