"""A grain needs an id before it can be followed to another frame."""

from django.db import transaction

from annotation.formats.geometry import grains
from annotation.labels import store
from annotation.models import Video
from granreview.errors import InputError
from granreview.models import User


@transaction.atomic
def give_identities(video: Video, frame: int, actor: User, ids: list[str] | None) -> list[int]:
    """The group ids of the chosen outlines, or of all; those that have none of their own get one."""
    labelled = store.lock_frame(video, frame)
    records = {uid: record for uid, record in store.records(labelled).items() if store.is_settled(record)}
    outlines = [uid for uid, record in records.items() if grains([store.shape_of(record)])]
    chosen = outlines if ids is None else sorted(set(outlines) & set(ids))
    if not chosen:
        raise InputError("Outline some grains on this frame first, or accept the proposals.")
    # Ids that mean nothing in other frames are all replaced, with those of the axes that share them.
    old_ids = {record["group_id"] for record in records.values()} - {None} if labelled.local_ids else set()
    keys = [*sorted(old_ids), *(uid for uid in chosen if records[uid]["group_id"] is None)]
    fresh = dict(zip(keys, store.take_group_ids(video, len(keys)), strict=True))
    changes: dict[str, store.Record | None] = {}
    for uid, record in records.items():
        if group_id := fresh.get(uid) or fresh.get(record["group_id"]):
            records[uid] = changes[uid] = record | {"group_id": group_id}
    if changes:
        labelled.local_ids = False
        store.write(labelled, actor, changes, f"Gave ids to {len(fresh)} grains")
    return sorted({records[uid]["group_id"] for uid in chosen})
