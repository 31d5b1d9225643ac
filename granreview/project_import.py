"""Adding one project of a backup to a server that has its own. Its rows and folders get new ids."""

import shutil
from collections import defaultdict
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections, transaction
from django.db.models import ForeignKey, Model, QuerySet

from granreview import backup
from granreview.accounts import needs_setup
from granreview.errors import InputError
from granreview.events import record_event
from granreview.jobs import cancel_job
from granreview.models import Job, Project, SiteEvent, User
from granreview.models.numbering import Numbering, way_to_project

GONE = 0  # The id of what was deleted for good, or is left behind. No row has it.


@dataclass
class Imported:
    project: Project
    known_people: list[str] = field(default_factory=list)  # Taken to be this server's of the same username.
    new_people: list[str] = field(default_factory=list)


def import_project(folder: Path, project_id: int) -> Imported:
    """The rows arrive in one transaction, with the files in place before it commits."""
    if not connection.introspection.table_names() or needs_setup():
        raise InputError("This server has no accounts yet; restore the backup without --project.")
    if backup.pending_migrations():
        raise InputError("Start this server once, so that it upgrades its database, and then try again.")
    with (
        TemporaryDirectory(".partial", "import.", settings.DATA_DIR) as work,
        backup.opened(folder, copy_in=Path(work)) as saved,
    ):
        call_command("migrate", database=saved.alias, verbosity=0, skip_checks=True)
        projects = dict(Project.objects.using(saved.alias).order_by("id").values_list("pk", "name"))
        if project_id not in projects:
            held = ", ".join(f"{number} ({name})" for number, name in projects.items()) or "none"
            raise InputError(f"The backup has no project {project_id}; it has {held}.")
        files = Path(work, "files")
        files.mkdir()
        backup.copy_files(folder / "projects" / str(project_id), files)
        with transaction.atomic():
            return _Import(saved.alias, project_id).run(files)


def _numbering(table: type[Model]) -> Numbering:
    return getattr(table, "numbering", Numbering())


def _foreign_keys(table: type[Model]) -> list[ForeignKey[Any, Any]]:
    return [key for key in table._meta.concrete_fields if isinstance(key, ForeignKey)]


class _Import:
    def __init__(self, source: str, project_id: int) -> None:
        self.source, self.project_id = source, project_id
        self.ids: dict[type[Model], dict[int, int]] = defaultdict(dict)
        self.by_key = {key: table for table in apps.get_models() for key in _numbering(table).keys}
        self.known_people: list[str] = []
        self.new_people: list[str] = []

    def run(self, files: Path) -> Imported:
        owned = [table for table in apps.get_models() if table is Project or way_to_project(table)]
        needs = {table: {key.target_field.model for key in _foreign_keys(table)} - {table} for table in owned}
        tables: list[type[Model]] = []
        for table in TopologicalSorter(needs).static_order():
            if table in owned and not _numbering(table).left_behind and needs[table] <= {*tables, User}:
                tables.append(table)
        named = set(self.by_key.values()).union(*needs.values())
        for table in tables:
            if table in named:
                self._save_one_by_one(table)
        for table in tables:  # Now that every id is known. Shapes and events are among these, in millions.
            if table in named:
                self._renumber_fields(table)
            else:
                self._save_in_bulk(table)

        project = Project.objects.get(pk=self.ids[Project][self.project_id])
        self._place(files, project)
        for job in project.jobs.filter(state__in=Job.ACTIVE):
            cancel_job(job, None)
        record_event("project.imported", project, None, former_id=self.project_id)
        SiteEvent.objects.create(summary=f"Imported the project {project.name} from a backup")
        return Imported(project, self.known_people, self.new_people)

    def _rows(self, table: type[Model]) -> QuerySet[Any]:
        rows = table._base_manager.using(self.source)
        return rows.filter(**{way_to_project(table) or "pk": self.project_id}).order_by("pk")

    def _save_one_by_one(self, table: type[Model]) -> None:
        for old in self._rows(table).values().iterator():
            old_id = old.pop("id")
            row = table(**self._with_new_keys(table, old))
            row.save_base(raw=True)  # Raw, or every creation time would become now.
            self.ids[table][old_id] = row.pk

    def _renumber_fields(self, table: type[Model]) -> None:
        if names := list(_numbering(table).fields):
            for old in self._rows(table).values("id", *names).iterator():
                row = table._base_manager.filter(pk=self.ids[table][old.pop("id")])
                row.update(**self._with_new_fields(table, old))

    def _save_in_bulk(self, table: type[Model]) -> None:
        columns = [each for each in table._meta.concrete_fields if each is not table._meta.auto_field]
        found = self._rows(table).values(*(each.attname for each in columns)).iterator()
        rows = (self._with_new_fields(table, self._with_new_keys(table, old)).values() for old in found)
        backup.insert_rows(table, columns, rows, connections["default"])

    def _with_new_keys(self, table: type[Model], row: dict[str, Any]) -> dict[str, Any]:
        for key in _foreign_keys(table):
            if row[key.attname] is not None:
                row[key.attname] = self._id_in(key.target_field.model, row[key.attname]) or None
        return row

    def _with_new_fields(self, table: type[Model], row: dict[str, Any]) -> dict[str, Any]:
        for name, renumber in _numbering(table).fields.items():
            row[name] = renumber(row[name], self._id_under)
        return row

    def _id_under(self, key: str, old_id: int) -> int:
        return self._id_in(self.by_key[key], old_id) if key in self.by_key else old_id

    def _id_in(self, table: type[Model], old_id: int) -> int:
        if table is User and old_id not in self.ids[User]:
            self.ids[User][old_id] = self._person(old_id)
        return self.ids[table].get(old_id, GONE)

    def _person(self, old_id: int) -> int:
        """Only those whom the project mentions come along, and nobody becomes an administrator."""
        person = User.objects.using(self.source).filter(pk=old_id).first()
        if person is None:
            return GONE
        if known := User.objects.filter(username__iexact=person.username).first():
            self.known_people.append(known.username)
            return known.pk
        self.new_people.append(person.username)
        kept = {name: getattr(person, name) for name in ("username", "name", "password", "is_active")}
        return User.objects.create(**kept).pk

    def _place(self, files: Path, project: Project) -> None:
        for table in apps.get_models():
            numbering = _numbering(table)
            for cache in list(files.glob(numbering.caches)) if numbering.caches else []:
                shutil.rmtree(cache)
            for folder in list(files.glob(numbering.files)) if numbering.files else []:
                self._rename_entries(folder, self.ids[table])
        shutil.rmtree(project.folder, ignore_errors=True)  # Left by an import that was rolled back.
        project.folder.parent.mkdir(exist_ok=True)
        files.rename(project.folder)

    @staticmethod
    def _rename_entries(folder: Path, new_ids: dict[int, int]) -> None:
        """Through a second folder, since a new id may be another entry's old one. Those without a row go."""
        former = folder.rename(folder.with_suffix(".former"))
        folder.mkdir()
        for entry in list(former.iterdir()):
            number, dot, ending = entry.name.partition(".")
            if number.isdecimal() and int(number) in new_ids:
                entry.rename(folder / f"{new_ids[int(number)]}{dot}{ending}")
        shutil.rmtree(former)
