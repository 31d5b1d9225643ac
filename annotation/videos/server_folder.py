"""The one folder of the server that an administrator has opened for import. Nothing outside it is read."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path, PurePath

from django.conf import settings

from annotation.media.archives import MAX_FILES, check_room, extract_zip, safe_path
from annotation.media.images import IMAGE_SUFFIXES, in_natural_order, is_clutter
from annotation.media.video import VIDEO_SUFFIXES
from granreview.errors import InputError

_WANTED_SUFFIXES = VIDEO_SUFFIXES | IMAGE_SUFFIXES | {".zip"}
_COPY_BYTES = 16 * 2**20


def allowed_folder() -> Path:
    if not settings.IMPORT_FOLDER:
        raise InputError("No folder is open for import; an administrator sets GRANREVIEW_IMPORT_FOLDER.")
    return Path(settings.IMPORT_FOLDER).resolve()


def locate(name: str) -> Path:
    """`name` is relative to the folder. Missing and forbidden get one answer, which tells nothing."""
    path = allowed_folder() / name
    if (relative := PurePath(name)).anchor or is_clutter(relative) or not _is_offered(path):
        raise InputError(f"The server's folder has no footage called {name}.")
    return path


def _is_offered(path: Path) -> bool:
    try:
        real = path.resolve(strict=True)
    except OSError, RuntimeError, ValueError:  # RuntimeError is a loop of links.
        return False
    # The data folder may lie inside it, and holds other people's projects.
    if not real.is_relative_to(allowed_folder()) or real.is_relative_to(settings.DATA_DIR.resolve()):
        return False
    return real.is_dir() or (real.is_file() and path.suffix.lower() in _WANTED_SUFFIXES)


def entries_of(folder: Path) -> list[Path]:
    """Its folders and footage, in natural order."""
    try:
        names = [name for name in os.listdir(folder) if not is_clutter(PurePath(name))]  # noqa: PTH208
    except OSError as error:
        raise InputError(f"The server cannot list {folder.name}: {error.strerror}.") from error
    # A name that is not text could not be shown or stored.
    paths = (folder / name for name in names if name == name.encode(errors="replace").decode())
    return in_natural_order(filter(_is_offered, paths))


def copy_in(names: Iterable[str], target: Path, on_bytes: Callable[[int, int], None]) -> None:
    """Copies and never links, so that a camera which writes over its file changes no measurement."""
    files = _files_of(names)
    total_bytes, done_bytes = sum(path.stat().st_size for path in files), 0
    target.mkdir(parents=True)
    check_room(target, total_bytes)
    for path in files:
        name = safe_path(path.relative_to(allowed_folder()).as_posix())
        if (target / name).exists():
            raise InputError(f"Two of the files would both be called {name}.")
        if path.suffix.lower() == ".zip":
            extract_zip(path, target / name, path.name)
            continue
        (target / name).parent.mkdir(parents=True, exist_ok=True)
        with path.open("rb") as original, (target / name).open("wb") as copy:
            while chunk := original.read(_COPY_BYTES):
                done_bytes += copy.write(chunk)
                on_bytes(done_bytes, total_bytes)


def _files_of(names: Iterable[str]) -> list[Path]:
    waiting, seen, files = [locate(name) for name in names], set(), []
    while waiting:
        path = waiting.pop()
        if (real := path.resolve()) in seen:  # Chosen twice, or reached again through a link.
            continue
        seen.add(real)
        if path.is_dir():
            waiting += entries_of(path)
        elif not os.access(path, os.R_OK):
            raise InputError(f"The server has no permission to read {path.name}.")
        else:
            files.append(path)
        if len(files) > MAX_FILES:
            raise InputError(f"That is over {MAX_FILES:,} files; import them in parts.")
    return files
