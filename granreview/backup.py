"""Backups, and the upgrade that makes one first.

A backup is a folder with a SQLite file, whichever database it came from, and the projects' files.
"""

import os
import shutil
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, nullcontext, suppress
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import DatabaseError, connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.migrations.loader import MigrationLoader
from django.db.models import Field, Model
from django.utils import timezone

from granreview.errors import InputError
from granreview.models import Project

DATABASE_FILE = "granreview.sqlite3"
ROWS_AT_ONCE = 2000


def _loader_of(database: BaseDatabaseWrapper) -> MigrationLoader:
    loader = MigrationLoader(database)
    if loader.applied_migrations.keys() - loader.graph.nodes.keys():
        raise InputError("This database was used by a newer GranReview; upgrade to open it.")
    return loader


def pending_migrations() -> bool:
    loader = _loader_of(connections["default"])
    return bool(loader.graph.nodes.keys() - loader.applied_migrations.keys())


def migrate() -> None:
    if not pending_migrations():
        return
    if connection.introspection.table_names():
        folder = settings.DATA_DIR / "before-upgrade" / f"{timezone.now():%Y-%m-%d-%H%M%S}"
        with _whole_or_absent(folder) as partial:
            _save_database(partial / DATABASE_FILE)
        print(f"Upgrading the database; a copy of it as it was is in {folder}")
    call_command("migrate", verbosity=0, skip_checks=True)


def back_up(out: Path, project_id: int | None = None) -> None:
    """Files are copied before the database and again after it.

    A file is in place before its row commits and goes after its row has gone. So every row finds its
    files, whether they were added or deleted while the backup ran.
    """
    if not connection.introspection.table_names():
        raise InputError(f"No server has kept data in {settings.DATA_DIR}; name its folder with --data.")
    if out.exists():
        raise InputError(f"{out} exists already; name a new folder.")
    if out.resolve().is_relative_to(settings.DATA_DIR):
        raise InputError("A backup must lie outside the data folder.")
    if project_id is not None and not Project.objects.filter(pk=project_id).exists():
        raise InputError(f"There is no project {project_id}; its number is in the address of its pages.")
    files = Path("projects", "" if project_id is None else str(project_id))
    with _whole_or_absent(out) as partial:
        copy_files(settings.DATA_DIR / files, partial / files)
        _save_database(partial / DATABASE_FILE, project_id)
        copy_files(settings.DATA_DIR / files, partial / files)


def restore(backup: Path) -> None:
    """The database comes last and whole, so a restore that failed can simply be repeated."""
    _database_in(backup)
    if connection.introspection.table_names():
        raise InputError(
            "This server already has data; add one project to it with --project N, "
            "or restore into a new --data folder or database."
        )
    with opened(backup) as saved:
        copy_files(backup / "projects", settings.DATA_DIR / "projects")
        _copy_database(saved, connections["default"])


def _database_in(backup: Path) -> Path:
    if not (backup / DATABASE_FILE).is_file():
        raise InputError(f"{backup} is not a GranReview backup: it has no {DATABASE_FILE}.")
    return backup / DATABASE_FILE


@contextmanager
def opened(backup: Path, copy_in: Path | None = None) -> Iterator[BaseDatabaseWrapper]:
    """The backup's database, if it is sound; or a copy in the folder `copy_in`, which may be changed."""
    database = _database_in(backup)
    with _sqlite_file(shutil.copyfile(database, copy_in / DATABASE_FILE) if copy_in else database) as saved:
        try:
            sound = saved.cursor().execute("PRAGMA quick_check").fetchone() == ("ok",)
        except DatabaseError:
            sound = False
        if not (sound and _loader_of(saved).applied_migrations):
            raise InputError(f"{database} is damaged; use another backup.")
        yield saved


@contextmanager
def _whole_or_absent(folder: Path) -> Iterator[Path]:
    folder.parent.mkdir(parents=True, exist_ok=True)
    partial = Path(mkdtemp(".partial", f"{folder.name}.", folder.parent))
    try:
        yield partial
        partial.rename(folder)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def _save_database(path: Path, project_id: int | None = None) -> None:
    with _sqlite_file(path) as saved:
        _copy_database(connections["default"], saved)
    with closing(sqlite3.connect(path, isolation_level=None)) as file:
        file.execute("PRAGMA journal_mode=DELETE")  # One file, readable from a read-only disk.
        if project_id is not None:
            _keep_only(file, project_id)


def _keep_only(file: sqlite3.Connection, project_id: int) -> None:
    """In SQL, because deleting through the ORM would remove the other projects' real files."""
    file.execute("BEGIN")
    file.execute(f"DELETE FROM {Project._meta.db_table} WHERE id != ?", [project_id])
    while dangling := file.execute("PRAGMA foreign_key_check").fetchall():
        for table, row, *_ in dangling:
            file.execute(f'DELETE FROM "{table}" WHERE rowid = ?', [row])
    file.execute("COMMIT")
    file.execute("VACUUM")  # Or the deleted rows could still be read from the file.


def copy_files(source: Path, target: Path) -> None:
    """Those that the target lacks, or has in another version."""
    with suppress(FileNotFoundError):  # Deleted meanwhile on a live server.
        if source.is_dir():
            target.mkdir(parents=True, exist_ok=True)
            for child in source.iterdir():
                copy_files(child, target / child.name)
        else:
            now = source.stat()
            copy = target.stat() if target.exists() else None
            if not copy or (copy.st_size, copy.st_mtime_ns) != (now.st_size, now.st_mtime_ns):
                shutil.copyfile(source, target)
                # As it was before the copy, so that a change meanwhile shows.
                os.utime(target, ns=(now.st_atime_ns, now.st_mtime_ns))


@contextmanager
def _sqlite_file(path: Path) -> Iterator[BaseDatabaseWrapper]:
    described = {"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": path}}
    connections.settings["backup"] = connections.configure_settings(described)["default"]
    try:
        yield connections["backup"]
    finally:
        connections["backup"].close()
        del connections["backup"], connections.settings["backup"]


def _copy_database(source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """One moment of `source`, at whatever version it is, into the empty `target`."""
    source.ensure_connection()
    target.ensure_connection()
    if source.vendor == target.vendor == "sqlite":
        source.connection.backup(target.connection)
        return
    loader, executor = _loader_of(source), MigrationExecutor(target)
    plan = [(executor.loader.graph.nodes[name], False) for name in loader.applied_migrations]
    # SQLite changes no schema within a transaction, but its file is discarded after a failure.
    with transaction.atomic(target.alias) if target.vendor == "postgresql" else nullcontext():
        tables = list(executor.migrate([], plan).apps.get_models(include_auto_created=True))
        with transaction.atomic(source.alias), transaction.atomic(target.alias), target.cursor() as cursor:
            if source.vendor == "postgresql":
                source.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            if target.vendor == "postgresql":
                cursor.execute("SET CONSTRAINTS ALL DEFERRED")  # The migrations made some immediate.
            for table in tables:  # In any order: foreign keys are checked at the commit.
                fields = table._meta.concrete_fields
                rows = table._base_manager.using(source.alias).values_list(*(each.attname for each in fields))
                insert_rows(table, fields, rows.iterator(), target)
            for statement in target.ops.sequence_reset_sql(no_style(), tables):
                cursor.execute(statement)


def insert_rows(
    table: type[Model],
    fields: Sequence[Field[Any, Any]],
    rows: Iterator[Iterable[Any]],
    target: BaseDatabaseWrapper,
) -> None:
    """In SQL, because saving through the ORM would stamp every creation time with now."""
    quote = target.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = (
        f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    with target.cursor() as cursor:
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            prepared = [
                [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(insert, prepared)
