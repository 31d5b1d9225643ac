"""Footage in which every frame shows its own number, as a row of black and white blocks."""

from fractions import Fraction

import av
import numpy as np

WIDTH, HEIGHT, BITS = 128, 48, 8


def picture(number):
    """The top half spells the number; the red corner below tells which way is up."""
    rgb = np.full((HEIGHT, WIDTH, 3), 110, np.uint8)
    rgb[: HEIGHT // 2] = np.repeat((number >> np.arange(BITS)) & 1, WIDTH // BITS)[None, :, None] * 255
    rgb[-16:, :16] = (220, 20, 20)
    return rgb


def number_of(pixels, white=255):
    if pixels.ndim == 3:
        assert pixels[-8, 8, 0] > 2 * int(pixels[-8, 8, 1]) or np.ptp(pixels[-8, 8]) == 0, "not upright"
        pixels = pixels[..., 1]
    step = pixels.shape[1] // BITS
    return sum(int(value > white / 2) << bit for bit, value in enumerate(pixels[8, step // 2 :: step]))


def write_clip(
    path,
    count=40,
    codec="libx264",
    rate=Fraction(30),
    options=None,
    times_ms=None,
    store=lambda rgb: rgb,
    tag=None,
    pix_fmt="yuv420p",
    container_options=None,
    sound_s=0,
):
    """`store` changes each picture on its way into the file, and `tag(stream)` says how to undo that."""
    with av.open(path, "w", options=container_options) as container:
        stream = container.add_stream(codec, rate, options or {})
        stream.cctx.height, stream.cctx.width = store(picture(0)).shape[:2]
        stream.cctx.pix_fmt = pix_fmt
        if times_ms:
            stream.cctx.time_base = Fraction(1, 1000)
        if tag:
            tag(stream)
        sound = container.add_stream("aac", 8000, layout="mono") if sound_s else None
        for number in range(count):
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(store(picture(number))), "rgb24")
            frame.pts, frame.time_base = (
                (times_ms[number], Fraction(1, 1000)) if times_ms else (number, 1 / rate)
            )
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
        if sound:
            silence = av.AudioFrame.from_ndarray(np.zeros((1, 8000 * sound_s), np.float32), "fltp", "mono")
            silence.sample_rate, silence.pts = 8000, 0
            container.mux([*sound.encode(silence), *sound.encode()])
    return path
