"""MOTChallenge: one row a box. Its frames, ids and coordinates count from 1."""

import configparser
import csv
import math
import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from annotation.formats.documents import Document, Folder
from annotation.formats.identities import sequences, tracks
from annotation.formats.labelme import parse_size
from annotation.formats.segmentation import box_of, scored, shapes_from
from annotation.formats.shapes import IGNORE, MAX_GROUP_ID, Shape
from annotation.formats.text import read_text
from annotation.media.images import number_in
from granreview.errors import InputError


def _cells(line: str) -> list[str]:
    """Spreadsheets that separate with semicolons or tabs may write decimal commas."""
    line = line.strip(" ").rstrip(" \t,;")
    if ";" in line or "\t" in line:
        return re.split(r"\s*[;\t]\s*", line.replace('"', "").replace(",", "."))
    if '"' in line and "," in line:  # A quoted "1,100.5" is one cell, and no number.
        return next(csv.reader([line[:10_000]], skipinitialspace=True))
    return re.split(r"\s*,\s*|\s+", line.replace('"', ""))


def is_mot(text: str) -> bool:
    return any(
        len(cells := _cells(line)) >= 6 and re.fullmatch(r"[0-9][0-9.eE+]*", cells[0])
        for line in text[:4000].splitlines()
    )


def parse(text: str, file: str, folder: Folder) -> Iterator[Document]:
    path = PurePosixPath(file)
    home = path.parent.parent if path.parent.name in ("gt", "det") else path.parent
    name = home.name or folder.name
    sequence = name if path.stem == "gt" and name else "_".join(filter(None, [home.name, path.stem]))
    images = {number_in(image): image for image in folder.names if image.startswith(f"{home / 'img1'}/")}
    size_px = _declared_size_px(folder, str(home / "seqinfo.ini"))
    for number, shapes in sorted(_boxes(text, file, ground_truth=path.stem == "gt").items()):
        suffix = posixpath.splitext(images.get(number, "none.jpg"))[1]
        document = Document(file, f"{sequence}/{sequence}_{number - 1:06d}{suffix}", shapes, size_px)
        document.sequence, document.frame = sequence, number - 1
        document.image = folder.root / images[number] if number in images else None
        document.measure_image()
        yield document


def _boxes(text: str, file: str, *, ground_truth: bool) -> dict[int, list[Shape]]:
    frames: dict[int, list[Shape]] = defaultdict(list)
    seen = set()
    for number, line in enumerate(text.splitlines(), 1):
        cells, where = _cells(line), f"Line {number} of {file}"
        if cells == [""] or (not frames and cells[0].lower().startswith("frame")):
            continue
        try:
            frame, track_id, left, top, width, height, *rest = values = [float(cell) for cell in cells]
        except ValueError as error:
            raise InputError(f"{where} is not frame, id, left, top, width and height as numbers.") from error
        whole = all(map(math.isfinite, values)) and frame.is_integer() and track_id.is_integer()
        if not whole or not 1 <= frame < 2**31 or track_id > MAX_GROUP_ID:
            raise InputError(f"{where} needs finite numbers, a whole frame from 1 and a whole id.")
        if track_id >= 0 and (frame, track_id) in seen:
            raise InputError(f"{where} repeats id {track_id:.0f} in frame {frame:.0f}.")
        seen.add((frame, track_id))
        label = f"class {rest[1]:g}" if len(rest) == 3 and rest[1] > 1 else "grain"
        label = IGNORE if ground_truth and rest[:1] == [0] else label
        score = rest[0] if rest and not ground_truth and abs(rest[0]) != 1 else None
        [shape] = scored(shapes_from(None, [left - 1, top - 1, width, height], label, where), score)
        shape.group_id = int(track_id) if track_id >= 0 else None
        frames[int(frame)].append(shape)
    return frames


def _declared_size_px(folder: Folder, file: str) -> tuple[int, int] | None:
    if not (folder.root / file).is_file():
        return None
    info = configparser.ConfigParser(interpolation=None)
    try:
        info.read_string(read_text(folder.root / file, file))
        return parse_size(info["Sequence"].get("imWidth"), info["Sequence"].get("imHeight"), file)
    except (configparser.Error, KeyError) as error:
        raise InputError(f"{file} has no readable [Sequence] section.") from error


def write(documents: Iterable[Document], out: Path) -> None:
    """For each video, `gt/gt.txt`, `seqinfo.ini` and `img1/` in a folder of its name."""
    for name, frames in sequences(documents):
        (out / name / "gt").mkdir(parents=True)
        numbers = [(frame.frame or 0) + 1 for frame in frames]
        rows = sorted(
            (numbers[at], track_id, *box_of(grain))
            for track_id, track in tracks(frames).items()
            for at, grain in track.items()
        )
        # Column 8 is the class, and TrackEval scores only class 1.
        lines = (
            f"{n},{id_},{x + 1:.10g},{y + 1:.10g},{w:.10g},{h:.10g},1,1,-1,-1\n"
            for n, id_, x, y, w, h in rows
        )
        (out / name / "gt" / "gt.txt").write_text("".join(lines), "utf-8")
        saved = [
            frame.save_image(out / name / "img1", f"{n:06d}")
            for frame, n in zip(frames, numbers, strict=True)
        ]
        info = {
            "name": name,
            "imDir": "img1",
            "imExt": posixpath.splitext(saved[0])[1],
            "seqLength": numbers[-1],
        }
        if frames[0].size_px:
            info["imWidth"], info["imHeight"] = frames[0].size_px
        text = "[Sequence]\n" + "".join(f"{key}={value}\n" for key, value in info.items())
        (out / name / "seqinfo.ini").write_text(text, "utf-8")
