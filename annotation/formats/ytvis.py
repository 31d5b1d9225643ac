"""YouTube-VIS: one file for many videos, in which each annotation is a whole track."""

import json
import posixpath
from collections.abc import Iterable, Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any

from annotation.formats.coco import Categories, label_of, parse_categories
from annotation.formats.documents import Document, Folder
from annotation.formats.identities import sequences, tracks
from annotation.formats.labelme import parse_size
from annotation.formats.segmentation import describe, scored, shapes_from
from annotation.formats.shapes import parse_group_id
from annotation.media.images import number_in
from granreview.errors import InputError


def is_ytvis(content: Any) -> bool:
    return isinstance(content, dict) and "videos" in content and "categories" in content


def parse(content: dict[str, Any], file: str, folder: Folder) -> Iterator[Document]:
    categories = parse_categories(content, file)
    annotations = content.get("annotations") or []
    if {annotation["video_id"] for annotation in annotations} - {video["id"] for video in content["videos"]}:
        raise InputError(f"{file} has annotations of a video that it does not list.")
    for video in content["videos"]:
        size_px = parse_size(video.get("width"), video.get("height"), file)
        documents = [folder.document(file, name, size_px) for name in video["file_names"]]
        numbers = [number_in(document.image_name) for document in documents]
        numbered = None not in numbers and all(a < b for a, b in pairwise(number or 0 for number in numbers))
        for at, document in enumerate(documents):
            document.sequence = posixpath.dirname(documents[0].image_name) or f"video {video['id']}"
            document.frame = None if numbered else at
        own = [annotation for annotation in annotations if annotation["video_id"] == video["id"]]
        group_ids = [parse_group_id(one.get("track_id", one.get("id")), f"A track of {file}") for one in own]
        if None in group_ids or len(set(group_ids)) < len(own):
            group_ids = list(range(1, len(own) + 1))
        for group_id, annotation in zip(group_ids, own, strict=True):
            where = f"Annotation {annotation.get('id')} of {file}"
            _add_track(annotation, label_of(annotation, categories, where), group_id, documents, where)
        yield from documents


def _add_track(
    annotation: dict[str, Any], label: str, group_id: int | None, documents: list[Document], where: str
) -> None:
    segmentations, boxes, occluded = (
        annotation.get(key) or [None] * len(documents) for key in ("segmentations", "bboxes", "occluded")
    )
    if {len(segmentations), len(boxes), len(occluded)} != {len(documents)}:
        raise InputError(f"{where} does not have one entry for each frame of its video.")
    for document, segmentation, box, covered in zip(documents, segmentations, boxes, occluded, strict=True):
        for shape in scored(shapes_from(segmentation, box, label, where), annotation.get("score")):
            shape.group_id, shape.flags = group_id, {"occluded": True} if covered else {}
            document.shapes.append(shape)


def write(documents: Iterable[Document], out: Path) -> None:
    """`out/annotations.json`, with the pictures under `out/images`."""
    videos: list[dict[str, Any]] = []
    categories, count = Categories(), 0
    with (out / "annotations.json").open("w", encoding="ascii") as file:
        file.write('{"annotations":[')
        for video_id, (_, frames) in enumerate(sequences(documents), 1):
            width_px, height_px = map(max, zip(*(frame.size_or_extent_px() for frame in frames), strict=True))
            size = {"width": width_px, "height": height_px, "length": len(frames)}
            videos.append(
                {"id": video_id, **size, "file_names": [one.save_image(out / "images") for one in frames]}
            )
            for track_id, track in tracks(frames).items():
                entries = [
                    (*describe(track[at], (width_px, height_px)), track[at].occluded)
                    if at in track
                    else (None,) * 4
                    for at in range(len(frames))
                ]
                count += 1
                category_id = categories.id_of(next(iter(track.values())).label)
                annotation = {
                    "id": count,
                    "video_id": video_id,
                    "category_id": category_id,
                    "iscrowd": 0,
                    **size,
                }
                lists = zip(
                    ("segmentations", "bboxes", "areas", "occluded"), zip(*entries, strict=True), strict=True
                )
                file.write("," * (count > 1) + json.dumps(annotation | {"track_id": track_id} | dict(lists)))
        rest = {"info": {}, "licenses": [], "videos": videos, "categories": categories.as_json()}
        file.write("]," + json.dumps(rest)[1:])
