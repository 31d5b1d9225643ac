"""An import is previewed first, and then applied in one transaction: all of it, or none."""

import shutil
import tempfile
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from pydantic_core import from_json

from annotation.formats.documents import Folder
from annotation.formats.text import millions_of_points
from annotation.imports.staging import Entry, Staging, load_staged
from annotation.labels import store
from annotation.models import Import, Upload, Video
from annotation.uploads.actions import describe, discard, lay_out
from annotation.videos import ingest
from granreview.errors import Conflict, InputError
from granreview.events import record_event
from granreview.folders import make_empty, remove_on_commit
from granreview.jobs import JobContext, start_job
from granreview.models import Project, User

EXISTING = ("refuse", "replace", "add", "skip")  # What to do with a frame that already has shapes.


@transaction.atomic
def start_import(upload: Upload, actor: User, video: int | None, **options: Any) -> Import:
    project = upload.project
    if video is not None and not project.videos.filter(pk=video).exists():
        raise InputError("That video is not in this project.")
    pending = Import.objects.create(project=project, created_by=actor)
    params = {"import_id": pending.pk, "upload": upload.pk, "video": video, **options}
    pending.job = start_job("preview_import", project, actor, title=f"Checking {describe(upload)}", **params)
    pending.save()
    return pending


@millions_of_points()
def preview_job(context: JobContext) -> None:
    params, project = context.params, context.job.project
    upload = Upload.objects.filter(pk=params["upload"]).first()
    if upload is None:
        raise InputError("These files have been imported already.")
    context.progress("Unpacking")
    lay_out(upload, context.scratch / "files", params["encoding"])
    stage = context.scratch / "stage"
    stage.mkdir()
    staging = Staging(project, project.videos.filter(pk=params["video"]).first(), stage)
    staging.read(Folder(context.scratch / "files"), params["encoding"], context.progress)
    preview = staging.finish(params["first_number"])
    with context.finishing():
        pending = Import.objects.get(pk=params["import_id"])
        make_empty(pending.folder)
        shutil.move(stage, pending.folder)
        pending.preview = preview
        pending.save()


@transaction.atomic
def start_applying(pending: Import, actor: User, *, existing: str, skip_problems: bool) -> Import:
    pending = Import.objects.select_for_update().get(pk=pending.pk)
    if pending.state in ("applying", "applied"):
        return pending
    if pending.preview is None:
        raise Conflict("These files have not been read, so there is nothing to import.")
    entries = _chosen(pending.preview, existing, skip_problems)
    title = f"Importing {sum(entry.shapes for entry in entries):,} shapes"
    upload = pending.job.params["upload"] if pending.job else None
    params: dict[str, Any] = {"import_id": pending.pk, "existing": existing, "upload": upload}
    pending.job = start_job("apply_import", pending.project, actor, title=title, **params)
    pending.save()
    return pending


def _chosen(preview: dict[str, Any], existing: str, skip_problems: bool) -> list[Entry]:
    if preview["problems"] and not skip_problems:
        raise InputError(f"Nothing was imported: {preview['problems'][0]['reason']}")
    entries = [Entry(**entry) for entry in preview["matched"]]
    if existing == "refuse" and (taken := sum(entry.existing_shapes > 0 for entry in entries)):
        raise Conflict(
            f"{taken} of these frames have shapes already; choose to replace, add to or skip them."
        )
    entries = [entry for entry in entries if not (existing == "skip" and entry.existing_shapes)]
    if not entries:
        raise InputError("There is nothing left to import.")
    return entries


@millions_of_points()
def apply_job(context: JobContext) -> None:
    pending, existing = Import.objects.get(pk=context.params["import_id"]), context.params["existing"]
    assert pending.preview is not None
    entries, stage = _chosen(pending.preview, existing, skip_problems=True), pending.folder / "stage"
    photos = _prepare_photos(entries, stage, context.scratch, context.progress)
    context.progress("Saving the labels")
    with context.finishing() as result:
        result |= _apply(pending.project, context.job.created_by, entries, stage, photos, existing)
        Import.objects.filter(pk=pending.pk).update(applied=True)
        remove_on_commit(pending.folder)
        # Kept until now, so that the same files can be previewed again with other options.
        for upload in Upload.objects.filter(pk=context.params["upload"]):
            discard(upload)


def import_folder_now(project: Project, actor: User | None, folder: Path, video: Video | None = None) -> None:
    """Import a folder without a job. Any problem, or a frame that has shapes already, is an error."""
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        stage = Path(scratch, "stage")
        staging = Staging(project, video, stage)
        staging.read(Folder(folder), None, ingest.no_report)
        entries = _chosen(staging.finish(None), "refuse", skip_problems=False)
        photos = _prepare_photos(entries, stage, Path(scratch), ingest.no_report)
        _apply(project, actor, entries, stage, photos, "refuse")


def _prepare_photos(
    entries: list[Entry], stage: Path, scratch: Path, report: ingest.Report
) -> dict[str, tuple[Video, Path]]:
    new, photos = [entry for entry in entries if entry.video is None], {}
    for done, entry in enumerate(new):
        report("Reading photographs", done, len(new))
        footage = ingest.Footage(
            entry.target, Video.Kind.PHOTO, [stage / entry.folder / "image" / entry.target]
        )
        photos[entry.folder] = ingest.prepare(footage, scratch / entry.folder), scratch / entry.folder
    return photos


@transaction.atomic
def _apply(
    project: Project,
    actor: User | None,
    entries: list[Entry],
    stage: Path,
    photos: dict[str, tuple[Video, Path]],
    existing: str,
) -> dict[str, Any]:
    known = project.videos.select_related("project").in_bulk({entry.video for entry in entries} - {None})
    touched = set()
    for entry in entries:
        video = known.get(entry.video) if entry.video else ingest.save(*photos[entry.folder], project, actor)
        if video is None:
            raise Conflict(f"{entry.target} was deleted after the preview, so nothing was imported.")
        _write_frame(video, actor, entry, stage, existing)
        touched.add(video.pk)
    summary = {
        "videos": sorted(touched),
        "frames": len(entries),
        "shapes": sum(one.shapes for one in entries),
    }
    record_event("labels.imported", project, actor, **summary)
    return summary


def _write_frame(video: Video, actor: User | None, entry: Entry, stage: Path, existing: str) -> None:
    labelled = store.lock_frame(video, entry.frame)
    if labelled.revision != entry.revision and existing != "add":
        raise Conflict(
            f"Frame {entry.frame} of {video.name} was edited after the preview, so nothing was imported; "
            "choose the files again."
        )
    shapes, flags, extra = load_staged(stage, entry)
    old = store.records(labelled) if labelled.revision else {}
    changes: dict[str, store.Packed | None] = {}
    if existing == "add" and old:
        shapes = _with_groups_apart(video, shapes, {record["group_id"] for record in old.values()})
        labelled.flags, labelled.extra = labelled.flags | flags, labelled.extra | extra
        labelled.local_ids |= entry.local_ids
    else:
        changes = dict.fromkeys(old)
        labelled.flags, labelled.extra, labelled.local_ids = flags, extra, entry.local_ids
    batch = store.new_id()
    changes |= {f"{batch}-{at}": shape for at, shape in enumerate(shapes)}
    store.write(labelled, actor, changes, f"Imported {entry.file[-150:]}", batch, announce=False)


def _with_groups_apart(
    video: Video, shapes: list[store.Packed], taken: set[int | None]
) -> list[store.Packed]:
    """An outline that came with the group id of one already there would become a part of that grain."""
    clashing = ({shape.group_id for shape in shapes if shape.kind == store.Kind.OUTLINE} & taken) - {None}
    highest = max((shape.group_id or 0 for shape in shapes), default=0)
    fresh = dict(zip(clashing, store.take_group_ids(video, len(clashing), above=highest), strict=True))
    return [
        store.pack(from_json(shape.json) | {"group_id": fresh[shape.group_id]})
        if shape.group_id in fresh
        else shape
        for shape in shapes
    ]
