"""Reading whatever label files a folder holds, telling the formats apart by content."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

from annotation.formats import coco, labelme, mot, ytvis
from annotation.formats.documents import Document, Folder
from annotation.formats.shapes import MAX_SHAPES
from annotation.formats.text import read_json, read_text
from granreview.errors import InputError


@dataclass(frozen=True)
class Problem:
    file: str
    reason: str


def read_documents(
    folder: Folder,
    encoding: str | None = None,
    files: list[str] | None = None,
    on_file: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[Document | Problem]:
    """A bad label file gives a problem, and the rest are still read. Other files are passed over."""
    found = False
    for suffix in (".json", ".txt"):  # Text files beside JSON labels are notes or class lists.
        names = [name for name in files or folder.names if name.lower().endswith(suffix)]
        for done, name in enumerate(names):
            on_file(done, len(names))
            try:
                for document in _read_file(folder, name, encoding):
                    if len(document.shapes) > MAX_SHAPES:
                        raise InputError(f"{name} has over {MAX_SHAPES:,} shapes in one picture.")
                    found = True
                    yield document
            except InputError as error:
                found = True
                yield Problem(name, str(error))
        if found:
            return
    raise InputError("There are no LabelMe, COCO, YouTube-VIS or MOT labels among these files.")


def _read_file(folder: Folder, name: str, encoding: str | None) -> Iterator[Document]:
    if name.lower().endswith(".txt"):
        if mot.is_mot(text := read_text(folder.root / name, name, encoding)):
            yield from mot.parse(text, name, folder)
        return
    content = read_json(folder.root / name, name, encoding)
    if labelme.is_labelme(content):
        yield labelme.parse(content, name, folder)
    elif ytvis.is_ytvis(content) or coco.is_coco(content):
        yield from parse_dataset(content, name, folder)
    elif (
        isinstance(content, list) and content and isinstance(content[0], dict) and "category_id" in content[0]
    ):
        raise InputError(f"{name} is a bare list of predictions, which names neither pictures nor classes.")


def parse_dataset(content: dict[str, Any], name: str, folder: Folder) -> Iterator[Document]:
    """A COCO or YouTube-VIS file."""
    reader, title = (ytvis, "YouTube-VIS") if ytvis.is_ytvis(content) else (coco, "COCO")
    try:
        yield from reader.parse(content, name, folder)
    except KeyError as error:
        raise InputError(f"{name} lacks the key {error} that {title} requires.") from error
    except (TypeError, ValueError, AttributeError, ArithmeticError) as error:
        raise InputError(f"{name} has a value of a kind that {title} does not allow there.") from error
