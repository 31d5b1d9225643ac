"""A run's review at its latest revision: the log, folded. A process keeps it and reads what is new."""

import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Literal

import numpy as np
from django.db.models import QuerySet
from numpy.typing import NDArray

from annotation.media.cursors import frame_at
from granreview.errors import Conflict
from granreview.prepared import prepared
from granreview.server.processes import let_thread_give_way
from inference.engine.chains.chains import Chains
from inference.engine.chains.edited import EditedResult
from inference.engine.chains.registration import Question, Registration, register
from inference.engine.chains.scan import Scan, scan_path
from inference.engine.chains.suspects import Suspect, find_suspects
from inference.engine.chains.tracklets import ROW, Tracklets
from inference.engine.results import Result
from inference.review.models import Entry
from inference.review.state import Delta, Stamp, Verdict
from inference.runs.models import Run

OPEN_RUNS = 16
NOT_UNDOABLE = ("undo", "redo", "sign_off", "reopen")

# Reaching a frame can mean decoding hundreds, on every core, and other people's edits should not wait.
_decoding = ThreadPoolExecutor(2, "decoding", let_thread_give_way)


@dataclass(frozen=True)
class Step:
    """An entry without its values."""

    revision: int
    actor_id: int
    actor: str
    created_at: datetime
    kind: str
    summary: str
    target: int | None
    track: int | None
    frame: int | None


@dataclass(frozen=True, eq=False)
class Ledger:
    store: _Store
    chains: Chains
    tracks: EditedResult
    state: Delta = field(default_factory=Delta)
    steps: tuple[Step, ...] = ()
    touched: dict[int, Step] = field(default_factory=dict)  # The latest edit of, or verdict on, each track.

    @property
    def revision(self) -> int:
        return len(self.steps)

    @property
    def sign_off(self) -> Stamp | None:
        return self.state.sign_off.get("run")

    @cached_property
    def undone(self) -> set[int]:
        latest = {step.target: step.kind for step in self.steps if step.target}
        return {revision for revision, kind in latest.items() if kind == "undo"}

    def values_of(self, keys: Delta) -> Delta:
        """What the review now holds where `keys` has anything."""
        now = Delta(
            **{name: {k: getattr(self.state, name).get(k) for k in t} for name, t in vars(keys).items()}
        )
        now.chains = {track: self.chains.all.get(track) for track in keys.chains}
        return now

    def staleness(self, track: int, calibration_revision: int) -> Literal["track", "calibration"] | None:
        """What has changed since the verdict. A rejection does not depend on the calibration."""
        if (verdict := self.state.verdicts.get(track)) is None:
            return None
        if verdict.version != (self.state.versions.get(track) or 0):
            return "track"
        moved = verdict.state == "approved" and verdict.calibration_revision != calibration_revision
        return "calibration" if moved else None

    def current_verdicts(self, calibration_revision: int) -> dict[int, Verdict]:
        return {
            track: verdict
            for track, verdict in self.state.verdicts.items()
            if verdict and track in self.chains.live and not self.staleness(track, calibration_revision)
        }

    def open_suspects(self, calibration_revision: int) -> list[Suspect]:
        """Those that nobody dismissed, and that concern a chain without a verdict."""
        dismissed = frozenset(mark for mark, holds in self.state.dismissed.items() if holds)
        decided = self.current_verdicts(calibration_revision).keys()
        with self.store.queue_lock:  # Everyone who watches asks at the same moment.
            suspects = _suspects(self.chains, self.store.scan, dismissed)
        return [each for each in suspects if not decided >= set(each.tracks)]


_suspects = lru_cache(maxsize=OPEN_RUNS)(find_suspects)


class _Store:
    def __init__(self, folder: Path, source_path: Path, _written_ns: int) -> None:
        self.tracklets = Tracklets(Result(folder))
        self.source_path = source_path
        self.lock, self.queue_lock = threading.Lock(), threading.Lock()
        chains = Chains(self.tracklets)
        self.empty = self.latest = Ledger(self, chains, EditedResult(chains))

    def offer(self, ledger: Ledger) -> None:
        with self.lock:
            self.latest = max(self.latest, ledger, key=lambda each: each.revision)

    @cached_property
    def scan(self) -> Scan:
        try:
            return Scan.load(self.tracklets)
        except FileNotFoundError:
            raise Conflict("The suspects of this run have not been found yet; wait for that job.") from None

    def register(self, question: Question) -> Registration | None:
        known = self.scan.findings.registrations
        if question.key not in known:
            before, after = _decoding.submit(self._grays, question.before, question.after).result()
            known[question.key] = register(question, before, after)
        return known[question.key]

    def _grays(self, *frames: int) -> list[NDArray[Any]]:
        return [frame_at(self.source_path, frame).gray() for frame in frames]


_store = lru_cache(maxsize=OPEN_RUNS)(_Store)


def is_scanned(run: Run) -> bool:
    return scan_path(run.folder).exists()


@prepared
def _stamps_from(run_id: int, revision: int) -> QuerySet[Entry, datetime]:
    return Entry.objects.filter(run=run_id, revision__gte=revision).values_list("created_at", flat=True)


def ledger_of(run: Run) -> Ledger:
    if not run.finished:
        raise Conflict("A run can be reviewed once its analysis has finished.")
    store = _store(run.folder, run.video.source_path, (run.folder / "result.json").stat().st_mtime_ns)
    ledger = store.latest
    if _stamps_from(run.pk, ledger.revision) == [step.created_at for step in ledger.steps[-1:]]:
        return ledger
    with store.lock:
        log, ledger = Entry.objects.filter(run=run), store.latest
        # What was read inside a transaction may have been rolled back since.
        if (
            ledger.steps
            and not log.filter(revision=ledger.revision, created_at=ledger.steps[-1].created_at).exists()
        ):
            ledger = store.empty
        new = log.filter(revision__gt=ledger.revision).select_related("actor").defer("before")
        store.latest = advanced(ledger, list(new))
        return store.latest


def advanced(ledger: Ledger, entries: list[Entry]) -> Ledger:
    if not entries:
        return ledger
    state, touched, steps, edited = ledger.state.copy(), dict(ledger.touched), list(ledger.steps), False
    for entry in entries:
        if entry.tracklet:
            ledger.store.tracklets.add(np.frombuffer(entry.tracklet, ROW))
        who = entry.actor_id, entry.actor.display_name, entry.created_at
        steps.append(
            Step(entry.revision, *who, entry.kind, entry.summary, entry.target, entry.track, entry.frame)
        )
        state.update(delta := Delta.load(entry.after))
        touched |= dict.fromkeys(delta.tracks, steps[-1])
        edited |= bool(delta.chains)
    chains = Chains(ledger.store.tracklets, state.chains) if edited else ledger.chains
    tracks = EditedResult(chains) if edited else ledger.tracks
    return Ledger(ledger.store, chains, tracks, state, tuple(steps), touched)
