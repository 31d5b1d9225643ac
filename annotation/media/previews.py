"""What the browser shows of footage: a proxy to play, a thumbnail, a filmstrip and stills."""

from collections.abc import Callable
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np
from av.video.reformatter import VideoReformatter
from numpy.typing import NDArray

from annotation.media.frame import FrameSource

PROXY_SIDE_PX = 1920
THUMBNAIL_SIDE_PX = 480
FILMSTRIP_TILES = 20
_TILE_SIDE_PX = 160
_BT601 = 6  # What the conversion from RGB uses; untagged, browsers assume BT.709 and shift the colours.


def jpeg(rgb: NDArray[np.uint8], quality: int = 95) -> bytes:
    full_chroma = [cv2.IMWRITE_JPEG_SAMPLING_FACTOR, cv2.IMWRITE_JPEG_SAMPLING_FACTOR_444]
    options = [cv2.IMWRITE_JPEG_QUALITY, quality, *full_chroma]
    return cv2.imencode(".jpg", cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), options)[1].tobytes()


def _fitted_px(width_px: int, height_px: int, side_px: int) -> tuple[int, int]:
    """Even numbers, as H.264 needs."""
    scale = min(1, side_px / max(width_px, height_px))
    return max(2, round(width_px * scale / 2) * 2), max(2, round(height_px * scale / 2) * 2)


def _shrunk(rgb: NDArray[np.uint8], side_px: int) -> NDArray[np.uint8]:
    size_px = _fitted_px(rgb.shape[1], rgb.shape[0], side_px)
    return np.asarray(cv2.resize(rgb, size_px, interpolation=cv2.INTER_AREA), np.uint8)


def write_thumbnail(rgb: NDArray[np.uint8], folder: Path) -> None:
    (folder / "thumbnail.jpg").write_bytes(jpeg(_shrunk(rgb, THUMBNAIL_SIDE_PX), 85))


def write_previews(source: FrameSource, folder: Path, fps: int, on_frame: Callable[[int], None]) -> int:
    """Read every frame once, for the proxy and the small pictures; return how many there were.

    The proxy has one frame for each of the source's, at a constant rate, so frame n lasts from n / fps.
    """
    width_px, height_px = _fitted_px(source.width_px, source.height_px, PROXY_SIDE_PX)
    converter = VideoReformatter()
    # One array from the start: small ones made between the frames keep the frames' memory from being reused.
    tile_px = _fitted_px(source.width_px, source.height_px, _TILE_SIDE_PX)
    tiles = np.zeros((8 * FILMSTRIP_TILES, *tile_px[::-1], 3), np.uint8)
    kept, tile_every, count = 0, 1, 0
    with av.open(folder / "proxy.mp4", "w", options={"movflags": "+faststart"}) as proxy:
        options = {"preset": "superfast", "crf": "21", "g": "10", "bf": "0", "sc_threshold": "0"}
        stream = proxy.add_stream("libx264", fps, options)
        assert isinstance(stream, av.VideoStream)
        stream.cctx.width, stream.cctx.height, stream.cctx.pix_fmt = width_px, height_px, "yuv420p"
        stream.cctx.colorspace = _BT601
        for frame in source.frames():
            if frame.index == 0:
                write_thumbnail(frame.rgb(), folder)
            if frame.index % tile_every == 0:
                tiles[kept] = _shrunk(frame.rgb(), _TILE_SIDE_PX)
                kept += 1
                if kept == len(tiles):  # The length is not known beforehand.
                    kept, tile_every = kept // 2, tile_every * 2
                    tiles[:kept] = tiles[::2]
            picture = av.VideoFrame.from_ndarray(frame.rgb(), "rgb24")
            picture = converter.reformat(picture, width_px, height_px, "yuv420p", interpolation="AREA")
            picture.pts, picture.time_base = frame.index, Fraction(1, fps)
            proxy.mux(stream.encode(picture))
            count = frame.index + 1
            on_frame(count)
        proxy.mux(stream.encode())
    chosen = [tiles[int((at + 0.5) * kept / FILMSTRIP_TILES)] for at in range(FILMSTRIP_TILES)]
    (folder / "filmstrip.jpg").write_bytes(jpeg(np.hstack(chosen), 80))
    return count
