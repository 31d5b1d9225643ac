"""COCO instances: one file for many pictures."""

import json
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from pydantic_core import to_json

from annotation.formats.documents import Document, Folder
from annotation.formats.geometry import grains
from annotation.formats.labelme import parse_size
from annotation.formats.segmentation import describe, scored, shapes_from
from annotation.formats.shapes import IGNORE, Shape, parse_group_id, parse_label
from granreview.errors import InputError


def is_coco(content: Any) -> bool:
    return isinstance(content, dict) and "images" in content and "annotations" in content


class Categories:
    """Class names and their ids, from 1."""

    def __init__(self) -> None:
        self._ids: dict[str, int] = {}

    def id_of(self, label: str) -> int:
        return self._ids.setdefault(label, len(self._ids) + 1)

    def as_json(self) -> list[dict[str, Any]]:
        return [{"id": number, "name": name, "supercategory": name} for name, number in self._ids.items()]


def parse_categories(content: dict[str, Any], file: str) -> dict[Any, str]:
    return {one["id"]: parse_label(one["name"], f"A category of {file}") for one in content["categories"]}


def label_of(annotation: dict[str, Any], categories: dict[Any, str], where: str) -> str:
    if annotation["category_id"] not in categories:
        raise InputError(f"{where} has a category that the file does not list.")
    return IGNORE if annotation.get("iscrowd") else categories[annotation["category_id"]]


def parse(content: dict[str, Any], file: str, folder: Folder) -> Iterator[Document]:
    categories = parse_categories(content, file)
    by_image = defaultdict(list)
    for annotation in content["annotations"]:
        by_image[annotation["image_id"]].append(annotation)
    image_ids = {image["id"] for image in content["images"]}
    if by_image.keys() - image_ids or len(image_ids) < len(content["images"]):
        raise InputError(f"{file} has annotations whose image it lists twice or not at all.")
    for image in content["images"]:
        size_px = parse_size(image.get("width"), image.get("height"), file)
        document = folder.document(file, image["file_name"], size_px)
        document.shapes = _shapes_of(by_image[image["id"]], categories, file)
        yield document


def _shapes_of(annotations: list[dict[str, Any]], categories: dict[Any, str], file: str) -> list[Shape]:
    objects = []
    for annotation in annotations:
        where = f"Annotation {annotation.get('id')} of {file}"
        label = label_of(annotation, categories, where)
        parts = shapes_from(annotation.get("segmentation"), annotation.get("bbox"), label, where)
        scored(parts, annotation.get("score"))
        attributes = annotation.get("attributes")
        attributes = attributes if isinstance(attributes, dict) else {}
        for part in parts:
            part.flags = {"occluded": True} if attributes.get("occluded") is True else {}
        objects.append((parse_group_id(annotation.get("track_id", attributes.get("track_id")), where), parts))
    # Parts need a group to hold them together, and two objects must never share one.
    last_id, used = max((group_id or 0 for group_id, _ in objects), default=0), set()
    for group_id, parts in objects:
        if parts and (group_id is not None or len(parts) > 1):
            if group_id is None or (parts[0].label, group_id) in used:
                group_id = last_id = last_id + 1
            used.add((parts[0].label, group_id))
            for part in parts:
                part.group_id = group_id
    return [part for _, parts in objects for part in parts]


def write(documents: Iterable[Document], out: Path) -> None:
    """`out/annotations.json`, with the pictures under `out/images`."""
    images: list[dict[str, Any]] = []
    categories, count = Categories(), 0
    with (out / "annotations.json").open("wb") as file:
        file.write(b'{"annotations":[')
        for image_id, document in enumerate(documents, 1):
            width_px, height_px = size_px = document.size_or_extent_px()
            name = document.save_image(out / "images")
            images.append({"id": image_id, "file_name": name, "width": width_px, "height": height_px})
            for grain in grains(document.shapes):
                segmentation, box, area = describe(grain, size_px)
                count += 1
                annotation = {
                    "id": count,
                    "image_id": image_id,
                    "category_id": categories.id_of(grain.label),
                    "segmentation": segmentation,
                    "bbox": box,
                    "area": area,
                    "iscrowd": 0,
                    "attributes": {"occluded": grain.occluded},
                }
                if grain.group_id is not None and not document.local_ids:
                    annotation["track_id"] = grain.group_id
                file.write(b"," * (count > 1) + to_json(annotation))
        rest = {"info": {}, "licenses": [], "images": images, "categories": categories.as_json()}
        # pycocotools opens the file in the system's own encoding, so it must be plain ASCII.
        file.write(b"]," + json.dumps(rest)[1:].encode())
