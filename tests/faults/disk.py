"""A small disk of its own, which can really be filled."""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory


@contextmanager
def small_disk():
    """Yields a folder, which is a mount point only where the tests may mount one."""
    with TemporaryDirectory(prefix="granreview-disk-") as folder:
        command = ["mount", "-t", "tmpfs", "-o", "size=256m,mode=755", "tmpfs", folder]
        mounted = shutil.which("mount") and subprocess.call(command, stderr=subprocess.DEVNULL) == 0
        Path(folder).chmod(0o755)  # PostgreSQL keeps its tables there too.
        try:
            yield Path(folder)
        finally:
            if mounted:
                subprocess.run(["umount", "--lazy", folder], check=True)


@contextmanager
def filled(disk, leaving_bytes=0):
    assert disk.is_mount()
    filler = disk / "filler"
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while True:
            file.write(bytes(2**20))
    os.truncate(filler, filler.stat().st_size - leaving_bytes)
    try:
        yield
    finally:
        filler.unlink()
