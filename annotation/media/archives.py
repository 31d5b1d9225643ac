"""Users' file names and zip archives, kept inside the folder that they are given."""

import re
import shutil
import unicodedata
import zipfile
import zlib
from pathlib import Path, PurePosixPath

from annotation.media.images import is_clutter
from granreview.errors import DISK_FULL, InputError

MAX_FILES = 200_000
MAX_EXPANSION = 200  # Times the archive's own size; checked only past the size below.
FREE_EXPANSION_BYTES = 256 * 2**20

_UNPORTABLE = re.compile('[\0-\x1f<>:"|?*\ud800-\udfff]')


def safe_path(name: str) -> PurePosixPath:
    """A relative path that every file system can hold."""
    path = PurePosixPath(_UNPORTABLE.sub("_", unicodedata.normalize("NFC", name).replace("\\", "/")))
    if path.is_absolute() or ".." in path.parts or not path.parts:
        raise InputError(f"The name {str(path)[:200]} leads outside its folder.")
    if len(str(path).encode()) > 1000 or max(len(part.encode()) for part in path.parts) > 230:
        raise InputError(f"The name {str(path)[:60]}… is too long.")
    return path


def safe_name(text: str) -> str:
    """Any text as the name of one file."""
    return (
        _UNPORTABLE.sub("_", re.sub(r"[/\\]", "_", text)).encode()[:200].decode(errors="ignore").strip(". ")
        or "_"
    )


def check_room(folder: Path, needed_bytes: int) -> None:
    if shutil.disk_usage(folder).free < needed_bytes:
        raise InputError(DISK_FULL)


def extract_zip(archive: Path, folder: Path, name: str, encoding: str | None = None) -> None:
    """Links in the archive become plain files. `encoding` is for names that are not marked as UTF-8."""
    folder.mkdir(parents=True, exist_ok=True)
    try:
        # macOS writes names in UTF-8 without saying so.
        with zipfile.ZipFile(archive, metadata_encoding=encoding or "utf-8") as zipped:
            members = [member for member in zipped.infolist() if not member.filename.endswith(("/", "\\"))]
            total_bytes = sum(member.file_size for member in members)  # zipfile stops reading there.
            if len(members) > MAX_FILES:
                raise InputError(f"{name} holds over {MAX_FILES:,} files.")
            if total_bytes > max(FREE_EXPANSION_BYTES, MAX_EXPANSION * archive.stat().st_size):
                raise InputError(f"{name} would unpack to over {MAX_EXPANSION} times its size.")
            # zipfile unpacks a block of any other kind in one piece, however large it turns out.
            if {member.compress_type for member in members} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
                raise NotImplementedError
            if any(not 0 <= member.header_offset < zipped.start_dir for member in members):
                raise zipfile.BadZipFile
            check_room(folder, total_bytes)
            for member in members:
                if not is_clutter(path := safe_path(member.filename)):
                    (folder / path).parent.mkdir(parents=True, exist_ok=True)
                    with zipped.open(member) as packed, (folder / path).open("xb") as unpacked:
                        shutil.copyfileobj(packed, unpacked)
    except UnicodeError as error:
        raise InputError(f"The names in {name} are not {encoding or 'UTF-8'}; unpack it first.") from error
    except LookupError as error:
        raise InputError(f"There is no text encoding called {encoding}.") from error
    except (FileExistsError, NotADirectoryError) as error:
        raise InputError(f"{name} holds two files of the same name.") from error
    except RuntimeError as error:  # Which is how zipfile reports both.
        raise InputError(f"{name} has a password or an unusual compression; unpack it first.") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError) as error:
        raise InputError(f"{name} is damaged or is not a zip archive.") from error
