"""Batches of edits that may arrive late, twice, or after someone else's.

A shape's version is the name of the batch that last wrote it. The sender chose that name, so it can base
one batch on another without waiting for an answer, and nobody else's write can be mistaken for its own.
"""

import hashlib
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from pydantic_core import from_json

from annotation.labels import store
from annotation.labels.store import Record
from annotation.models import Change, LabelledFrame, StoredShape, Video
from granreview.errors import InputError
from granreview.models import User
from granreview.prepared import prepared


@dataclass(frozen=True)
class Edit:
    id: str
    base: str | None  # The version that the sender saw; None for a new shape.
    shape: Record | None  # None deletes.


@prepared
def _changes_named(labelled_id: int, batch: str) -> QuerySet[Change]:
    return Change.objects.filter(labelled_frame=labelled_id, batch=batch)


@transaction.atomic
def apply_edits(
    video: Video, frame: int, actor: User, batch: str, edits: list[Edit], summary: str = ""
) -> Change:
    if len({edit.id for edit in edits}) < len(edits):
        raise InputError("A batch may edit each shape only once.")
    labelled = store.lock_frame(video, frame)
    if earlier := _changes_named(labelled.pk, batch):
        return earlier[0]
    current = {
        uid: from_json(text) for uid, text in store.texts(labelled, (edit.id for edit in edits)).items()
    }
    rivals = _rivals(labelled) if labelled.rival_count else {}
    absent = {edit.base for edit in edits if edit.base and edit.id not in current}
    deleted_by = _deletions(labelled, absent) if absent else set()
    changes: dict[str, Record | None] = {}
    clashes: list[dict[str, Any]] = []
    for edit in edits:
        theirs = current.get(edit.id)
        if rival := rivals.get((edit.id, edit.base)):  # Made before the sender heard of the clash.
            changes[rival["id"]] = edit.shape and edit.shape | {"rival_of": edit.id}
        elif _fits(edit, theirs, deleted_by):
            changes[edit.id] = edit.shape
        else:
            rival_id = hashlib.sha256(f"{edit.id} {batch}".encode()).hexdigest()[:20] if edit.shape else None
            if edit.shape and rival_id:
                changes[rival_id] = edit.shape | {"rival_of": edit.id}
            clashes.append({"id": edit.id, "rival": rival_id, "author": theirs["author"] if theirs else None})
    return store.write(labelled, actor, changes, summary or _describe(edits), batch, clashes=clashes)


def _rivals(labelled: LabelledFrame) -> dict[tuple[str, str | None], Record]:
    texts = labelled.shapes.filter(kind=StoredShape.Kind.RIVAL).values_list("json", flat=True)
    return {(rival["rival_of"], rival["version"]): rival for rival in map(from_json, texts)}


def _deletions(labelled: LabelledFrame, batches: set[str]) -> set[tuple[str, str]]:
    found = labelled.changes.filter(batch__in=batches).values_list("batch", "deleted")
    return {(batch, uid) for batch, deleted in found for uid in deleted}


def _fits(edit: Edit, theirs: Record | None, deleted_by: set[tuple[str, str]]) -> bool:
    if theirs is None:
        return edit.shape is None or edit.base is None or (edit.base, edit.id) in deleted_by
    agreed = edit.shape is not None and all(theirs[key] == value for key, value in edit.shape.items())
    return theirs["version"] == edit.base or agreed


def _describe(edits: list[Edit]) -> str:
    deleted = sum(edit.shape is None for edit in edits)
    added = sum(edit.shape is not None and edit.base is None for edit in edits)
    counts = {"added": added, "changed": len(edits) - added - deleted, "deleted": deleted}
    return ", ".join(f"{verb} {count}" for verb, count in counts.items() if count).capitalize()


@transaction.atomic
def restore(video: Video, frame: int, actor: User, batch: str, revision: int) -> Change:
    """Make the frame as it was at `revision`, as a new step, so that this too can be undone."""
    labelled = store.lock_frame(video, frame)
    if earlier := _changes_named(labelled.pk, batch):
        return earlier[0]
    if revision > labelled.revision:
        raise InputError(f"This frame has no revision {revision}.")
    now, then = store.records(labelled), store.records(labelled, revision)
    changes = {uid: then.get(uid) for uid in now | then if now.get(uid) != then.get(uid)}
    return store.write(labelled, actor, changes, f"Restored revision {revision}", batch)
