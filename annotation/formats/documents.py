"""One picture's labels as a file gave them, and the search for that picture."""

import math
import os
import posixpath
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.formats.geometry import instances
from annotation.formats.shapes import Shape
from annotation.formats.text import check_storable
from annotation.media.images import (
    IMAGE_SUFFIXES,
    as_upright_file,
    decode_rgb,
    image_size,
    in_natural_order,
    is_clutter,
)
from granreview.errors import InputError


@dataclass
class Document:
    file: str  # The label file, relative to what the user gave.
    image_name: str  # As the file names it, with forward slashes.
    shapes: list[Shape]
    size_px: tuple[int, int] | None = None  # Width and height.
    flags: dict[str, bool] = field(default_factory=dict)
    extra: dict[str, Any] = field(default_factory=dict)  # Top-level keys unknown to us.
    image: Path | bytes | None = None  # Bytes were embedded, and so are not turned by their EXIF tag.
    own_file: bool = False  # The label file is for this picture alone.
    sequence: str | None = None  # Set by the formats that know about videos.
    frame: int | None = None  # Set where the format says it; otherwise it is the number in the name.
    local_ids: bool = False  # Its group ids mean nothing in other frames.

    def output_name(self) -> str:
        """What to call the picture. A LabelMe file's own name is surer than the `imagePath` inside it."""
        if not self.own_file:
            return self.image_name
        suffix = self.image.suffix if isinstance(self.image, Path) else posixpath.splitext(self.image_name)[1]
        return posixpath.splitext(self.file)[0] + (suffix if suffix.lower() in IMAGE_SUFFIXES else ".jpg")

    def size_or_extent_px(self) -> tuple[int, int]:
        if self.size_px:
            return self.size_px
        corners = [(1.0, 1.0)] + [instance.bounds_px[2:] for instance in instances(self.shapes)]
        return math.ceil(max(x for x, _ in corners)), math.ceil(max(y for _, y in corners))

    def save_image(self, folder: Path, stem: str | None = None) -> str:
        """Write the image, if there is one, under `image_name` or `stem`; return its path within `folder`."""
        own_stem, suffix = posixpath.splitext(self.image_name)
        data = None
        if isinstance(self.image, Path):
            data, suffix = self.image.read_bytes(), self.image.suffix
        elif self.image is not None:
            data, suffix = as_upright_file(self.image, self.image_name)
        name = (stem or own_stem) + suffix
        if data is not None:
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            (folder / name).write_bytes(data)
        return name

    def image_bytes(self) -> bytes:
        if self.image is None:
            raise InputError(f"{self.file} needs its image {self.image_name}, which was not found.")
        return self.image.read_bytes() if isinstance(self.image, Path) else self.image

    def load_rgb(self) -> NDArray[np.uint8]:
        return decode_rgb(self.image_bytes(), self.image_name, upright=isinstance(self.image, Path))

    def measure_image(self) -> None:
        """Take the size from the image, and refuse labels that were drawn on a picture of another size."""
        if self.image is None:
            return
        size_px = image_size(self.image, f"The image of {self.file}", upright=isinstance(self.image, Path))
        self.check_size(size_px, self.image_name)
        self.size_px = size_px

    def check_size(self, size_px: tuple[int, int], picture: str) -> None:
        if self.size_px not in (None, size_px):
            raise InputError(
                "{} was drawn on {}×{} pixels, but {} is {}×{}.".format(
                    self.file, *self.size_px or (), picture, *size_px
                )
            )


def folded(name: str) -> str:
    """A name as Windows and macOS compare it."""
    return unicodedata.normalize("NFC", name).casefold()


def name_before_number(stem: str) -> str:
    """`run2` for `run2_000030`."""
    return re.sub(r"[ _.(-]*[0-9]+[^0-9]*$", "", stem)


class UniqueNames:
    """Names that differ even where case does not count."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def take(self, name: str) -> str:
        folder, base = posixpath.split(name)
        unique, copy = name, 1
        while folded(unique) in self._taken:
            copy += 1
            unique = posixpath.join(folder, f"({copy}) {base}")  # In front: the last number is the frame.
        self._taken.add(folded(unique))
        return unique


def _files_under(root: Path, levels: int) -> Iterator[Path]:
    for parent, folders, names in os.walk(root):
        within = Path(parent).relative_to(root)
        folders[:] = [
            name for name in folders if len(within.parts) + 1 < levels and not is_clutter(Path(name))
        ]
        yield from (within / name for name in names if not is_clutter(Path(name)))


class Folder:
    """The files that the user gave. Names inside label files are looked up here, not on the disk.

    Only where the folder is the user's own (`trusted`) may a name lead out of it, as `../images/a.jpg` does.
    """

    def __init__(self, root: Path, *, trusted: bool = False, levels: int = 30) -> None:
        self.root = root
        self.name = root.name if trusted else ""
        self.trusted = trusted
        self.names = [path.as_posix() for path in in_natural_order(_files_under(root, levels))]
        self._images: dict[str, str] = {}
        self._images_by_name: dict[str, list[str]] = defaultdict(list)
        for name in self.with_suffix(*IMAGE_SUFFIXES):
            self._images[folded(name)] = name
            self._images_by_name[folded(posixpath.basename(name))].append(name)

    def with_suffix(self, *suffixes: str) -> list[str]:
        return [name for name in self.names if name.lower().endswith(suffixes)]

    def document(self, label_file: str, image_name: str, size_px: tuple[int, int] | None) -> Document:
        """An empty document for one of the pictures that a label file lists."""
        check_storable(image_name, label_file)
        document = Document(label_file, image_name.replace("\\", "/"), [], size_px)
        if not PurePosixPath(document.image_name).name.strip("."):
            raise InputError(f"{label_file} lists a picture without a name.")
        document.image = self.find_image(label_file, document.image_name)
        document.measure_image()
        return document

    def find_image(self, label_file: str, image_name: str) -> Path | None:
        """Where the file says, else beside it, else the only image whose path ends that way."""
        beside, base = posixpath.dirname(label_file), posixpath.basename(image_name)
        stated = posixpath.normpath(posixpath.join(beside, image_name))
        if name := self._images.get(folded(stated)):
            return self.root / name
        if (
            self.trusted
            and stated.lower().endswith(tuple(IMAGE_SUFFIXES))
            and os.path.isfile(self.root / stated)  # noqa: PTH113 (Path.is_file raises on a name that is too long)
        ):
            return self.root / stated
        if name := self._images.get(folded(posixpath.join(beside, base))):
            return self.root / name
        namesakes = self._images_by_name.get(folded(base), [])
        if len(namesakes) > 1:
            namesakes = [name for name in namesakes if folded(f"/{name}").endswith(folded(f"/{image_name}"))]
        if len(namesakes) > 1:
            namesakes = [name for name in namesakes if name.startswith(f"{beside}/")]
        return self.root / namesakes[0] if len(namesakes) == 1 else None

    def find_twin(self, label_file: str) -> Path | None:
        """The image that shares the label file's name, for pairs that were renamed together."""
        for suffix in sorted(IMAGE_SUFFIXES):
            if name := self._images.get(folded(str(PurePosixPath(label_file).with_suffix(suffix)))):
                return self.root / name
        return None
