"""Running the rigid tracker over a video in bounded memory."""

import time

import numpy as np
import pyarrow as pa

from annotation.media import Frame, FrameSource
from inference.engine.options import AnalyseOptions
from inference.engine.progress import OnProgress, Progress
from inference.engine.results import ResultWriter
from inference.engine.segment import Segmenter
from inference.engine.threads import read_ahead
from inference.engine.track import checkpoint
from inference.engine.track.anchoring import anchored_rows, edges_of
from inference.engine.track.bands import Bands
from inference.engine.track.masks import paint, write_mask
from inference.engine.track.moment import Moment
from inference.engine.track.spool import Spool
from inference.engine.track.tracker import RigidTracker

CHUNK_FRAMES = 15
LOOK_BACK_FRAMES = 35
MEMORY_PIXELS = 200e6  # Frames in memory take about 3 bytes a pixel; large ones get a shorter look-back.
CHECKPOINT_GAP_S = 60  # Early in a run they come sooner, as the time spent grows.


def track_rigid(
    source: FrameSource,
    segmenter: Segmenter,
    writer: ResultWriter,
    options: AnalyseOptions,
    on_progress: OnProgress,
) -> tuple[int, pa.Table]:
    """Write the poses and any masks. Returns the number of frames, and the tracks' shapes."""
    tracker, spool, saved = RigidTracker(segmenter), Spool(writer.work), writer.work / "checkpoint.npz"
    roster, ledger = tracker.roster, tracker.ledger
    share = min(
        MEMORY_PIXELS / (source.width_px * source.height_px) / (LOOK_BACK_FRAMES + 2 * CHUNK_FRAMES), 1
    )
    chunk, look_back = max(int(share * CHUNK_FRAMES), 1), max(int(share * LOOK_BACK_FRAMES), 2)

    def wants_mask(frame: int) -> bool:
        return options.masks_every is not None and frame % options.masks_every == 0

    spent: list[Bands] = []

    def prepare(frame: Frame) -> Moment:
        try:
            bands = spent.pop()
        except IndexError:
            bands = None
        moment = Moment(frame, source.white_level, bands)
        if wants_mask(frame.index) or tracker.is_due(frame.index):
            tracker.look(moment)
        return moment

    def seal(count: int) -> int:
        released = tracker.release(count)
        start, stop, rows = released[0].index, released[-1].index + 1, ledger.seal(roster, released)
        spool.add_block(start, rows, edges_of(roster, released))
        for old in released:
            if old.sighting and wants_mask(old.index):
                spool.add_mask(old.index, paint(roster, old, old.sighting))
        spent.extend(old.bands for old in released)
        poses = ledger.poses(ledger.resolve(rows))
        writer.add_live(start, stop, poses, ledger.grains(np.unique(poses["track_id"])))
        return stop

    if saved.exists():
        checkpoint.restore(tracker, saved, lambda start, stop: map(prepare, source.frames(start, stop)))
    ready = tracker.moments[0].index if tracker.moments else 0
    frame_count = ready + len(tracker.moments)
    spool.drop_from(ready)
    began_s = next_save_s = time.monotonic()
    for moment, last in read_ahead(source.frames(frame_count), prepare, chunk):
        tracker.update(moment, last)
        frame_count = moment.index + 1
        if last:
            ready = seal(len(tracker.moments))
        elif len(tracker.moments) >= look_back + chunk:
            ready = seal(chunk)
            tracker.forget()
            if (now_s := time.monotonic()) >= next_save_s:
                checkpoint.save(tracker, saved)
                next_save_s = now_s + min(8 * (now_s - began_s), CHECKPOINT_GAP_S)
        total = max(source.frame_count or 0, frame_count)
        on_progress(Progress("Tracking", frame_count, total, frames_ready=ready))

    ledger.note(roster, np.flatnonzero(roster.tracks["id"]))
    writer.write_poses(map(ledger.poses, anchored_rows(ledger, spool, (source.width_px, source.height_px))))
    track_ids = ledger.track_ids(np.arange(roster.last_id + 1))
    for frame, tracklets in spool.masks():
        (writer.folder / "masks").mkdir(exist_ok=True)
        write_mask(writer.folder / "masks" / f"{frame:06d}.png", track_ids[tracklets])
    return frame_count, ledger.grains(np.flatnonzero(ledger.entries["started"]))
