"""Reading footage in another order than from start to end."""

from collections.abc import Iterable, Iterator

from annotation.media.frame import Frame, FrameSource
from granreview.errors import InputError

_WORTH_A_SEEK = 250  # Frames.
_BACKWARD_PIXELS = 100_000_000  # Of frames held at once, to play backwards.


def frames_between(source: FrameSource, first: int, last: int) -> Iterator[Frame]:
    """Both included; backwards if `last` comes before `first`."""
    if first <= last:
        yield from source.frames(first, last + 1)
        return
    block = max(2, min(_WORTH_A_SEEK, _BACKWARD_PIXELS // (source.width_px * source.height_px)))
    for stop in range(first + 1, last, -block):
        yield from reversed(list(source.frames(max(last, stop - block), stop)))


def read_frames(source: FrameSource, wanted: Iterable[int]) -> Iterator[Frame]:
    """In rising order, seeking only where that saves time."""
    frames: Iterator[Frame] = iter(())
    position = -_WORTH_A_SEEK - 1
    for index in sorted(set(wanted)):
        if index - position > _WORTH_A_SEEK:
            frames = source.frames(index)
        if (found := next((frame for frame in frames if frame.index == index), None)) is None:
            raise InputError(f"The video has no frame {index}, though its analysis does; analyse it again.")
        yield found
        position = index
