"""Single images, and sequences of them in natural order."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from io import BytesIO
from itertools import pairwise
from pathlib import Path, PurePath

import imagecodecs
import numpy as np
from natsort import natsorted, ns
from numpy.typing import NDArray
from PIL import ExifTags, Image

from annotation.media.frame import (
    MAX_PIXELS,
    Frame,
    Pixels,
    apply_exif_orientation,
    check_size,
    to_rgb,
    white_level_of,
)
from annotation.media.tiff import TIFF_SUFFIXES, open_tiff, page_pixels
from granreview.errors import InputError

IMAGE_SUFFIXES = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".pgm", ".ppm"} | TIFF_SUFFIXES
MAX_IMAGE_BYTES = 2**30
_PILLOW_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "PPM", "TIFF")
_DEEP_COLOUR_PNG = (b"\x10\x02", b"\x10\x06")  # Bit depth and colour type, at byte 24.


def is_clutter(path: PurePath) -> bool:
    """What file managers and archivers leave behind. `path` is relative to the user's folder."""
    return any(
        part.startswith(".") or part.lower() in ("__macosx", "thumbs.db", "desktop.ini")
        for part in path.parts
    )


def in_natural_order[AnyPath: PurePath](paths: Iterable[AnyPath]) -> list[AnyPath]:
    return natsorted(sorted(paths), alg=ns.IGNORECASE | ns.PATH)


def images_in(folder: Path) -> list[Path]:
    return in_natural_order(
        path
        for path in folder.iterdir()
        if path.suffix.lower() in IMAGE_SUFFIXES and not is_clutter(PurePath(path.name)) and path.is_file()
    )


def number_in(name: str) -> int | None:
    """The last number in a file's name, without its folders and suffix: 30 in `run2/clip_000030.mp4`."""
    numbers = re.findall(r"[0-9]+", PurePath(name).stem)
    return int(numbers[-1]) if numbers and len(numbers[-1]) < 19 else None


@contextmanager
def _open_image(file: Path | BytesIO, name: str) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=_PILLOW_FORMATS) as image:
            check_size(name, *image.size)
            yield image
    except Image.DecompressionBombError as error:
        raise InputError(f"{name} is over the limit of {MAX_PIXELS // 10**6} megapixels.") from error
    except (OSError, ValueError, SyntaxError, IndexError, imagecodecs.PngError) as error:
        raise InputError(f"{name} is damaged or is not a JPEG, PNG, TIFF, BMP, PGM or WebP image.") from error


def image_size(file: Path | bytes, name: str, *, upright: bool = True) -> tuple[int, int]:
    """Width and height, from the header alone."""
    with _open_image(file if isinstance(file, Path) else BytesIO(file), name) as image:
        # Pillow has already turned a TIFF's size, and decodes a whole PNG to look for late EXIF.
        tagged = upright and image.format != "TIFF" and "exif" in image.info
        turned = tagged and image.getexif().get(ExifTags.Base.Orientation) in (5, 6, 7, 8)
        return (image.height, image.width) if turned else image.size


def as_upright_file(data: bytes, name: str) -> tuple[bytes, str]:
    """An embedded image, which EXIF does not turn, as a file that opens the same way; and its suffix."""
    with _open_image(BytesIO(data), name) as image:
        tagged = "exif" in image.info and image.getexif().get(ExifTags.Base.Orientation, 1) != 1
        suffix = {"JPEG": ".jpg", "MPO": ".jpg", "TIFF": ".tif"}.get(
            image.format or "", f".{image.format}".lower()
        )
    if tagged:
        return bytes(imagecodecs.png_encode(decode_image(data, name, upright=False))), ".png"
    return data, suffix


def decode_image(data: bytes, name: str, *, upright: bool = True) -> Pixels:
    """Grey or RGB pixels at the file's own depth."""
    if data[:2] in (b"II", b"MM"):
        with open_tiff(BytesIO(data), name) as tiff:
            if sum(not page.aspage().is_reduced for page in tiff.pages[:2]) > 1:
                raise InputError(f"{name} has several pages; add it on its own, as a stack.")
            return page_pixels(tiff.pages.first, name)
    with _open_image(BytesIO(data), name) as image:
        if image.format == "PNG" and data[24:26] in _DEEP_COLOUR_PNG:  # Pillow would drop the low byte.
            pixels = imagecodecs.png_decode(data)[..., :3]
        elif image.mode.startswith("I"):
            pixels = np.array(image, np.uint16)
        else:
            pixels = np.array(image.convert("L" if image.mode in ("1", "L", "LA") else "RGB"))
        orientation = image.getexif().get(ExifTags.Base.Orientation, 1) if upright else 1
    return apply_exif_orientation(pixels, orientation)


def read_image(path: Path) -> Pixels:
    if path.stat().st_size > MAX_IMAGE_BYTES:
        raise InputError(f"{path.name} is over the limit of {MAX_IMAGE_BYTES >> 30} GB for one image.")
    return decode_image(path.read_bytes(), path.name)


def decode_rgb(data: bytes, name: str, *, upright: bool = True) -> NDArray[np.uint8]:
    pixels = decode_image(data, name, upright=upright)
    return to_rgb(pixels, white_level_of([pixels]))


class ImageSequence:
    frame_count: int | None

    def __init__(self, paths: list[Path]) -> None:
        self.paths = paths
        self.frame_count = len(paths)
        first = read_image(paths[0])
        self.height_px, self.width_px = first.shape[:2]
        self._dtype = first.dtype
        others = {len(paths) // 2, len(paths) - 1} - {0} if first.dtype == np.uint16 else set()
        self.white_level = white_level_of([first, *map(self._read, others)])
        self.notes = _numbering_notes(paths)

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        for index in range(len(self.paths))[start:stop]:
            yield Frame.of_pixels(index, partial(self._read, index), self.white_level)

    def _read(self, index: int) -> Pixels:
        path = self.paths[index]
        pixels = read_image(path)
        height_px, width_px = pixels.shape[:2]
        if (width_px, height_px) != (self.width_px, self.height_px):
            raise InputError(
                f"{path.name} is {width_px}×{height_px} pixels, but {self.paths[0].name} is "
                f"{self.width_px}×{self.height_px}; the frames of one sequence must be the same size."
            )
        if pixels.dtype != self._dtype:
            raise InputError(f"{path.name} and {self.paths[0].name} differ in bit depth.")
        return pixels


def _numbering_notes(paths: list[Path]) -> list[str]:
    numbers = [number for path in paths if (number := number_in(path.name)) is not None]
    steps = [after - before for before, after in pairwise(numbers)]
    if len(numbers) < len(paths) or len(set(steps)) < 2:
        return []
    usual = max(set(steps), key=steps.count)
    at = next(at for at, step in enumerate(steps) if step != usual)
    return [
        f"The numbering jumps from {paths[at].name} to {paths[at + 1].name}. The images count as evenly "
        "spaced in time, so speeds are wrong wherever one is missing."
    ]
