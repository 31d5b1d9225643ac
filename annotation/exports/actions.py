"""A project's, a video's or a dataset's labels, with their pictures, as one zip."""

import shutil
import zipfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import Q

from annotation.datasets.actions import SPLITS
from annotation.datasets.training import FrameVersion, frozen_frames
from annotation.formats.converting import WRITERS
from annotation.formats.documents import Document, UniqueNames
from annotation.formats.text import millions_of_points
from annotation.media.archives import safe_name
from annotation.media.previews import jpeg
from annotation.models import Export, LabelledFrame, Video
from annotation.uploads.actions import discard_old_transfers
from granreview.errors import InputError
from granreview.folders import make_empty
from granreview.jobs import JobContext, start_job
from granreview.models import Project, User


def _folders(project: Project, video: int | None, dataset: int | None) -> dict[str, list[FrameVersion]]:
    """What goes into each folder of the zip."""
    if dataset is not None:
        frozen = project.datasets.filter(pk=dataset).first()
        folders = {split.value: frozen_frames(frozen, split) for split in SPLITS} if frozen else {}
    else:
        frames = LabelledFrame.objects.filter(video__project=project, video__binned_at=None)
        # An imported file without shapes may still carry flags, or say that a picture is empty.
        frames = frames.filter(Q(shape_count__gt=0) | ~Q(flags={}) | ~Q(extra={}) | Q(status="accepted"))
        frames = frames if video is None else frames.filter(video=video)
        folders = {"": [FrameVersion(one, one.revision) for one in frames.select_related("video__project")]}
    if not any(folders.values()):
        raise InputError("There are no labels to export.")
    return {name: versions for name, versions in folders.items() if versions}


@transaction.atomic
def start_export(
    project: Project, actor: User, *, format: str, video: int | None, dataset: int | None
) -> Export:
    discard_old_transfers(project)
    first = next(iter(_folders(project, video, dataset).values()))[0]
    subject = first.labelled.video.stem if video is not None else project.name
    if dataset is not None:
        subject = f"{project.name} v{project.datasets.get(pk=dataset).version}"
    export = Export.objects.create(
        project=project, created_by=actor, file_name=f"{safe_name(subject)} {format}.zip"
    )
    params: dict[str, Any] = {"export": export.pk, "format": format, "video": video, "dataset": dataset}
    export.job = start_job("export", project, actor, title=f"Exporting the labels of {subject}", **params)
    export.save()
    return export


@millions_of_points()
def export_job(context: JobContext) -> None:
    params, out = context.params, context.scratch / "out"
    folders = _folders(context.job.project, params["video"], params["dataset"])
    total, done = sum(map(len, folders.values())), 0

    def count_one() -> None:
        nonlocal done
        done += 1
        context.progress("Writing labels and pictures", done, total)

    for name, versions in folders.items():
        (out / name).mkdir(parents=True)
        WRITERS[params["format"]](
            _documents(versions, context.scratch / "frames" / name, count_one), out / name
        )
    context.progress("Packing")
    with zipfile.ZipFile(context.scratch / "labels.zip", "w", compresslevel=1) as zipped:
        for path in sorted(path for path in out.rglob("*") if path.is_file()):
            method = zipfile.ZIP_DEFLATED if path.suffix in (".json", ".txt") else zipfile.ZIP_STORED
            zipped.write(path, path.relative_to(out), method)
    with context.finishing() as result:
        export = Export.objects.get(pk=params["export"])
        make_empty(export.folder)
        shutil.move(context.scratch / "labels.zip", export.folder)
        result["export"] = export.pk


def _documents(
    versions: list[FrameVersion], scratch: Path, on_each: Callable[[], None]
) -> Iterator[Document]:
    scratch.mkdir(parents=True)
    unique, stems = UniqueNames(), {}
    for at, version in enumerate(versions):
        labelled, video = version.labelled, version.labelled.video
        if video.pk not in stems:
            stems[video.pk] = unique.take(safe_name(video.stem))
        stem, is_photo = stems[video.pk], video.kind == Video.Kind.PHOTO
        if is_photo and not version.crop_px:
            image = video.source_path
        else:
            image = scratch / f"{at}.jpg"
            image.write_bytes(jpeg(version.rgb()))
        left, top, right, bottom = version.box_px
        yield Document(
            file=video.name,
            image_name=(stem if is_photo else f"{stem}/{stem}_{labelled.frame:06d}") + image.suffix,
            shapes=version.shapes(),
            size_px=(right - left, bottom - top),
            flags=labelled.flags,
            extra=labelled.extra,
            image=image,
            sequence=stem,
            frame=labelled.frame,
            local_ids=labelled.local_ids,
        )
        on_each()
