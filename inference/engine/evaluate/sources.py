"""Reading truth and predictions: label files, the folder of an analysis, or a simulation's truth."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any, Protocol

import cv2
import numpy as np
import pyarrow as pa

from annotation.formats import Shape, coco, instances, ytvis
from annotation.formats.converting import arrange, read_labels
from annotation.formats.documents import Document, Folder
from annotation.formats.reading import parse_dataset
from annotation.formats.text import read_json
from granreview.errors import InputError
from inference.engine.evaluate.pictures import (
    Grain,
    Picture,
    picture_of_shapes,
    pictures_of_poses,
    runs_by_id,
)
from inference.engine.number_table import read_columns
from inference.engine.results import Result, Summary

WINDOW_FRAMES = 30
MIN_VISIBLE = 0.5  # A simulated grain that shows less of itself counts neither way.
_TRUTH_COLUMNS = ["frame", "grain_id", "x_px", "y_px", "rotation_deg", "visible", "diameter_px"]


class Tracks(Protocol):
    def summary(self) -> Summary: ...
    def window(self, start: int, stop: int) -> tuple[pa.Table, pa.Table]: ...


@dataclass(frozen=True)
class Listed:
    pictures: list[Picture]  # One video after another, each in frame order.
    every_frame: bool = False  # A frame that is not listed is empty, rather than unlabelled.


@dataclass(frozen=True)
class Tracked:
    """An analysis, which is read a few frames at a time."""

    tracks: Tracks
    video: str = ""
    masks: Path | None = None

    def pictures(self, frames: Sequence[int]) -> Iterator[Picture]:
        summary = self.tracks.summary()
        for _, group in groupby(frames, lambda frame: frame // WINDOW_FRAMES):
            wanted = list(group)
            span = range(wanted[0], wanted[-1] + 1)
            tables = self.tracks.window(span.start, span.stop)
            for picture in pictures_of_poses(
                self.video, span, (summary.width_px, summary.height_px), *tables
            ):
                if picture.frame in wanted:
                    yield self._with_visible_parts(picture)

    def _with_visible_parts(self, picture: Picture) -> Picture:
        if self.masks and (path := self.masks / f"{picture.frame:06d}.png").is_file():
            ids = cv2.imdecode(np.fromfile(path, np.uint8), cv2.IMREAD_UNCHANGED)
            if ids is None or ids.shape[::-1] != picture.size_px:
                raise InputError(f"{path} is not a mask of this result.")
            runs = runs_by_id(ids)
            for grain in picture.grains:
                grain.pixels = runs.get(grain.instance.group_id or 0)
        return picture


def read_source(
    path: Path, encoding: str | None = None, predicted_for: Path | None = None
) -> Listed | Tracked:
    """A bare list of predictions takes its pictures and classes from the file that it was `predicted_for`."""
    if not path.exists():
        raise InputError(f"There is no file or folder at {path}.")
    folder = path.parent if path.name in ("measurements.csv", "result.json") else path
    if Result(folder).finished and (folder / "poses.parquet").exists():
        return Tracked(Result(folder), folder.resolve().name, folder / "masks")
    if path.suffix.lower() == ".csv":
        return Listed(_simulated(path), every_frame=True)
    if predicted_for and path.is_file() and path.suffix.lower() == ".txt" and not path.stat().st_size:
        return Listed([])  # A tracker that found nothing.
    with TemporaryDirectory() as scratch:
        documents = _bare_predictions(path, predicted_for, encoding) if predicted_for else None
        documents = documents or read_labels(path.resolve(), Path(scratch), encoding)
    names = {id(document): PurePosixPath(document.output_name()).stem for document in documents}
    arrange(documents, as_video=False)
    pictures = []
    for document in sorted(documents, key=lambda one: (one.sequence or "", one.frame or 0)):
        picture = picture_of_shapes(
            document.sequence or "", document.frame or 0, document.size_px, document.shapes
        )
        picture.name = names[id(document)]
        picture.has_identities &= not document.local_ids
        pictures.append(picture)
    return Listed(pictures, every_frame=all(one.file.lower().endswith(".txt") for one in documents))


def _bare_predictions(path: Path, truth: Path, encoding: str | None) -> list[Document] | None:
    if path.is_dir() or path.suffix.lower() != ".json":
        return None
    predictions = read_json(path, path.name, encoding)
    if not isinstance(predictions, list):
        return None
    listing: Any = read_json(truth, truth.name, encoding) if truth.suffix.lower() == ".json" else None
    if not (coco.is_coco(listing) or ytvis.is_ytvis(listing)):
        raise InputError(
            f"{path.name} is a bare list of predictions, so the truth must be the COCO or YouTube-VIS file "
            "whose ids it uses."
        )
    return list(
        parse_dataset(listing | {"annotations": predictions}, path.name, Folder(truth.parent, levels=1))
    )


def _simulated(path: Path) -> list[Picture]:
    table = read_columns(path, path.name, _TRUTH_COLUMNS)
    numbers = table[["frame", "grain_id"]]
    unsound = ((numbers % 1 != 0) | (numbers < 0) | (numbers >= 2**31)).any(axis=1) | (table.diameter_px <= 0)
    if unsound.any():
        raise InputError(
            f"Line {unsound.idxmax()} of {path.name} needs a whole frame and grain_id from 0, "
            "and a diameter_px above 0."
        )
    if (repeated := numbers.duplicated()).any():
        raise InputError(f"Line {repeated.idxmax()} of {path.name} repeats a frame and grain_id.")
    table = table.astype(dict.fromkeys(numbers, int)).sort_values("frame", kind="stable")
    pictures = []
    for frame, rows in groupby(table.to_dict("records"), lambda row: row["frame"]):
        pictures.append(Picture(path.resolve().parent.name, frame, None, detail="point"))
        for row in rows:
            x_px, y_px = row["x_px"], row["y_px"]
            points = [[x_px, y_px], [x_px + row["diameter_px"] / 2, y_px]]
            [disc] = instances([Shape("grain", "circle", points, row["grain_id"])])
            if row["visible"] < MIN_VISIBLE:
                pictures[-1].ignored.append(disc)
            else:
                pictures[-1].grains.append(Grain(disc, pose=(x_px, y_px, row["rotation_deg"])))
    return pictures
