"""The footage with its chains drawn on it: a video, a montage, and the PDF's picture."""

from collections.abc import Callable, Iterator
from itertools import groupby
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from inference.engine.encoding import write_h264
from inference.engine.measure.chunks import by_frame
from inference.engine.measure.placing import centres_of
from inference.engine.results import POSES
from inference.reports.documents import fonts
from inference.reports.subject import Subject

_SIDE_PX = (960, 1920)  # Smaller footage is enlarged so that ids can be read.
_TILE_PX = 800
_MONTAGE = (3, 2)
_SUBPIXEL_BITS = 4
_COLOURS = [(86, 180, 233), (230, 159, 0), (31, 192, 150), (240, 228, 66), (204, 121, 167), (124, 140, 255)]
_SUSPECT = (255, 70, 70)


class Overlay:
    def __init__(self, subject: Subject) -> None:
        self.subject, self.measurer = subject, subject.measurer()
        self.frames = range(int(subject.survey.first_frame.min()), int(subject.survey.last_frame.max()) + 1)
        self.source = subject.video.open()

    def still(self, frame: int, side_px: int = 1100) -> Image.Image:
        poses = self.subject.only_wanted([self.subject.tracks.window(frame, frame + 1)[0]])
        picture = next(self.source.frames(frame, frame + 1))
        poses_here = next(self.measurer.placer.select(poses), POSES.empty_table())
        return Image.fromarray(self._draw(picture.rgb(), frame, picture.time_s, poses_here, side_px))

    def write_montage(self, out: Path) -> None:
        columns, rows = _MONTAGE
        frames = np.unique(np.linspace(self.frames[0], self.frames[-1], columns * rows).round().astype(int))
        tiles = [self.still(int(frame), _TILE_PX) for frame in frames]
        width, height = (side + 6 for side in tiles[0].size)
        size = (width * min(columns, len(tiles)) - 6, height * -(-len(tiles) // columns) - 6)
        montage = Image.new("RGB", size, "white")
        for at, tile in enumerate(tiles):
            montage.paste(tile, (at % columns * width, at // columns * height))
        montage.save(out, "PNG")

    def write_video(self, out: Path, on_frame: Callable[[int, int], None]) -> None:
        """One frame for each of the source's, at the rate that the viewer plays."""
        side_px = int(np.clip(max(self.subject.video.size_px), *_SIDE_PX))

        def pictures() -> Iterator[tuple[int, NDArray[np.uint8]]]:
            blocks = self.subject.only_wanted(self.subject.tracks.blocks())
            coming = by_frame(self.measurer.placer.select(blocks))
            frame, poses = next(coming)
            for done, picture in enumerate(self.source.frames(self.frames.start, self.frames.stop)):
                while frame < picture.index:
                    frame, poses = next(coming, (self.frames.stop, poses))
                shown = poses if frame == picture.index else POSES.empty_table()
                yield done, self._draw(picture.rgb(), picture.index, picture.time_s, shown, side_px)
                on_frame(done + 1, len(self.frames))

        write_h264(out, pictures(), self.subject.video.proxy_fps)

    def _draw(
        self, rgb: NDArray[np.uint8], frame: int, file_s: float | None, poses: pa.Table, side_px: int
    ) -> NDArray[np.uint8]:
        size = np.array(rgb.shape[1::-1])
        scaled = np.maximum(np.rint(size * side_px / size.max() / 2).astype(int) * 2, 2)
        how = cv2.INTER_AREA if side_px < size.max() else cv2.INTER_CUBIC
        canvas = cv2.resize(rgb, scaled.tolist(), interpolation=how)
        ids, seen = (
            poses["track_id"].to_numpy(),
            centres_of(poses)[:, None] + self.measurer.shapes.outlines_seen(poses),
        )
        outlines = np.stack([seen.real, -seen.imag], axis=-1) * (scaled / size) - 0.5
        turns = ~np.isnan(poses["rotation_sd_deg"].to_numpy())
        for track, outline, doubt, has_turn in zip(
            ids, outlines, poses["doubt"].to_numpy(), turns, strict=True
        ):
            colour, middle = _SUSPECT if doubt else _COLOURS[track % len(_COLOURS)], outline.mean(axis=0)
            tick = [np.array([outline[0], (outline[0] + middle) / 2])] if has_turn else []
            lines = [np.rint(line * 2**_SUBPIXEL_BITS).astype(np.int32) for line in (outline, *tick)]
            width_px = np.ptp(outline, axis=0).min()
            cv2.polylines(canvas, lines, True, colour, 2 if width_px > 40 else 1, cv2.LINE_AA, _SUBPIXEL_BITS)
            if width_px > 22:
                _write_id(canvas, str(track), middle)
        return np.vstack([canvas, self._caption(int(scaled[0]), frame, file_s)]).astype(np.uint8)

    def _caption(self, width_px: int, frame: int, file_s: float | None) -> NDArray[np.uint8]:
        source, measurer = self.subject.provenance, self.measurer
        time_s = (
            measurer.clock.times_s(np.array(frame), np.array(file_s, float))
            - measurer.calibration.time_zero_s
        )
        when = f"Frame {frame}" + (f" · {time_s:.3f} s" if np.isfinite(time_s) else "")
        text = f"{'DRAFT · ' if source.draft else ''}{when} · unfiltered · {source.video_name}"
        strip = Image.new("RGB", (width_px, 2 * max(width_px // 64, 14)), (25, 25, 27))
        pen, left = ImageDraw.Draw(strip), 10.0
        for cjk, letters in groupby(
            " ".join(text.split()), fonts.needs_cjk
        ):  # Neither font has every letter.
            path, face = (fonts.CJK, fonts.CJK_FACE) if cjk else (fonts.REGULAR, 0)
            part, font = "".join(letters), ImageFont.truetype(path, strip.height * 0.52, face)
            pen.text((left, strip.height * 0.7), part, "#e6e6e7", font, "ls")
            left += font.getlength(part)
        return np.asarray(strip)


def _write_id(canvas: NDArray[Any], text: str, middle: NDArray[np.float64]) -> None:
    style = (cv2.FONT_HERSHEY_SIMPLEX, 0.42)
    (width, height), _ = cv2.getTextSize(text, *style, 1)
    left, bottom = int(middle[0] - width / 2), int(middle[1] + height / 2)
    backing = canvas[
        max(bottom - height - 1, 0) : max(bottom + 3, 0), max(left - 2, 0) : max(left + width + 2, 0)
    ]
    backing[:] = backing * 0.4
    cv2.putText(canvas, text, (left, bottom), *style, (255, 255, 255), 1, cv2.LINE_AA)
