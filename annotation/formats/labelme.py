"""LabelMe JSON, one file a picture: read leniently, written strictly."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from annotation.formats.documents import Document, Folder, name_before_number
from annotation.formats.masks import decode_base64
from annotation.formats.shapes import MAX_SHAPES, LabelledImage, Shape, parse_flags, parse_shape
from annotation.formats.text import check_storable, read_json, write_json
from granreview.errors import InputError

VERSION = "5.5.0"
_OWN_KEYS = ("shapes", "flags", "imagePath", "imageData", "imageHeight", "imageWidth")
_KNOWN_TYPES = (
    *("polygon", "line", "linestrip", "point", "points"),
    *("rectangle", "circle", "oriented_rectangle", "mask"),
)
# Where a type that LabelMe would refuse is kept, so that reading the file again restores it.
_FORK_TYPE_KEY = "original_shape_type"


def is_labelme(content: Any) -> bool:
    return isinstance(content, dict) and ("shapes" in content or "imagePath" in content)


def parse(content: dict[str, Any], file: str, folder: Folder) -> Document:
    raw_shapes = content.get("shapes") or []
    if "shapes" not in content or not isinstance(raw_shapes, list):
        raise InputError(f"{file} has no list of shapes.")
    if len(raw_shapes) > MAX_SHAPES:
        raise InputError(f"{file} has {len(raw_shapes):,} shapes, over the limit of {MAX_SHAPES:,}.")
    shapes = [parse_shape(raw, f"Shape {at} of {file}") for at, raw in enumerate(raw_shapes, 1)]
    for shape in shapes:
        if str(shape.extra.get(_FORK_TYPE_KEY)) in ("rotation", "quadrilateral", "cuboid"):
            shape.shape_type = shape.extra.pop(_FORK_TYPE_KEY)
    document = Document(
        file=file,
        image_name=str(content.get("imagePath") or "").replace("\\", "/"),
        shapes=shapes,
        size_px=parse_size(content.get("imageWidth"), content.get("imageHeight"), file),
        flags=parse_flags(content.get("flags"), file),
        extra={key: value for key, value in content.items() if key not in _OWN_KEYS},
        own_file=True,
    )
    check_storable([document.image_name, document.extra], file)
    if content.get("imageData"):
        document.image = decode_base64(content["imageData"], f"The imageData of {file}")
    else:
        document.image = folder.find_image(file, document.image_name) or folder.find_twin(file)
    document.measure_image()
    return document


def parse_size(width: Any, height: Any, where: str) -> tuple[int, int] | None:
    if not width or not height:
        return None
    try:
        size_px = int(width), int(height)
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{where} gives a picture size that is not a number.") from error
    if not 0 < min(size_px) <= max(size_px) <= 100_000:
        raise InputError(f"{where} gives a picture size that no image has.")
    return size_px


def read_folder(folder: Path, encoding: str | None = None) -> Iterator[LabelledImage]:
    """Every LabelMe file in a folder and those below it, in natural order. Other JSON is passed over."""
    if not folder.is_dir():
        raise InputError(f"There is no folder at {folder}.")
    files = Folder(folder, trusted=True)
    found = False
    for file in files.with_suffix(".json"):
        content = read_json(folder / file, file, encoding)
        if is_labelme(content):
            document = parse(content, file, files)
            if document.image is None:
                raise InputError(f"{file} needs its image {document.image_name}, which was not found.")
            found = True
            name = file.rpartition(".")[0]
            video = (folder / name).parent / f"{name_before_number(Path(name).name)}*"
            yield LabelledImage(name, document.load_rgb, document.shapes, str(video))
    if not found:
        raise InputError(f"The folder {folder} holds no LabelMe files.")


def write(documents: Iterable[Document], out: Path) -> None:
    """Each file beside its image, in the form that every LabelMe since 4.0 opens."""
    for document in documents:
        image = out / document.save_image(out)
        write_json(image.with_suffix(".json"), _content_of(document, image.name))


def _content_of(document: Document, image_name: str) -> dict[str, Any]:
    width_px, height_px = document.size_px or (None, None)
    return {
        "version": VERSION,
        **document.extra,
        "flags": document.flags,
        "shapes": [_strict(shape) for shape in document.shapes],
        "imagePath": image_name,
        "imageData": None,
        "imageHeight": height_px,
        "imageWidth": width_px,
    }


def _strict(shape: Shape) -> dict[str, Any]:
    raw = shape.as_labelme()
    if shape.shape_type == "rectangle" and len(shape.points) == 4:
        xs, ys = zip(*shape.points, strict=True)
        raw["points"] = [[min(xs), min(ys)], [max(xs), max(ys)]]
    elif shape.shape_type not in _KNOWN_TYPES:
        raw[_FORK_TYPE_KEY] = shape.shape_type
        raw["shape_type"] = "polygon" if shape.shape_type in ("rotation", "quadrilateral") else "points"
    return raw
