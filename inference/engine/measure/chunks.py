"""Re-cuts a stream of poses into chunks that carry the frames a filter needs on either side."""

from collections.abc import Iterable, Iterator

import numpy as np
import pyarrow as pa

from inference.engine.results import POSES

_CHUNK_ROWS = 60_000
_CHUNK_FRAMES = 2000  # The filter keeps one set of weights for each frame of a chunk.


def frames_between(poses: pa.Table, start: int, stop: int) -> pa.Table:
    first, last = np.searchsorted(poses["frame"].to_numpy(), [start, stop])
    return poses.slice(first, last - first)


def only_tracks(blocks: Iterable[pa.Table], track_ids: Iterable[int]) -> Iterable[pa.Table]:
    wanted = np.fromiter(track_ids, np.int32)
    return (block.filter(np.isin(block["track_id"].to_numpy(), wanted)) for block in blocks)


def by_frame(tables: Iterable[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
    for table in tables:
        frames, starts, counts = np.unique(table["frame"].to_numpy(), return_index=True, return_counts=True)
        for frame, start, count in zip(frames.tolist(), starts, counts, strict=True):
            yield frame, table.slice(start, count)


def with_context(blocks: Iterable[pa.Table], context_frames: int) -> Iterator[tuple[pa.Table, slice]]:
    """Yields poses and which of their rows are new; the others lie within `context_frames` of those."""
    held, done = POSES.empty_table(), 0
    stream = (block for block in blocks if block.num_rows)
    ended = False
    while not ended:
        block = next(stream, None)
        ended = block is None
        if block is not None:
            held = pa.concat_tables([held, block]) if held.num_rows else block
        frames = held["frame"].to_numpy().astype(np.int64)
        while (first := int(np.searchsorted(frames, done))) < len(frames):
            start = frames[first]
            by_rows = frames[first + _CHUNK_ROWS] + 1 if first + _CHUNK_ROWS < len(frames) else np.inf
            stop = int(max(min(by_rows, start + _CHUNK_FRAMES), start + context_frames))
            if not ended and stop + context_frames > frames[-1] + 1:
                break
            low, last, high = np.searchsorted(frames, [start - context_frames, stop, stop + context_frames])
            yield held.slice(low, high - low), slice(first - low, last - low)
            done = stop
        held = held.slice(int(np.searchsorted(frames, done - context_frames)))
