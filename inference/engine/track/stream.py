"""Running the rigid tracker over a video in bounded memory."""

from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeVar

import numpy as np
import pyarrow as pa

from annotation.media import FrameSource
from inference.engine.options import AnalyseOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.results import POSES, ResultWriter
from inference.engine.segment import Segmenter
from inference.engine.track.masks import paint, write_mask
from inference.engine.track.moment import Moment
from inference.engine.track.tracker import RigidTracker

T = TypeVar("T")

CHUNK_FRAMES = 15
LOOK_BACK_FRAMES = 35
MEMORY_PIXELS = 200e6  # Frames in memory take about 3 bytes a pixel; large ones get a shorter look-back.


def read_ahead(items: Iterator[T], count: int) -> Iterator[tuple[T, bool]]:
    """Each item and whether it is the last, made on another thread up to `count` items early."""
    pool = ThreadPoolExecutor(1, "read-ahead")
    try:
        waiting = deque(pool.submit(next, items, None) for _ in range(count + 1))
        while (item := waiting.popleft().result()) is not None:
            waiting.append(pool.submit(next, items, None))
            yield item, waiting[0].result() is None
    finally:
        pool.shutdown(cancel_futures=True)


def track_rigid(
    source: FrameSource,
    segmenter: Segmenter,
    writer: ResultWriter,
    options: AnalyseOptions,
    on_progress: OnProgress,
) -> tuple[int, pa.Table]:
    """Write the poses and any masks. Returns the number of frames, and the tracks' shapes."""
    tracker = RigidTracker(segmenter)
    roster, ledger = tracker.roster, tracker.ledger
    share = min(
        MEMORY_PIXELS / (source.width_px * source.height_px) / (LOOK_BACK_FRAMES + 2 * CHUNK_FRAMES), 1
    )
    chunk, look_back = max(int(share * CHUNK_FRAMES), 1), max(int(share * LOOK_BACK_FRAMES), 2)

    def wants_mask(frame: int) -> bool:
        return options.masks_every is not None and frame % options.masks_every == 0

    def moments() -> Iterator[Moment]:
        for frame in source.frames():
            moment = Moment(frame, source.white_level)
            if tracker.is_due(frame.index) or wants_mask(frame.index):
                tracker.look(moment)
            yield moment

    with TemporaryDirectory(dir=writer.folder) as folder:
        sealed_path, masks = Path(folder) / "sealed.arrow", []
        frame_count = ready = 0
        with pa.ipc.new_stream(str(sealed_path), POSES) as sealed:
            for moment, last in read_ahead(moments(), chunk):
                tracker.update(moment, last)
                if not wants_mask(moment.index):
                    moment.sighting = None
                frame_count = moment.index + 1
                if last or len(tracker.moments) >= look_back + chunk:
                    released = tracker.release(len(tracker.moments) if last else chunk)
                    rows = ledger.seal(roster, released)
                    sealed.write_table(rows)
                    for old in released:
                        if old.sighting:
                            masks.append(Path(folder) / f"{old.index:06d}.npy")
                            np.save(masks[-1], paint(roster, old, old.sighting))
                    poses = ledger.resolve(rows)
                    writer.add_live(
                        ready, released[-1].index + 1, poses, ledger.grains(np.unique(poses["track_id"]))
                    )
                    ready = released[-1].index + 1
                    if not last:
                        tracker.forget()
                on_progress(
                    Progress(
                        "Tracking", frame_count, max(source.frame_count or 0, frame_count), frames_ready=ready
                    )
                )

        ledger.note(roster, np.flatnonzero(roster.tracks["id"]))
        ledger.rewind()
        with pa.OSFile(str(sealed_path)) as file:
            writer.write_poses(
                ledger.resolve(pa.Table.from_batches([batch])) for batch in pa.ipc.open_stream(file)
            )
        track_ids = ledger.track_ids(np.arange(roster.last_id + 1))
        for path in masks:
            (writer.folder / "masks").mkdir(exist_ok=True)
            write_mask(writer.folder / "masks" / f"{path.stem}.png", track_ids[np.load(path)])
    return frame_count, ledger.grains(np.flatnonzero(ledger.entries["started"]))
