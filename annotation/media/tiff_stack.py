"""A multi-page TIFF as footage."""

import struct
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from tifffile import TiffFile, TiffPage

from annotation.media.frame import Frame, Pixels, white_level_of
from annotation.media.tiff import open_tiff, page_pixels
from granreview.errors import InputError


class TiffStack:
    frame_count: int | None

    def __init__(self, path: Path) -> None:
        self.path = path
        self.notes: list[str] = []
        with open_tiff(path, path.name) as tiff:
            self._page_offsets = _page_offsets(tiff, path.name)
            first = page_pixels(tiff.pages.first, path.name)
            imagej = tiff.imagej_metadata or {}
            if imagej.get("channels", 1) > 1 or min(imagej.get("slices", 1), imagej.get("frames", 1)) > 1:
                raise InputError(f"{path.name} interleaves channels or slices; save one of them over time.")
            self._count = max(len(self._page_offsets), imagej.get("images", 1))
        self.height_px, self.width_px = first.shape[:2]
        self._dtype = first.dtype
        self.frame_count = self._count
        self.white_level = white_level_of([first, *map(self._read, {self._count // 2, self._count - 1})])

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        for index in range(self._count)[start:stop]:
            yield Frame.of_pixels(index, partial(self._read, index), self.white_level)

    def _read(self, index: int) -> Pixels:
        name = f"Page {index + 1} of {self.path.name}"
        with open_tiff(self.path, name) as tiff:
            if len(self._page_offsets) == self._count:
                tiff.filehandle.seek(self._page_offsets[index])
                page = TiffPage(tiff, index)
            else:  # Past 4 GB, ImageJ describes the first page only and lets the others follow it.
                page = tiff.pages.first
                page.dataoffsets = tuple(offset + index * page.nbytes for offset in page.dataoffsets)
            pixels = page_pixels(page, name)
        if pixels.shape[:2] != (self.height_px, self.width_px) or pixels.dtype != self._dtype:
            raise InputError(f"{name} differs from the first page in size or bit depth.")
        return pixels


def _page_offsets(tiff: TiffFile, name: str) -> list[int]:
    tiff.pages.useframes = True
    pages = list(tiff.pages)
    # tifffile takes a broken chain of pages for a shorter stack; a whole chain ends in 0.
    tiff.filehandle.seek(tiff.pages.next_page_offset or 0)
    if struct.unpack(tiff.tiff.offsetformat, tiff.filehandle.read(tiff.tiff.offsetsize))[0]:
        raise InputError(f"{name} is damaged or cut short after {len(pages)} pages; copy it again.")
    return [page.offset for page in pages]
