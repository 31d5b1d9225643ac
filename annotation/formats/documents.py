"""One picture's labels as a file gave them, and the search for that picture."""

import os
import posixpath
import unicodedata
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.formats.shapes import Shape
from annotation.media.images import IMAGE_SUFFIXES, decode_rgb, image_size, in_natural_order, is_clutter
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
    sequence: str | None = None  # Set, with `frame`, where the format itself says that this is video.
    frame: int | None = None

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


class Folder:
    """The files that the user gave. Names inside label files are looked up here, not on the disk.

    Only where the folder is the user's own (`trusted`) may a name lead out of it, as `../images/a.jpg` does.
    """

    def __init__(self, root: Path, *, trusted: bool = False) -> None:
        self.root = root
        self.trusted = trusted
        found = (Path(folder, name).relative_to(root) for folder, _, names in os.walk(root) for name in names)
        self.names = [path.as_posix() for path in in_natural_order(found) if not is_clutter(path)]
        self._images: dict[str, str] = {}
        self._images_by_name: dict[str, list[str]] = defaultdict(list)
        for name in self.with_suffix(*IMAGE_SUFFIXES):
            self._images[folded(name)] = name
            self._images_by_name[folded(posixpath.basename(name))].append(name)

    def with_suffix(self, *suffixes: str) -> list[str]:
        return [name for name in self.names if name.lower().endswith(suffixes)]

    def find_image(self, label_file: str, image_name: str) -> Path | None:
        """Where the file says, else beside it, else the only image whose path ends that way."""
        beside, base = posixpath.dirname(label_file), posixpath.basename(image_name)
        stated = posixpath.normpath(posixpath.join(beside, image_name))
        if name := self._images.get(folded(stated)):
            return self.root / name
        if self.trusted and stated.lower().endswith(tuple(IMAGE_SUFFIXES)) and os.path.isfile(self.root / stated):
            return self.root / stated
        if name := self._images.get(folded(posixpath.join(beside, base))):
            return self.root / name
        namesakes = self._images_by_name.get(folded(base), [])
        if len(namesakes) > 1:
            namesakes = [name for name in namesakes if folded(f"/{name}").endswith(folded(f"/{image_name}"))]
        return self.root / namesakes[0] if len(namesakes) == 1 else None

    def find_twin(self, label_file: str) -> Path | None:
        """The image that shares the label file's name, for pairs that were renamed together."""
        for suffix in sorted(IMAGE_SUFFIXES):
            if name := self._images.get(folded(str(PurePosixPath(label_file).with_suffix(suffix)))):
                return self.root / name
        return None
