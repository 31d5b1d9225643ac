"""From label files in one format to another."""

import posixpath
import shutil
import tempfile
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from pathlib import Path, PurePosixPath

from annotation.formats import coco, labelme, mot, ytvis
from annotation.formats.documents import Document, Folder, UniqueNames, name_before_number
from annotation.formats.geometry import grains
from annotation.formats.identities import IdentityCheck
from annotation.formats.reading import Problem, read_documents
from annotation.formats.text import millions_of_points
from annotation.media.archives import extract_zip, safe_name
from annotation.media.images import IMAGE_SUFFIXES, number_in
from granreview.errors import InputError

WRITERS: dict[str, Callable[[Iterable[Document], Path], None]] = {
    "labelme": labelme.write,
    "coco": coco.write,
    "ytvis": ytvis.write,
    "mot": mot.write,
}


@millions_of_points()
def convert(source: Path, to: str, out: Path, encoding: str | None = None) -> list[str]:
    """`source` is a label file, a folder or a zip. Writes all or nothing; returns notes for the user."""
    if not source.exists():
        raise InputError(f"There is no file or folder at {source}.")
    if out.exists() and (out.is_file() or any(out.iterdir())):
        raise InputError(f"{out} is not an empty folder; choose another, so that nothing is overwritten.")
    out = out.resolve()
    out.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=out.parent, prefix=".convert-") as scratch:
        documents = read_labels(source.resolve(), Path(scratch), encoding)
        notes = arrange(documents, as_video=to in ("ytvis", "mot"))
        written = Path(scratch, "out")
        written.mkdir()
        WRITERS[to](documents, written)
        out.mkdir(exist_ok=True)
        for part in written.iterdir():
            shutil.move(part, out)
    shapes = sum(len(document.shapes) for document in documents)
    return [f"Read {shapes:,} shapes on {len(documents):,} pictures.", *notes, *_losses(documents, to)]


def read_labels(source: Path, scratch: Path, encoding: str | None) -> list[Document]:
    files = None
    if source.is_dir():
        folder = Folder(source, trusted=True)
    elif source.suffix.lower() == ".zip":
        extract_zip(source, scratch / "in" / source.stem, source.name, encoding)
        folder = Folder(scratch / "in" / source.stem)
    else:
        root = source.parent.parent if source.parent.name == "gt" else source.parent
        folder, files = Folder(root, trusted=True, levels=3), [source.relative_to(root).as_posix()]
    documents = []
    for found in read_documents(folder, encoding, files):
        if isinstance(found, Problem):
            raise InputError(found.reason)
        documents.append(found)
    return documents


def arrange(documents: list[Document], *, as_video: bool) -> list[str]:
    """Give each picture a safe name of its own, a video and a frame; put those of one video together."""
    names, videos = UniqueNames(), defaultdict(list)
    for document in documents:
        path = PurePosixPath(document.output_name())
        parts = [safe_name(part) for part in path.with_suffix("").parts if part not in ("..", "/")]
        stem = names.take("/".join(parts))
        document.image_name = stem + (path.suffix if path.suffix.lower() in IMAGE_SUFFIXES else ".jpg")
        if document.frame is None:
            document.frame = number_in(path.name)
        *folders, video = *parts[:-1], name_before_number(parts[-1])
        # An export's clip/clip_000030.jpg is of "clip", and must find that video again.
        numbered = posixpath.join(*folders, *([] if folders[-1:] == [video] else [video]))
        videos[document.sequence or (stem if document.frame is None else numbered)].append(document)
    notes, sequence_names = [], UniqueNames()
    for key, frames in videos.items():
        check = IdentityCheck()
        for document in frames:
            check.add(document.frame or 0, document.shapes)
        local = frames[0].sequence is None and not check.is_plausible()
        name = sequence_names.take(safe_name(key.strip("/") or "frames"))
        for document in frames:
            document.sequence, document.local_ids = name, local
        if as_video:
            _check_one_video(frames)
            notes += [
                f"The group ids of {name} do not follow the grains, so each shape is a track of its own."
            ] * local
    documents[:] = [document for frames in videos.values() for document in frames]
    return notes


def _check_one_video(frames: list[Document]) -> None:
    frame, times = Counter(document.frame for document in frames).most_common(1)[0]
    if times > 1:
        first, second, *_ = (document.file for document in frames if document.frame == frame)
        raise InputError(f"{first} and {second} both label frame {frame} of one video.")
    if len({document.size_px for document in frames} - {None}) > 1:
        raise InputError(
            f"The pictures numbered like {frames[0].image_name} differ in size, so they are not a video."
        )


def _losses(documents: list[Document], to: str) -> list[str]:
    notes = []
    if missing := sum(document.image is None for document in documents):
        notes.append(f"The images of {missing:,} pictures were not found, so only their labels were written.")
    if to in ("coco", "ytvis") and any(document.size_px is None for document in documents):
        notes.append("Some pictures have no stated size; each was given the smallest that holds its shapes.")
    if to != "labelme":
        kept = sum(len(grain.shapes) for document in documents for grain in grains(document.shapes))
        if lost := sum(len(document.shapes) for document in documents) - kept:
            notes.append(
                f"{lost:,} lines, points and regions were left out, as this format has no place for them."
            )
    return notes
