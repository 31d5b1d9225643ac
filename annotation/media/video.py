"""A video file as footage. Frame n is the nth picture that decoding from the start gives."""

import threading
from bisect import bisect_right
from collections.abc import Iterator
from contextlib import contextmanager
from fractions import Fraction
from functools import partial
from itertools import chain, islice
from pathlib import Path

import av
from av.container import InputContainer

from annotation.media.frame import MAX_PIXELS, Frame, check_size
from annotation.media.index import NO_STAMP, FrameIndex
from annotation.media.video_pixels import PictureLayout
from granreview.errors import InputError

VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".avi", ".mkv", ".webm", ".mts", ".m2ts", ".ts"}

# FFmpeg goes by content, not by name: a playlist called clip.mp4 would have it open other files and hosts.
_OPEN_OPTIONS = {"format_whitelist": "mov,avi,matroska,mpegts", "protocol_whitelist": "file"}
_SEEK_ATTEMPTS = 3


class VideoFile:
    frame_count: int | None

    def __init__(self, path: Path) -> None:
        self.path = path
        self.index = FrameIndex.beside(path)
        self._index_lock = threading.Lock()
        with self._open() as (container, stream):
            first = next(self._decode(container, stream), None)
            if first is None:
                raise InputError(f"{path.name} holds no frames.")
            self._layout = PictureLayout.of(first, stream.sample_aspect_ratio)
            self.rate = _fraction(stream.guessed_rate or stream.average_rate, unknown=25)
            self._tick_s = _fraction(stream.time_base, unknown=1)
            # AVI stores no presentation times, and those that FFmpeg makes up for B-frames are out of order.
            self._has_clock = not (container.format.name == "avi" and stream.cctx.has_b_frames)
            estimate = stream.frames or round(_declared_duration_s(container, stream) * self.rate)
        self.frame_count = len(self.index.stamps) or estimate or None
        self.width_px, self.height_px = self._layout.upright_size_px
        check_size(path.name, self.width_px, self.height_px)
        self.white_level = self._layout.white_level
        self.notes = self._layout.notes()

    def frames(self, start: int = 0, stop: int | None = None) -> Iterator[Frame]:
        if (stop is not None and start >= stop) or (self.index.complete and start >= len(self.index.stamps)):
            return
        for number, decoded in self._numbered_from(start):
            if (decoded.width, decoded.height) != self._layout.stored_size_px:
                raise InputError(f"{self.path.name} changes its picture size at frame {number}.")
            if number >= start:
                rgb, gray = partial(self._layout.rgb, decoded), partial(self._layout.gray, decoded)
                yield Frame(number, self.index.times_s[number], rgb, gray)
            if number + 1 == stop:
                return

    def _numbered_from(self, start: int) -> Iterator[tuple[int, av.VideoFrame]]:
        """From `start` or earlier. A seek counts only if it lands on a keyframe that the index knows."""
        index = self.index
        keyframes = index.keyframes[: bisect_right(index.keyframes, start)]
        for keyframe in [number for number in keyframes[::-1][:_SEEK_ATTEMPTS] if number > 0] + [0]:
            with self._open() as (container, stream):
                frames = self._decode(container, stream)
                if keyframe:
                    landed = self._seek(container, stream, frames, keyframe)
                    if landed is None:
                        continue
                    frames = chain([landed], frames)
                for number, decoded in enumerate(frames, keyframe):
                    self._record(number, decoded)
                    yield number, decoded
                index.complete = True
                self.frame_count = len(index.stamps)
                return

    def _seek(
        self,
        container: InputContainer,
        stream: av.VideoStream,
        frames: Iterator[av.VideoFrame],
        keyframe: int,
    ) -> av.VideoFrame | None:
        stamp = self.index.stamps[keyframe]
        if stamp == NO_STAMP or self.index.stamps.count(stamp) > 1:
            return None
        try:
            container.seek(stamp, stream=stream)
            for decoded in islice(frames, keyframe + 1):
                if decoded.key_frame and decoded.pts is not None and decoded.pts >= stamp:
                    return decoded if decoded.pts == stamp else None
        except av.FFmpegError, InputError:  # It landed between keyframes; an earlier start will tell.
            pass
        return None

    def _record(self, number: int, decoded: av.VideoFrame) -> None:
        index = self.index
        stamp = NO_STAMP if decoded.pts is None else decoded.pts
        with self._index_lock:
            if number < len(index.stamps):
                if index.stamps[number] != stamp:
                    raise InputError(
                        f"{self.path.name} gives a different frame {number} each time it is read."
                    )
                return
            index.times_s.append(self._time_s(number, stamp))
            index.stamps.append(stamp)
            if decoded.key_frame:
                index.keyframes.append(number)

    def _time_s(self, number: int, stamp: int) -> float:
        if number == 0:
            return 0.0
        origin, previous_s = self.index.stamps[0], self.index.times_s[-1]
        if not self._has_clock or NO_STAMP in (stamp, origin):
            return float(number / self.rate)
        time_s = (stamp - origin) * self._tick_s
        # Matroska rounds times to milliseconds, which would put a ripple of several percent on every speed.
        on_the_beat_s = round(time_s * self.rate) / self.rate
        if abs(on_the_beat_s - time_s) < self._tick_s and float(on_the_beat_s) > previous_s:
            time_s = on_the_beat_s
        return float(time_s) if float(time_s) > previous_s else previous_s + float(1 / self.rate)

    @contextmanager
    def _open(self) -> Iterator[tuple[InputContainer, av.VideoStream]]:
        name = self.path.name
        try:
            container = av.open(f"file:{self.path}", container_options=dict(_OPEN_OPTIONS))
        except av.FFmpegError as error:
            raise InputError(
                f"{name} is damaged, cut short, or not an MP4, MOV, AVI, MKV or WebM video."
            ) from error
        with container:
            stream = container.streams.best("video")
            if not isinstance(stream, av.VideoStream):
                raise InputError(f"{name} has no video track, or is cut short.")
            if stream.cctx is None:
                raise InputError(
                    f"{name} uses a video codec that cannot be decoded; save it as H.264 or FFV1."
                )
            check_size(name, stream.cctx.width, stream.cctx.height)
            stream.cctx.options = {"max_pixels": str(MAX_PIXELS)}
            stream.cctx.thread_type = "AUTO"
            yield container, stream

    def _decode(self, container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
        """Refuses damage, which FFmpeg would paper over with pixels from other frames."""
        tick_s, origin = float(stream.time_base or 0), stream.start_time or 0
        reached_s = 0.0

        def damage(what: str) -> InputError:
            return InputError(
                f"{self.path.name} is {what} at {reached_s:.1f} s; copy it again from its source."
            )

        try:
            for packet in container.demux(stream):
                if packet.is_corrupt:
                    raise damage("cut short or damaged")
                if packet.pts is not None:
                    reached_s = max(reached_s, (packet.pts - origin + (packet.duration or 0)) * tick_s)
                elif packet.size == 0 and packet.dts is not None:
                    continue
                for decoded in stream.decode(packet):
                    if decoded.is_corrupt:
                        raise damage("damaged")
                    yield decoded
        except av.FFmpegError as error:
            raise damage("damaged") from error
        slack_s = max(0.2, 5 / (stream.average_rate or 25)) + max(0, origin * tick_s)
        if reached_s < _declared_duration_s(container, stream) - slack_s:
            raise damage("cut short")


def _fraction(ratio: av.AVRational, unknown: int) -> Fraction:
    return Fraction(ratio.numerator, ratio.denominator) if ratio else Fraction(unknown)


def _declared_duration_s(container: InputContainer, stream: av.VideoStream) -> float:
    """How long the header says that the picture runs, or 0. Sound may run longer, so it must not count."""
    if container.format.name == "avi" and stream.time_base:  # FFmpeg scales `duration` to a short file.
        return float(stream.frames * stream.time_base)
    if stream.duration and stream.time_base:
        return float(stream.duration * stream.time_base)
    if len(container.streams) == 1 and container.duration:
        return container.duration / av.time_base
    try:
        hours, minutes, seconds = map(float, stream.metadata["DURATION"].split(":"))
    except KeyError, ValueError:
        return 0.0
    return hours * 3600 + minutes * 60 + seconds
