"""Where a frame's shapes are kept. Every write goes through `write`, which also keeps the history."""

import secrets
from collections import Counter
from collections.abc import Iterable, Mapping
from itertools import batched
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, QuerySet
from pydantic_core import from_json, to_json

from annotation.formats import RESERVED_LABELS, Shape
from annotation.formats.geometry import has_area
from annotation.formats.shapes import MAX_SHAPES
from annotation.labels.classes import ensure_classes
from annotation.models import Change, LabelledFrame, StoredShape, Video
from granreview.errors import InputError
from granreview.events import record_event
from granreview.models import User
from granreview.prepared import prepared

# A shape as the API gives it: the fields of `Shape`, and id, version, order, origin, origin_detail,
# proposal, rival_of and author.
Record = dict[str, Any]
Kind = StoredShape.Kind

ORIGINS = ("drawn", "imported", "click", "sam", "model", "carried", "guided")
_SHAPES_IN_AN_EVENT = 20
_IDS_IN_A_QUERY = 500


class Packed(NamedTuple):
    """A record ready to store. An import packs its shapes beforehand, to keep its transaction short."""

    kind: str
    label: str
    group_id: int | None
    json: str  # Without the keys that `write` stamps on it.


def pack(record: Record) -> Packed:
    body = {key: value for key, value in record.items() if key not in ("id", "version", "order", "author")}
    return Packed(_kind_of(record), record["label"], record["group_id"], to_json(body).decode())


def new_id() -> str:
    return secrets.token_urlsafe(12)


def record_of(shape: Shape, origin: str, origin_detail: str = "", *, proposal: bool = False) -> Record:
    return vars(shape) | {
        "origin": origin,
        "origin_detail": origin_detail,
        "proposal": proposal,
        "rival_of": None,
    }


def shape_of(record: Record) -> Shape:
    return Shape(*(record[key] for key in ("label", "shape_type", "points", "group_id", "flags", "extra")))


def is_settled(record: Record) -> bool:
    """Whether a person stands behind it: neither a proposal nor the second version in a clash."""
    return not record["proposal"] and not record["rival_of"]


@prepared
def _locked(video_id: int, frame: int) -> QuerySet[LabelledFrame]:
    return LabelledFrame.objects.select_for_update().filter(video=video_id, frame=frame)


def lock_frame(video: Video, frame: int) -> LabelledFrame:
    """Call inside a transaction."""
    if found := _locked(video.pk, frame):
        labelled = found[0]
    else:
        labelled, _ = LabelledFrame.objects.select_for_update().get_or_create(video=video, frame=frame)
    labelled.video = video
    return labelled


def _in_groups(ids: Iterable[str]) -> list[list[str]]:
    return [list(group) for group in batched(ids, _IDS_IN_A_QUERY, strict=False)]


@prepared
def _texts_among(labelled_id: int, ids: list[str]) -> QuerySet[StoredShape, tuple[str, str]]:
    rows = StoredShape.objects.filter(labelled_frame=labelled_id, uid__in=ids)
    return rows.order_by("id").values_list("uid", "json")


def texts(labelled: LabelledFrame, ids: Iterable[str] | None = None) -> dict[str, str]:
    """Each shape's JSON by id."""
    if ids is None:
        return dict(labelled.shapes.order_by("id").values_list("uid", "json"))
    return {uid: text for group in _in_groups(ids) for uid, text in _texts_among(labelled.pk, group)}


def records(labelled: LabelledFrame, revision: int | None = None) -> dict[str, Record]:
    """The frame's shapes by id, in the order of their making; now, or as they were at `revision`."""
    found: dict[str, str | None] = dict(texts(labelled))
    if revision is not None:  # Read second, so that it undoes any change that the first read saw.
        for before in labelled.changes.filter(revision__gt=revision).values_list("before", flat=True):
            found |= before
    parsed = sorted((from_json(text) for text in found.values() if text), key=lambda record: record["order"])
    return {record["id"]: record for record in parsed}


def write(
    labelled: LabelledFrame,
    actor: User | None,
    changes: Mapping[str, Record | Packed | None],
    summary: str,
    batch: str | None = None,
    *,
    clashes: list[dict[str, Any]] | None = None,
    announce: bool = True,
) -> Change:
    """Save shapes by id, or delete those given as None, as one revision of a locked frame."""
    batch = batch or new_id()
    before = texts(labelled, changes) if labelled.revision else {}
    labelled.revision += 1
    saved: dict[str, Packed] = {}
    rows = []
    for at, (uid, shape) in enumerate(changes.items()):
        if shape is None:
            continue
        order = from_json(before[uid])["order"] if uid in before else labelled.revision * MAX_SHAPES + at
        stamp = {"id": uid, "version": batch, "order": order, "author": actor.pk if actor else None}
        if isinstance(shape, dict):  # One that is restored or renamed keeps its place and its author.
            stamp |= {key: shape[key] for key in ("order", "author") if key in shape}
        saved[uid] = packed = pack(shape) if isinstance(shape, dict) else shape
        text = f"{to_json(stamp).decode()[:-1]},{packed.json[1:]}"
        rows.append(
            StoredShape(
                labelled_frame_id=labelled.pk, uid=uid, kind=packed.kind, label=packed.label, json=text
            )
        )
    for replaced in _in_groups(before):
        labelled.shapes.filter(uid__in=replaced).delete()
    StoredShape.objects.bulk_create(rows)
    _recount(labelled)
    _note_names(labelled.video, actor, list(saved.values()))
    change = Change.objects.create(
        labelled_frame=labelled,
        revision=labelled.revision,
        batch=batch,
        author=actor,
        summary=summary[:200],
        shape_count=labelled.shape_count,
        before=dict.fromkeys(saved) | before,
        deleted=[uid for uid in changes if uid not in saved],
        clashes=clashes or [],
    )
    if announce:
        _announce(change, rows)
    return change


def _kind_of(record: Record) -> str:
    if not is_settled(record):
        return Kind.RIVAL if record["rival_of"] else Kind.PROPOSAL
    if has_area(record["shape_type"], len(record["points"])) and record["label"] not in RESERVED_LABELS:
        return Kind.OUTLINE
    return Kind.LINE if record["shape_type"] == "line" else Kind.OTHER


@prepared
def _counts_by_kind(labelled_id: int) -> QuerySet[StoredShape, tuple[str, int]]:
    return StoredShape.objects.filter(labelled_frame=labelled_id).values_list("kind").annotate(Count("id"))


def _recount(labelled: LabelledFrame) -> None:
    counts = Counter(dict(_counts_by_kind(labelled.pk)))
    if counts.total() > MAX_SHAPES:
        raise InputError(f"A frame can hold at most {MAX_SHAPES:,} shapes.")
    labelled.shape_count = counts.total() - counts[Kind.PROPOSAL]
    labelled.outline_count = counts[Kind.OUTLINE]
    labelled.proposal_count = counts[Kind.PROPOSAL]
    labelled.rival_count = counts[Kind.RIVAL]
    if labelled.status == LabelledFrame.Status.ACCEPTED:  # What was accepted is no longer what is there.
        labelled.status = LabelledFrame.Status.SUBMITTED
    labelled.save()


def _note_names(video: Video, actor: User | None, saved: list[Packed]) -> None:
    highest = max((shape.group_id or 0 for shape in saved), default=0)
    if highest > video.last_group_id:  # Which only ever rises.
        Video.with_binned.filter(pk=video.pk, last_group_id__lt=highest).update(last_group_id=highest)
    ensure_classes(video.project_id, actor, [shape.label for shape in saved])


@transaction.atomic
def take_group_ids(video: Video, count: int, above: int = 0) -> range:
    """Ids that no frame of the video has used."""
    row = Video.with_binned.select_for_update().filter(pk=video.pk)
    last = max(above, row.values_list("last_group_id", flat=True).get())
    row.update(last_group_id=last + count)
    return range(last + 1, last + count + 1)


def _announce(change: Change, rows: list[StoredShape]) -> None:
    labelled = change.labelled_frame
    record_event(
        "shapes.changed",
        labelled.video.project_id,
        change.author,
        video=labelled.video_id,
        frame=labelled.frame,
        revision=change.revision,
        batch=change.batch,
        author=change.author_id,
        status=labelled.status,
        shapes=[from_json(row.json) for row in rows] if len(rows) <= _SHAPES_IN_AN_EVENT else None,
        deleted=change.deleted,
    )
