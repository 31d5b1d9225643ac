"""What every kind of footage offers: upright frames, numbered from 0."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol

import cv2
import numpy as np
from numpy.typing import NDArray

from granreview.errors import InputError

MAX_PIXELS = 80_000_000

Pixels = NDArray[Any]  # (H, W) or (H, W, 3), uint8 or uint16.


class Frame:
    """One upright picture. Pixels are made when first asked for, on any thread; do not write to them."""

    def __init__(
        self,
        index: int,
        time_s: float | None,
        load_rgb: Callable[[], NDArray[np.uint8]],
        load_gray: Callable[[], Pixels],
    ) -> None:
        self.index = index
        self.time_s = time_s  # The file's own clock, from 0. Images have none.
        self._load_rgb = load_rgb
        self._load_gray = load_gray
        self._rgb: NDArray[np.uint8] | None = None
        self._gray: Pixels | None = None

    @classmethod
    def of_pixels(cls, index: int, load: Callable[[], Pixels], white_level: int = 255) -> Frame:
        """A frame without a time. `white_level` is the value that `rgb` shows as 255."""
        return cls(index, None, lambda: to_rgb(load(), white_level), lambda: to_gray(load()))

    def rgb(self) -> NDArray[np.uint8]:
        """(H, W, 3)."""
        if self._rgb is None:
            self._rgb = self._load_rgb()
        return self._rgb

    def gray(self) -> Pixels:
        """(H, W) at the source's full depth, uint8 or uint16. For YUV video, the luma plane as stored."""
        if self._gray is None:
            self._gray = self._load_gray()
        return self._gray


class FrameSource(Protocol):
    width_px: int
    height_px: int
    frame_count: int | None  # An estimate, until a video has been read to its end.
    white_level: int  # The largest value that `Frame.gray` is expected to hold.
    notes: list[str]  # What was done to the pictures, or looks odd, for the user to read.

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        """Frames `start` to `stop` (exclusive). Several iterators may be open at once."""
        ...


def check_size(name: str, width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_PIXELS:
        raise InputError(
            f"{name} is {width_px}×{height_px} pixels, over the limit of {MAX_PIXELS // 10**6} megapixels."
        )


def white_level_of(samples: Iterable[Pixels]) -> int:
    """Full scale of the fewest bits that hold the samples: cameras put 10 or 12 bits in 16-bit files."""
    return (1 << max(8, *(int(pixels.max()).bit_length() for pixels in samples))) - 1


def to_rgb(pixels: Pixels, white_level: int, black_level: int = 0) -> NDArray[np.uint8]:
    if pixels.dtype != np.uint8 or (black_level, white_level) != (0, 255):
        levels = np.arange(np.iinfo(pixels.dtype).max + 1) - black_level
        table = np.rint(np.clip(levels * 255 / (white_level - black_level), 0, 255)).astype(np.uint8)
        pixels = table[pixels]
    return np.asarray(pixels if pixels.ndim == 3 else cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB), np.uint8)


def to_gray(pixels: Pixels) -> Pixels:
    return pixels if pixels.ndim == 2 else cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY)


def turn_upright(pixels: Pixels, transpose: bool, mirror_x: bool, mirror_y: bool) -> Pixels:
    """Any of the eight orientations: transposed first, then mirrored."""
    if transpose:
        pixels = cv2.transpose(pixels)
    return np.ascontiguousarray(pixels[:: -1 if mirror_y else 1, :: -1 if mirror_x else 1])


def apply_exif_orientation(pixels: Pixels, orientation: int) -> Pixels:
    return turn_upright(
        pixels, orientation in (5, 6, 7, 8), orientation in (2, 3, 6, 7), orientation in (3, 4, 7, 8)
    )
