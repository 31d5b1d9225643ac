"""Running one of the papers' trackers over a video in bounded memory: segment each frame, then link."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import Protocol

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from annotation.media import Frame, FrameSource
from inference.engine.options import AnalyseOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.published.cue_trackers import IouTracker, MemoryTracker
from inference.engine.published.deep_sort import DeepSort
from inference.engine.published.detections import Detections
from inference.engine.published.detector import Detector
from inference.engine.published.estimates import Rows
from inference.engine.published.settings import RunSettings
from inference.engine.results import OUTLINED_POSES, ResultWriter
from inference.engine.segment import Segmenter
from inference.engine.track.masks import write_mask

CHUNK_FRAMES = 15


class Tracker(Protocol):
    confirm_frames: int  # A track counts once it has been seen in this many frames running.

    def update(self, found: Detections) -> NDArray[np.int64]:
        """Each detection's track, by numbers that only grow, or 0 for none."""


@dataclass(frozen=True)
class Linked:
    index: int
    time_s: float | None
    found: Detections
    ids: NDArray[np.int64]


def pair(
    segmenter: Segmenter, name: str, settings: RunSettings
) -> tuple[Callable[[Frame], Detections], Tracker]:
    """A tracker, and how to get its detections. It is given appearance only by its own method's network."""
    own = segmenter if isinstance(segmenter, Detector) else None
    tracker: Tracker = DeepSort(settings) if name == "deepsort" else IouTracker(settings)
    if own and name == "masktrack":
        tracker = MemoryTracker(settings, own.network.settings.hidden)

    def detect(frame: Frame) -> Detections:
        if not own:
            return Detections.around(segmenter.segment(frame.rgb()))
        found = own.next_frame(frame.rgb())
        return found if name == "masktrack" or own.network.descriptor else replace(found, features=None)

    return detect, tracker


def confirmed(frames: Iterable[Linked], confirm_frames: int) -> Iterator[Linked]:
    """Hold frames back until their new tracks are confirmed or dropped, and number the tracks from 1."""
    numbers: dict[int, int] = {}
    waiting: deque[Linked] = deque()

    def confirm() -> None:
        lasting = set(waiting[0].ids.tolist()).intersection(*(later.ids.tolist() for later in waiting))
        for track_id in sorted(lasting - {0}):
            numbers.setdefault(track_id, len(numbers) + 1)

    def numbered(frame: Linked) -> Linked:
        return replace(frame, ids=np.array([numbers.get(one, 0) for one in frame.ids.tolist()], np.int64))

    count = 0
    for count, frame in enumerate(frames, 1):
        waiting.append(frame)
        if count >= confirm_frames:
            confirm()
            yield numbered(waiting.popleft())
    if 0 < count < confirm_frames:  # A photograph would otherwise have no tracks at all.
        confirm()
    yield from map(numbered, waiting)


def track_published(
    source: FrameSource,
    segmenter: Segmenter,
    tracker_name: str,
    settings: RunSettings,
    writer: ResultWriter,
    options: AnalyseOptions,
    on_progress: OnProgress,
) -> tuple[int, pa.Table]:
    """Write the poses and any masks. Returns the number of frames, and the tracks' shapes."""
    detect, tracker = pair(segmenter, tracker_name, settings)
    rows, ready = Rows(bisecting=tracker_name != "deepsort"), 0

    def report(done: int) -> None:
        on_progress(Progress("Tracking", done, max(source.frame_count or 0, done), frames_ready=ready))

    def linked() -> Iterator[Linked]:
        for frame in source.frames():
            found = detect(frame)
            yield Linked(frame.index, frame.time_s, found, tracker.update(found))
            report(frame.index + 1)

    def poses() -> Iterator[pa.Table]:
        for frame in confirmed(linked(), tracker.confirm_frames):
            if options.masks_every and frame.index % options.masks_every == 0:
                (writer.folder / "masks").mkdir(exist_ok=True)
                write_mask(
                    writer.folder / "masks" / f"{frame.index:06d}.png", np.r_[0, frame.ids][frame.found.ids]
                )
            yield rows.add(frame.index, frame.time_s, frame.found, frame.ids)

    def blocks() -> Iterator[pa.Table]:
        nonlocal ready
        frames = poses()
        while chunk := list(islice(frames, CHUNK_FRAMES)):
            block = pa.concat_tables(chunk).combine_chunks()
            writer.add_live(
                ready, ready + len(chunk), block, rows.grains(np.unique(block["track_id"]).tolist())
            )
            ready += len(chunk)
            yield block

    writer.write_poses(blocks(), OUTLINED_POSES)
    report(ready)
    return ready, rows.grains()
