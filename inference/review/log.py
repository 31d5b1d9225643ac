"""Appending to a run's review log, and undoing. Every action of this app ends in `Turn.commit`."""

from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone

from annotation.models import Video
from granreview.errors import Conflict, InputError
from granreview.events import record_event
from granreview.models import User
from inference.review.ledger import NOT_UNDOABLE, Ledger, Step, advanced, ledger_of
from inference.review.lifecycle import lock_review
from inference.review.models import Entry
from inference.review.state import Delta, Stamp
from inference.review.table import Json, header, track_rows
from inference.runs.models import Run

ROWS_IN_AN_EVENT = 200


def check_open(ledger: Ledger) -> None:
    if ledger.sign_off:
        raise Conflict(f"{ledger.sign_off.by} has signed this run off; a supervisor must reopen it first.")


def check_seen(ledger: Ledger, tracks: Iterable[int], revision: int) -> None:
    """Refuses to act on a track that has changed, or been judged, since the revision that the sender saw."""
    if revision > ledger.revision:
        raise Conflict(f"This run has no revision {revision}; reload the page.")
    for track in tracks:
        if (step := ledger.touched.get(track)) and step.revision > revision:
            raise Conflict(f"{_told(step, track)} meanwhile, so nothing was changed; look at it again.")


def _told(step: Step, track: int) -> str:
    return f"{step.actor} changed track {track} (“{step.summary}”)"


class Turn:
    """One person's hold on a review, within a transaction."""

    def __init__(self, run: Run, actor: User) -> None:
        self.run, self.actor, self.review = run, actor, lock_review(run)
        self.ledger = ledger_of(run)
        revisions = Video.with_binned.values_list("calibration_revision", flat=True)
        self.calibration_revision = revisions.get(pk=run.video_id)

    def stamp(self) -> Stamp:
        return Stamp(
            self.actor.display_name,
            timezone.now().isoformat(),
            self.ledger.revision,
            self.calibration_revision,
        )

    def check_calibration(self, seen: int) -> None:
        if seen != self.calibration_revision:
            raise Conflict(
                "The calibration or the capture rate has changed meanwhile; look at the curves again."
            )

    def commit(
        self,
        kind: str,
        summary: str,
        delta: Delta,
        *,
        track: int | None = None,
        frame: int | None = None,
        target: int | None = None,
        tracklet: bytes | None = None,
    ) -> Json:
        """Returns the change, as its event has it."""
        revision = self.ledger.revision + 1
        if target is None:
            delta.versions = dict.fromkeys(delta.chains, revision)
        entry = Entry.objects.create(
            run=self.run,
            revision=revision,
            actor=self.actor,
            kind=kind,
            summary=summary[:400],
            target=target,
            track=next(iter(delta.tracks), None) if track is None else track,
            frame=frame,
            before=self.ledger.values_of(delta).dump(),
            after=delta.dump(),
            tracklet=tracklet,
        )
        ledger = self.ledger = advanced(self.ledger, [entry])
        transaction.on_commit(lambda: ledger.store.offer(ledger))
        self._tally()
        rows = track_rows(ledger, delta.tracks, self.calibration_revision)
        change = header(ledger, self.calibration_revision) | {
            "run": self.run.pk,
            "video": self.run.video_id,
            "summary": summary,
            "moved": bool(delta.chains),
            "tracks": rows if len(rows) <= ROWS_IN_AN_EVENT else None,
            "gone": [track for track in delta.chains if track not in ledger.chains.all],
        }
        record_event("review.changed", self.run.project_id, self.actor, **change)
        return change

    def _tally(self) -> None:
        review, ledger = self.review, self.ledger
        verdicts = ledger.current_verdicts(self.calibration_revision).values()
        states = Counter(verdict.state for verdict in verdicts)
        review.approvers = Counter(verdict.by for verdict in verdicts if verdict.state == "approved")
        review.signed_off_by = ledger.sign_off.by if ledger.sign_off else ""
        review.tracks, review.approved, review.rejected = (
            len(ledger.chains.live),
            states["approved"],
            states["rejected"],
        )
        review.stale = (
            sum(bool(ledger.state.verdicts.get(track)) for track in ledger.chains.live) - states.total()
        )
        review.calibration_revision, review.signed_off = self.calibration_revision, bool(ledger.sign_off)
        review.save()


@contextmanager
def taking_turn(run: Run, actor: User, *, even_if_signed: bool = False) -> Iterator[Turn]:
    with transaction.atomic():
        turn = Turn(run, actor)
        if not even_if_signed:
            check_open(turn.ledger)
        yield turn


def next_to_undo(ledger: Ledger, actor: User) -> int | None:
    """Each person undoes their own steps, latest first."""
    for step in reversed(ledger.steps):
        revision = (
            step.target if step.kind == "redo" else None if step.kind in NOT_UNDOABLE else step.revision
        )
        if step.actor_id == actor.pk and revision and revision not in ledger.undone:
            return revision
    return None


def next_to_redo(ledger: Ledger, actor: User) -> int | None:
    for step in reversed(ledger.steps):
        if step.actor_id == actor.pk and step.kind != "redo" and step.target in ledger.undone:
            return step.target
        if step.actor_id == actor.pk and step.kind not in NOT_UNDOABLE:
            break
    return None


def revert(run: Run, actor: User, *, redo: bool, revision: int, target: int | None = None) -> Json:
    """Undoes or redoes the entry `target`, or else the actor's own next one."""
    kind = "redo" if redo else "undo"
    with taking_turn(run, actor) as turn:
        ledger = turn.ledger
        target = target or (next_to_redo if redo else next_to_undo)(ledger, actor)
        entry = Entry.objects.filter(run=run, revision=target or 0).exclude(kind__in=NOT_UNDOABLE).first()
        if entry is None or (entry.revision in ledger.undone) != redo:
            raise InputError(f"There is nothing to {kind}.")
        expected, wanted = Delta.load(entry.after), Delta.load(entry.before)
        if redo:
            expected, wanted = wanted, expected
        check_seen(ledger, wanted.tracks, revision)
        now = ledger.values_of(expected)
        approved = ledger.current_verdicts(turn.calibration_revision)
        for track in wanted.tracks:
            changed = any(
                getattr(now, t).get(track) != getattr(expected, t).get(track) for t in ("chains", "verdicts")
            )
            judged = (
                track in wanted.chains and track in approved and approved[track].revision >= entry.revision
            )
            if changed or judged:
                raise Conflict(f"{_told(ledger.touched[track], track)} after that; undo that first.")
        summary = f"{kind.capitalize()}: {entry.summary}"
        return turn.commit(kind, summary, wanted, track=entry.track, frame=entry.frame, target=entry.revision)
