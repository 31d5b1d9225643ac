"""The tracker's whole state in one file, from which an interrupted analysis carries on exactly."""

import zlib
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from granreview.replacing import replacing
from inference.engine.track.grain import FIT, GRAIN
from inference.engine.track.ledger import ENTRY
from inference.engine.track.moment import ROW, Moment
from inference.engine.track.roster import TRACK
from inference.engine.track.tracker import RigidTracker

# What a moment holds besides its rows. Its pixels are read from the video again.
NOTES = np.dtype([("index", "i8"), ("checked", "?"), ("clarity", "f8"), ("blur", "f8"), ("checksum", "u4")])


def save(tracker: RigidTracker, path: Path) -> None:
    roster, ledger, lamp = tracker.roster, tracker.ledger, tracker.locator.lamp
    notes = [(one.index, one.checked, one.clarity, one.blur, _checksum(one)) for one in tracker.moments]
    with replacing(path) as partial, partial.open("wb") as file:
        np.savez(
            file,
            notes=np.array(notes, NOTES),
            rows=np.stack([moment.rows(roster) for moment in tracker.moments], dtype=ROW),
            grains=roster.grains,
            fits=roster.fits,
            tracks=roster.tracks,
            last_id=roster.last_id,
            entries=ledger.entries,
            labels=np.array([*ledger.labels], str),
            lamp_table=lamp.table,
            lamp_sums=lamp.sums,
            spare_looks=tracker.spare_looks,
        )


def restore(tracker: RigidTracker, path: Path, moments_of: Callable[[int, int], Iterator[Moment]]) -> None:
    """Fill a new tracker, unless the video no longer has the frames that it had then."""
    roster, ledger, lamp = tracker.roster, tracker.ledger, tracker.locator.lamp
    with np.load(path) as stored:
        notes = stored["notes"]
        moments = list(moments_of(int(notes["index"][0]), int(notes["index"][-1]) + 1))
        if [_checksum(moment) for moment in moments] != notes["checksum"].tolist():
            return
        # The file forgets that records are aligned, and kernels would be compiled anew for them.
        roster.grains, roster.fits = stored["grains"].view(GRAIN), stored["fits"].view(FIT)
        roster.tracks = stored["tracks"].view(TRACK)
        roster.last_id, tracker.spare_looks = int(stored["last_id"]), float(stored["spare_looks"])
        ledger.entries = stored["entries"].view(ENTRY)
        ledger.labels = {label: number for number, label in enumerate(stored["labels"].tolist())}
        lamp.table, lamp.sums = stored["lamp_table"], stored["lamp_sums"]
        for moment, note, rows in zip(moments, notes, stored["rows"], strict=True):
            if note["checked"]:
                tracker.look(moment)
            moment.frame, moment.checked = None, bool(note["checked"])
            moment.clarity, moment.blur = float(note["clarity"]), float(note["blur"])
            moment.rows(roster)[:] = rows
    tracker.moments.extend(moments)


def _checksum(moment: Moment) -> int:
    return zlib.crc32(moment.bands.values[moment.bands.layout[2, 0] :].data)
