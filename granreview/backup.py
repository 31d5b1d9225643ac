"""Backups, and the upgrade that makes one first.

A backup is a folder with a SQLite file, whichever database it came from, and the projects' files.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from itertools import islice
from pathlib import Path

from django.conf import settings
from django.core.management import call_command
from django.core.management.color import no_style
from django.db import connection, connections, transaction
from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.migrations.executor import MigrationExecutor
from django.db.models import Model
from django.utils import timezone

from granreview.errors import InputError

DATABASE_FILE = "granreview.sqlite3"
ROWS_AT_ONCE = 2000


def pending_migrations() -> bool:
    executor = MigrationExecutor(connection)
    if executor.loader.applied_migrations.keys() - executor.loader.graph.nodes.keys():
        raise InputError("This database was used by a newer GranReview; upgrade to open it.")
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


def migrate() -> None:
    if not pending_migrations():
        return
    if connection.introspection.table_names():
        folder = settings.DATA_DIR / "before-upgrade" / f"{timezone.now():%Y-%m-%d-%H%M%S}"
        folder.mkdir(parents=True)
        _save_database(folder / DATABASE_FILE)
        print(f"Upgrading the database; a copy of it as it was is in {folder}")
    call_command("migrate", verbosity=0, skip_checks=True)


def back_up(out: Path) -> None:
    """The database goes first: a file is in place before its row commits, so every row finds its file."""
    if not connection.introspection.table_names():
        raise InputError(f"No server has kept data in {settings.DATA_DIR}; name its folder with --data.")
    if out.exists():
        raise InputError(f"{out} exists already; name a new folder.")
    if out.resolve().is_relative_to(settings.DATA_DIR):
        raise InputError("A backup must lie outside the data folder.")
    partial = out.with_name(f"{out.name}.partial")
    partial.mkdir(mode=0o700, parents=True)
    try:
        _save_database(partial / DATABASE_FILE)
        _copy_files(settings.DATA_DIR / "projects", partial / "projects")
        partial.rename(out)
    finally:
        shutil.rmtree(partial, ignore_errors=True)


def restore(backup: Path) -> None:
    if not (backup / DATABASE_FILE).is_file():
        raise InputError(f"{backup} is not a GranReview backup: it has no {DATABASE_FILE}.")
    if connection.introspection.table_names():
        raise InputError("This server already has data; restore into a new --data folder or database.")
    _copy_files(backup / "projects", settings.DATA_DIR / "projects")
    with _sqlite_file(backup / DATABASE_FILE) as saved:
        _copy_database(saved, connections["default"])


def _save_database(path: Path) -> None:
    with _sqlite_file(path) as saved:
        _copy_database(connections["default"], saved)
    with closing(sqlite3.connect(path)) as file:
        file.execute("PRAGMA journal_mode=DELETE")  # One file, readable from a read-only disk.


def _copy_files(source: Path, target: Path) -> None:
    with suppress(FileNotFoundError):  # Deleted meanwhile on a live server.
        if source.is_dir():
            target.mkdir(exist_ok=True)
            for child in source.iterdir():
                _copy_files(child, target / child.name)
        else:
            shutil.copy2(source, target)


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
    loader = MigrationExecutor(source).loader
    state = MigrationExecutor(target).migrate(list(loader.applied_migrations))
    tables = list(state.apps.get_models(include_auto_created=True))
    with transaction.atomic(source.alias), transaction.atomic(target.alias), target.cursor() as cursor:
        if source.vendor == "postgresql":
            source.cursor().execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
        for table in tables:  # In any order: foreign keys are checked at the commit.
            _copy_rows(table, source, target)
        for statement in target.ops.sequence_reset_sql(no_style(), tables):
            cursor.execute(statement)


def _copy_rows(table: type[Model], source: BaseDatabaseWrapper, target: BaseDatabaseWrapper) -> None:
    """In SQL, because saving through the ORM would stamp every creation time with now."""
    fields, quote = table._meta.concrete_fields, target.ops.quote_name
    columns = ", ".join(quote(str(field.column)) for field in fields)
    insert = (
        f"INSERT INTO {quote(table._meta.db_table)} ({columns}) VALUES ({', '.join(['%s'] * len(fields))})"
    )
    rows = (
        table._base_manager.using(source.alias).values_list(*(field.attname for field in fields)).iterator()
    )
    with target.cursor() as cursor:
        while batch := list(islice(rows, ROWS_AT_ONCE)):
            prepared = [
                [field.get_db_prep_save(value, target) for field, value in zip(fields, row, strict=True)]
                for row in batch
            ]
            cursor.executemany(insert, prepared)
