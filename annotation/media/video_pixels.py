"""From a decoded video frame to an upright picture with square pixels."""

import threading
from dataclasses import dataclass

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter

from annotation.media.frame import Pixels, to_gray, turn_upright

_per_thread = threading.local()


def _convert(frame: av.VideoFrame, pixel_format: str) -> Pixels:
    # Setting a converter up costs more than using it, and one cannot be shared between threads.
    converter = _per_thread.__dict__.setdefault(pixel_format, VideoReformatter())
    return converter.reformat(frame, format=pixel_format, threads=1).to_ndarray()


def _has_luma_plane(pixel_format: av.VideoFormat) -> bool:
    name = pixel_format.name
    planar_yuv = name.startswith(("yuv", "nv")) and pixel_format.is_planar
    return (planar_yuv or name.startswith("gray")) and not pixel_format.is_big_endian and "f" not in name


@dataclass(frozen=True)
class PictureLayout:
    stored_size_px: tuple[int, int]
    square_size_px: tuple[int, int]
    orientation: tuple[bool, bool, bool]  # The arguments of `turn_upright`.
    interlaced: bool
    white_level: int

    @classmethod
    def of(cls, frame: av.VideoFrame, pixel_aspect: av.AVRational) -> PictureLayout:
        aspect = float(pixel_aspect or 1)
        # Always stretch and never shrink, so that no detail is lost.
        square = round(frame.width * max(aspect, 1)), round(frame.height / min(aspect, 1))
        orientation = (False, False, False)
        if (matrix := frame.side_data.get("DISPLAYMATRIX")) is not None:
            a, b, _, c, d = np.frombuffer(matrix, np.int32)[:5].tolist()
            orientation = (True, c < 0, b < 0) if abs(b) > abs(a) else (False, a < 0, d < 0)
        bits = max(8, frame.format.components[0].bits)
        if bits > 8 and not _has_luma_plane(frame.format):
            bits = 16
        return cls((frame.width, frame.height), square, orientation, frame.interlaced_frame, (1 << bits) - 1)

    @property
    def upright_size_px(self) -> tuple[int, int]:
        width_px, height_px = self.square_size_px
        return (height_px, width_px) if self.orientation[0] else (width_px, height_px)

    def notes(self) -> list[str]:
        notes = []
        if self.interlaced:
            notes.append(
                "The video is interlaced. Only the upper field of each frame is used, because the other "
                "was taken at a different moment; vertical detail is halved."
            )
        if self.square_size_px != self.stored_size_px:
            notes.append(
                "The video's pixels are not square, so it is stretched from {}×{} to {}×{}.".format(
                    *self.stored_size_px, *self.square_size_px
                )
            )
        return notes

    def rgb(self, frame: av.VideoFrame) -> Pixels:
        return self._upright(_convert(frame, "rgb24"))

    def gray(self, frame: av.VideoFrame) -> Pixels:
        deep = self.white_level > 255
        plane = frame.planes[0]
        if not _has_luma_plane(frame.format) or plane.line_size < 0:  # The latter is stored bottom row first.
            return self._upright(_convert(frame, "gray16le")) if deep else to_gray(self.rgb(frame))
        rows = np.frombuffer(memoryview(plane), np.uint16 if deep else np.uint8).reshape(frame.height, -1)
        # A copy, because the decoder predicts later frames from this memory.
        return self._upright(rows[:, : frame.width].copy())

    def _upright(self, pixels: Pixels) -> Pixels:
        if self.interlaced:
            field = pixels[::2].astype(np.uint32)
            between = (field + np.concatenate([field[1:], field[-1:]]) + 1) // 2
            pixels = pixels.copy()
            pixels[1::2] = between[: len(pixels) // 2]
        if self.square_size_px != self.stored_size_px:
            pixels = cv2.resize(pixels, self.square_size_px, interpolation=cv2.INTER_CUBIC)
        return turn_upright(pixels, *self.orientation)
