"""Recognising a full disk, and the room that is kept for getting out of one."""

import errno
import os
import shutil
import sqlite3
from pathlib import Path

RESERVE_BYTES = 8 * 2**20
NEARLY_FULL_BYTES = 2**16
_POSTGRES_DISK_FULL = "53100"


def is_disk_full(error: BaseException | None, folder: Path | None = None) -> bool:
    """With `folder`, any failure to write counts while its disk is full: libraries often drop the cause."""
    while error:
        if (
            (isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT))
            or getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_FULL
            or getattr(error, "sqlstate", None) == _POSTGRES_DISK_FULL
        ):
            return True
        if folder and isinstance(error, OSError | sqlite3.OperationalError) and is_nearly_full(folder):
            return True
        error = error.__cause__ or error.__context__
    return False


def is_nearly_full(folder: Path) -> bool:
    return _free_bytes(folder) < NEARLY_FULL_BYTES


def keep_reserve(folder: Path) -> None:
    """Recording a failure and deleting a video are writes too, so a file holds room for them."""
    if not (folder / "reserve").exists() and _free_bytes(folder) > 4 * RESERVE_BYTES:
        (folder / "reserve").write_bytes(os.urandom(RESERVE_BYTES))  # Zeros could be compressed away.


def release_reserve(folder: Path) -> None:
    (folder / "reserve").unlink(missing_ok=True)


def _free_bytes(folder: Path) -> int:
    return shutil.disk_usage(folder).free
