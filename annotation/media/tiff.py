"""The pixels of TIFF pages, whatever their layout."""

import logging
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import numpy as np
from tifffile import PHOTOMETRIC, TiffFile, TiffPage

from annotation.media.frame import Pixels, apply_exif_orientation, check_size
from granreview.errors import InputError

TIFF_SUFFIXES = {".tif", ".tiff"}

logging.getLogger("tifffile").setLevel(logging.CRITICAL)  # Damage is reported in one sentence of our own.


@contextmanager
def open_tiff(file: Path | BytesIO, name: str) -> Iterator[TiffFile]:
    try:
        # OME metadata can name other files, which must not be opened.
        with TiffFile(file, is_ome=False) as tiff:
            yield tiff
    except (
        ValueError,
        RuntimeError,
        OSError,
        LookupError,
        TypeError,
        ArithmeticError,
        struct.error,
    ) as error:
        raise InputError(f"{name} is damaged or is not a TIFF file.") from error


def page_pixels(page: TiffPage, name: str) -> Pixels:
    check_size(name, page.imagewidth, page.imagelength * page.imagedepth)
    if page.is_tiled:  # A tile is unpacked whole, however little of it the picture uses.
        check_size(f"A tile of {name}", page.tilewidth, page.tilelength * page.tiledepth)
    if page.dtype not in (np.uint8, np.uint16):
        raise InputError(f"{name} holds {page.dtype} pixels; save it with 8 or 16 unsigned bits.")
    if page.photometric == PHOTOMETRIC.SEPARATED or page.samplesperpixel > 4 or page.imagedepth > 1:
        raise InputError(f"{name} is neither grey nor RGB; save it as one of those.")
    pixels = page.asarray(maxworkers=1)
    if pixels.ndim == 3:
        pixels = np.moveaxis(pixels, page.axes.index("S"), -1)
        pixels = pixels[..., :3] if pixels.shape[2] >= 3 else pixels[..., 0]
    if page.photometric == PHOTOMETRIC.MINISWHITE:
        pixels = (1 << page.bitspersample) - 1 - pixels
    elif page.photometric == PHOTOMETRIC.PALETTE and page.colormap is not None:
        pixels = (page.colormap.T >> 8).astype(np.uint8)[pixels]
    return apply_exif_orientation(pixels, page.tags.valueof("Orientation", 1))
