"""Keeping the data folder in step with the database's transactions."""

import os
import shutil
from pathlib import Path

from django.db import transaction


def link_or_copy(source: Path, target: Path) -> None:
    """The original stays, for a job that is killed and runs again."""
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        os.link(source, target)
    except OSError:  # Network shares and exFAT have no links.
        shutil.copyfile(source, target)


def make_empty(folder: Path) -> None:
    """A transaction that was rolled back may have left files under the same id."""
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)


def remove_on_commit(folder: Path) -> None:
    transaction.on_commit(lambda: shutil.rmtree(folder, ignore_errors=True))
