"""Single frames on demand. Decoders are left where they stopped, so stepping does not seek each time."""

import gc
import threading
from collections import deque
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

from annotation.media import open_source
from annotation.media.frame import Frame
from annotation.media.video import VideoFile
from granreview.errors import InputError

_OPEN_VIDEOS = 3
_CURSORS_PER_VIDEO = 2
_KEPT_PIXELS = 24_000_000  # By each cursor, in frames that it has just passed.
_IDLE_S = 300


class _Cursor:
    def __init__(self, frames: Iterator[Frame], start: int, keep: int) -> None:
        self.frames = frames
        self.next_index = start
        self.recent: deque[Frame] = deque(maxlen=keep)

    @property
    def first_index(self) -> int:
        return self.next_index - len(self.recent)


class _Reader:
    def __init__(self, path: Path) -> None:
        self._source = open_source(path)
        self._keep = min(16, max(2, _KEPT_PIXELS // (self._source.width_px * self._source.height_px)))
        self._cursors: deque[_Cursor] = deque(maxlen=_CURSORS_PER_VIDEO)
        self._lock = threading.Lock()

    def frame(self, index: int) -> Frame | None:
        if not isinstance(self._source, VideoFile):
            return next(self._source.frames(index), None)
        with self._lock:
            cursor = self._take_cursor(self._source, index)
            while cursor.next_index <= index:
                if (frame := next(cursor.frames, None)) is None:
                    return None
                cursor.recent.append(frame)
                cursor.next_index += 1
            self._cursors.append(cursor)
            return cursor.recent[index - cursor.first_index]

    def _take_cursor(self, source: VideoFile, index: int) -> _Cursor:
        keyframe = source.index.keyframe_before(index)
        for cursor in sorted(self._cursors, key=lambda cursor: -cursor.first_index):
            if cursor.first_index <= index and keyframe <= cursor.next_index + self._keep:
                self._cursors.remove(cursor)
                return cursor
        # The frames just before it must be decoded anyway, and are wanted next by someone stepping back.
        start = max(keyframe, index - self._keep + 1)
        return _Cursor(source.frames(start), start, self._keep)


_reader = lru_cache(maxsize=_OPEN_VIDEOS)(_Reader)
_opening = threading.Lock()
_used = threading.Event()


@cache
def _start_closing_idle_readers() -> None:
    """Decoders and their frames can hold hundreds of megabytes, and Windows deletes no open file."""

    def close_when_idle() -> None:
        while _used.wait():
            _used.clear()
            if not _used.wait(_IDLE_S):
                _reader.cache_clear()
                gc.collect()  # A container and its streams refer to each other.

    threading.Thread(target=close_when_idle, daemon=True).start()


def frame_at(path: Path, index: int) -> Frame:
    """For footage that never changes on disk."""
    with _opening:
        _start_closing_idle_readers()
        _used.set()
        reader = _reader(path)
    if (frame := reader.frame(index)) is None:
        raise InputError(f"{path.name} has no frame {index}.")
    return frame
