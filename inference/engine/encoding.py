"""Writes pictures as an H.264 file that any player opens."""

from collections.abc import Iterable
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.video.stream import VideoStream
from numpy.typing import NDArray

_BT601 = 6  # What the conversion from RGB uses; untagged, players guess and may shift the colours.


def write_h264(path: Path, pictures: Iterable[tuple[int, NDArray[np.uint8]]], fps: float) -> None:
    """Each RGB picture has an even width and height, and comes with its time counted in frames."""
    rate = Fraction(fps).limit_denominator(1001)
    with av.open(path, "w") as container:
        # A faster preset lets a slowly turning texture lag behind, by half a degree on a small grain.
        stream: VideoStream = container.add_stream("libx264", rate, {"crf": "15", "preset": "veryfast"})
        stream.cctx.pix_fmt, stream.cctx.colorspace = "yuv420p", _BT601
        stream.cctx.thread_count = 1  # The same pictures then give the same bytes on any number of cores.
        for done, (tick, rgb) in enumerate(pictures):
            if done == 0:
                stream.cctx.height, stream.cctx.width = rgb.shape[:2]
            frame = av.VideoFrame.from_ndarray(rgb, "rgb24")
            frame.pts, frame.time_base = tick, 1 / rate
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
