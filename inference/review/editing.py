"""Editing tracks and dismissing suspects."""

from collections.abc import Sequence

import numpy as np

from granreview.errors import Conflict, InputError
from granreview.jobs import start_job
from granreview.models import Job, User
from inference.engine.chains.chain import LAST_FRAME, Chain, Join, Segment
from inference.engine.chains.chains import Changes
from inference.engine.chains.edits import Edit, Editor, describe, resampled
from inference.engine.chains.poses import bridges_of, rows_of
from inference.engine.chains.tracklets import Tracklets
from inference.review.ledger import Ledger, ledger_of
from inference.review.log import check_open, check_seen, taking_turn
from inference.review.state import Delta
from inference.review.table import Json
from inference.runs.models import Run


def _try(ledger: Ledger, edit: Edit, revision: int) -> Changes:
    check_open(ledger)
    check_seen(ledger, edit.tracks, revision)
    return Editor(ledger.chains, ledger.store.register).apply(edit)


def apply_edit(run: Run, actor: User, edit: Edit, revision: int) -> Json:
    _try(ledger_of(run), edit, revision)  # Decodes any pictures that it needs before the database is locked.
    with taking_turn(run, actor) as turn:
        delta = Delta(chains=_try(turn.ledger, edit, revision))
        frame = min((link.first for link in edit.links), default=edit.first or None)
        return turn.commit(edit.kind, describe(edit), delta, frame=frame)


def preview_edit(run: Run, edit: Edit, revision: int) -> Json:
    """The frames that the edit would change, and what else the reviewer should know first."""
    ledger = ledger_of(run)
    changes, tracklets = _try(ledger, edit, revision), ledger.chains.tracklets
    before = ledger.values_of(Delta(chains=changes)).chains
    frames = np.concatenate(
        [_changed_frames(tracklets, before[track], new) for track, new in changes.items()]
    )
    old = {
        (each.tracklet, each.first, each.join)
        for chain in before.values()
        if chain
        for each in chain.segments
    }
    joins = [
        each
        for chain in changes.values()
        if chain and not chain.deleted
        for each in chain.segments
        if each.join != Join.NONE and (each.tracklet, each.first, each.join) not in old
    ]
    warnings = [
        f"The pictures do not confirm the join at frame {each.first}"
        + (", so the rotation after it stays empty." if each.extra_sd_deg is None else ".")
        for each in joins
        if each.join == Join.MOTION
    ]
    warnings += [
        f"There is no angle to carry over the join at frame {each.first}, "
        "so the rotation after it becomes empty."
        for each in joins
        if each.join == Join.PICTURES and each.extra_sd_deg is None and _has_angles(tracklets, each)
    ]
    verdicts = ledger.current_verdicts(run.video.calibration_revision)
    warnings += [
        f"Track {track} was {verdicts[track].state} by {verdicts[track].by}; this makes that stale."
        for track in changes
        if track in verdicts
    ]
    return {
        "revision": ledger.revision,
        "summary": describe(edit),
        "first": int(frames.min()) if len(frames) else edit.first,
        "last": int(frames.max()) if len(frames) else edit.first,
        "confirmed": bool(joins) and all(each.join == Join.PICTURES for each in joins),
        "warnings": list(dict.fromkeys(warnings))[:4],
    }


def _has_angles(tracklets: Tracklets, segment: Segment) -> bool:
    rows = tracklets.rows(segment.tracklet, segment.first, segment.last)
    return bool(np.isfinite(rows["rotation_sd_deg"]).any())


def _changed_frames(tracklets: Tracklets, old: Chain | None, new: Chain | None) -> np.ndarray:
    """Those that gain a row, lose it or have it moved. A merged track's count for the one that took it."""
    tables = []
    for chain in (old, new):
        pieces = (
            [rows_of(tracklets, chain), bridges_of(tracklets, chain)] if chain and not chain.deleted else []
        )
        poses = np.full((tracklets.summary.frame_count, 4), -np.inf)
        for rows in pieces:
            poses[rows["frame"]] = np.column_stack(
                [rows[name] for name in ("track_id", "x_px", "y_px", "angle_deg")]
            )
        tables.append(poses)
    differs = (tables[0] != tables[1]).any(axis=1)
    return np.flatnonzero(differs if new else np.zeros(0))


def start_following(run: Run, actor: User, revision: int, *, edit: Edit, label: str = "") -> Job:
    """Adds a grain outlined in frame `edit.first`, or extends a track. The job makes the edit."""
    ledger = ledger_of(run)
    check_open(ledger)
    check_seen(ledger, edit.tracks, revision)
    if edit.kind == "add":
        centre, _ = resampled(edit.outline_px)
        width_px, height_px = run.video.size_px
        if edit.first >= run.video.frame_count or not (
            0 < centre.real < width_px and 0 < centre.imag < height_px
        ):
            raise InputError("The outline must lie within a picture of the video.")
        title = f"Add a grain in frame {edit.first}"
    elif len(edit.tracks) == 1 and ledger.chains.get(edit.tracks[0]):
        title = describe(edit)
    else:
        raise InputError("Choose one track for this.")
    return start_job(
        "follow",
        run.project,
        actor,
        title=title,
        run=run.pk,
        video=run.video_id,
        revision=revision,
        track=edit.tracks[0] if edit.kind == "extend" else None,
        backwards=edit.last != LAST_FRAME,
        frame=edit.first,
        outline_px=edit.outline_px,
        label=label or next((chain.label for chain in ledger.chains.live.values()), "grain"),
    )


def dismiss(
    run: Run, actor: User, revision: int, *, keys: Sequence[str] = (), kind: str | None = None
) -> Json:
    """Dismisses the suspects with these keys, or all of one kind."""
    ledger_of(run).open_suspects(run.video.calibration_revision)  # Found before the database is locked.
    with taking_turn(run, actor) as turn:
        open_now = turn.ledger.open_suspects(turn.calibration_revision)
        chosen = [each for each in open_now if each.key in keys or each.lead.kind == kind]
        if not chosen:
            raise Conflict("That suspect has been dealt with meanwhile.")
        check_seen(turn.ledger, [track for each in chosen for track in each.tracks], revision)
        lead = chosen[0].lead
        summary = f"Dismiss: {lead.reason}" if len(chosen) == 1 else f"Dismiss {len(chosen):,} suspects"
        delta = Delta(dismissed={mark: True for each in chosen for mark in each.marks})
        return turn.commit("dismiss", summary, delta, track=lead.tracks[0], frame=max(lead.before, 0))
