"""The first half of an import: read and match everything, set it aside, and say what would happen."""

import posixpath
import shutil
from collections import defaultdict
from dataclasses import asdict, dataclass, replace
from pathlib import Path, PurePosixPath
from typing import Any

from pydantic_core import from_json, to_json

from annotation.formats.documents import Document, Folder
from annotation.formats.identities import IdentityCheck
from annotation.formats.reading import Problem, read_documents
from annotation.imports.matching import Matcher, Target, difference
from annotation.labels import store
from annotation.media.archives import safe_name
from annotation.models import LabelledFrame, Video
from annotation.videos.ingest import Report
from granreview.errors import InputError
from granreview.models import Project

_IMAGES_COMPARED = 3  # For each video, with the frames that their names point to.
_UNLIKE = 0.1


@dataclass
class Entry:
    """One picture's labels, matched. Its shapes, and a new photograph's image, lie in `folder`."""

    folder: str
    file: str
    target: str
    video: int | None
    frame: int
    shapes: int
    existing_shapes: int = 0
    revision: int = 0  # Of the frame, when the preview was made.
    local_ids: bool = False


def load_staged(stage: Path, entry: Entry) -> tuple[list[store.Packed], dict[str, bool], dict[str, Any]]:
    """Shapes, the picture's flags, and its other keys."""
    shapes, flags, extra = from_json((stage / entry.folder / "labels.json").read_bytes())
    return [store.Packed(*shape) for shape in shapes], flags, extra


class Staging:
    """Takes one document at a time, so that a large import is never all in memory."""

    def __init__(self, project: Project, video: Video | None, stage: Path) -> None:
        self._project, self._stage = project, stage
        self._matcher = Matcher(project, video)
        self._matched: dict[Video | None, list[tuple[Entry, Target]]] = defaultdict(list)
        self._samples: dict[Video, list[tuple[Document, int]]] = defaultdict(list)
        self._identities: dict[Video, IdentityCheck] = defaultdict(IdentityCheck)
        self._labels: set[str] = set()
        self._problems: list[Problem] = []
        self._notes: list[str] = []
        self._count = 0

    def read(self, files: Folder, encoding: str | None, report: Report) -> None:
        for found in read_documents(
            files, encoding, on_file=lambda done, total: report("Reading", done, total)
        ):
            if isinstance(found, Problem):
                self._problems.append(found)
                continue
            file = found.file if found.own_file else f"{found.file}: {posixpath.basename(found.image_name)}"
            try:
                self._add(found, file)
            except InputError as error:
                self._problems.append(Problem(file, str(error)))

    def _add(self, document: Document, file: str) -> None:
        target = self._matcher.match(document)
        self._count += 1
        folder, video = self._stage / str(self._count), target.video
        folder.mkdir(parents=True)
        if video is None:
            document.load_rgb()  # A damaged image must show in the preview, not halfway through the import.
            name = document.save_image(
                folder / "image", safe_name(PurePosixPath(document.output_name()).stem)
            )
        else:
            name = video.name
            if document.sequence is None:
                self._identities[video].add(target.frame, document.shapes)
            if target.by_number and document.image and len(self._samples[video]) < _IMAGES_COMPARED:
                self._samples[video].append((replace(document, shapes=[]), target.frame))
        packed = [store.pack(store.record_of(shape, "imported", file[-150:])) for shape in document.shapes]
        content = [packed, document.flags, document.extra]
        (folder / "labels.json").write_bytes(to_json(content))
        self._labels.update(shape.label for shape in document.shapes)
        entry = Entry(
            folder.name, file, name, video.pk if video else None, target.frame, len(document.shapes)
        )
        self._matched[video].append((entry, target))

    def finish(self, first_number: int | None) -> dict[str, Any]:
        """The preview. `first_number` is the number in the name of a video's first frame; None finds out."""
        entries = [entry for entry, _ in self._matched.pop(None, [])]
        for video, matched in self._matched.items():
            assert video is not None
            first = self._first_number(video, first_number)
            for entry, target in matched:
                entry.frame -= first if target.by_number else 0
            entries += self._place(video, [entry for entry, _ in matched])
        self._note_look_alikes()
        return {
            "matched": [asdict(entry) for entry in entries],
            "problems": [asdict(problem) for problem in self._problems],
            "notes": self._notes,
            "labels": sorted(self._labels),
            "shapes": sum(entry.shapes for entry in entries),
        }

    def _note_look_alikes(self) -> None:
        """Labels are kept as they are written, so a stray space would quietly make a class of its own."""
        spellings: dict[str, list[str]] = defaultdict(list)
        for label in sorted(self._labels.union(self._project.label_classes.values_list("name", flat=True))):
            spellings[" ".join(label.casefold().split())].append(label)
        for alike in spellings.values():
            if len(alike) > 1 and self._labels.intersection(alike):
                names = " and ".join(f"“{label}”" for label in alike)
                self._notes.append(f"{names} differ only in case or spaces, but will be separate classes.")

    def _first_number(self, video: Video, given: int | None) -> int:
        """FFmpeg numbers the images that it extracts from 1. Where the images came along, they tell."""
        samples = self._samples[video]
        unlike = {
            first: sum(difference(document, video, number - first) for document, number in samples)
            for first in ((0, 1) if given is None else (given,))
        }
        first = int(unlike[1] < 0.7 * unlike[0]) if given is None else given
        if given is None and first == 1:
            self._notes.append(f"The images show that these names count the frames of {video.name} from 1.")
        if unlike[first] > _UNLIKE * len(samples):
            self._notes.append(
                f"The images that came with these labels do not look like those frames of {video.name}; "
                "check that it is the right video and that the numbers are frame numbers."
            )
        return first

    def _place(self, video: Video, entries: list[Entry]) -> list[Entry]:
        local_ids = not self._identities[video].is_plausible()
        if local_ids:
            self._notes.append(
                f"The group ids on {video.name} do not follow the grains from frame to frame. They are kept, "
                "but not taken as identities."
            )
        existing = {labelled.frame: labelled for labelled in video.frames.all()}
        placed: dict[int, Entry] = {}
        for entry in entries:
            reason = None
            if not 0 <= entry.frame < video.frame_count:
                reason = f"{video.name} has frames 0 to {video.frame_count - 1}, and no frame {entry.frame}."
            elif entry.frame in placed:
                reason = f"{placed[entry.frame].file} is for the same frame, {entry.frame} of {video.name}."
            if reason:
                self._problems.append(Problem(entry.file, reason))
                shutil.rmtree(self._stage / entry.folder)
                continue
            labelled = existing.get(entry.frame) or LabelledFrame()
            entry.existing_shapes = labelled.shape_count + labelled.proposal_count
            entry.revision, entry.local_ids = labelled.revision, local_ids
            placed[entry.frame] = entry
        return list(placed.values())
