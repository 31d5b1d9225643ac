"""From uploaded files to videos: sort them, decode each in full, and only then record it."""

import shutil
import tempfile
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import numpy as np
from django.conf import settings
from django.db import transaction

from annotation.formats.documents import Folder
from annotation.media import UNREAD_SUFFIXES, open_source
from annotation.media.images import IMAGE_SUFFIXES, images_in
from annotation.media.previews import write_previews, write_thumbnail
from annotation.media.tiff import TIFF_SUFFIXES, open_tiff
from annotation.media.video import VIDEO_SUFFIXES, VideoFile
from annotation.models import Upload, Video
from annotation.uploads.actions import discard, lay_out
from annotation.videos.server_folder import copy_in
from granreview.errors import InputError
from granreview.events import record_event
from granreview.folders import link_or_copy, make_empty
from granreview.jobs import JobContext
from granreview.jobs.actions import fail_job
from granreview.models import Project, User

Report = Callable[[str, int, int | None], None]  # Stage, done, total.
_PLAYABLE_FPS = range(1, 61)


def no_report(stage: str, done: int, total: int | None) -> None:
    """For callers that do not watch."""


@dataclass(frozen=True)
class Footage:
    name: str
    kind: Video.Kind
    files: list[Path]


def ingest(context: JobContext) -> None:
    """Each piece of footage is added whole or not at all; one that is damaged does not hold up the rest."""
    upload = _gather(context, context.scratch / "files")
    prepared, problems = [], []
    for at, footage in enumerate(
        sort_files(context.scratch / "files", context.params["images_as"] == "photos")
    ):
        try:
            folder = context.scratch / str(at)
            prepared.append((prepare(footage, folder, context.progress), folder))
        except InputError as error:
            problems.append(str(error))
    with context.finishing() as result:
        job = context.job
        result["videos"] = [save(video, folder, job.project, job.created_by).pk for video, folder in prepared]
        if upload:
            discard(upload)
        if problems:
            others = [f"The other {len(prepared)} went in."] if prepared else []
            more = [f"{len(problems) - 5} more could not be read."] if len(problems) > 5 else []
            fail_job(job, " ".join(problems[:5] + more + others))


def _gather(context: JobContext, folder: Path) -> Upload | None:
    if "paths" in context.params:
        copy_in(
            context.params["paths"],
            folder,
            lambda done, total: context.progress("Copying megabytes", done // 10**6, total // 10**6),
        )
        return None
    upload = Upload.objects.filter(pk=context.params["upload"]).first()
    if upload is None:
        raise InputError("These files have been added already.")
    context.progress("Unpacking")
    lay_out(upload, folder)
    return upload


def add_video_now(project: Project, actor: User | None, path: Path, name: str | None = None) -> Video:
    """Add one file, or a folder of images, without a job."""
    if path.is_dir():
        footage = Footage(name or path.name, Video.Kind.SEQUENCE, images_in(path))
    else:
        footage = Footage(name or path.name, _kind_of(path), [path])
    with tempfile.TemporaryDirectory(dir=settings.DATA_DIR) as scratch:
        folder = Path(scratch, "video")
        return save(prepare(footage, folder), folder, project, actor)


def sort_files(root: Path, as_photos: bool) -> list[Footage]:
    """The images of each folder make one sequence, unless they are wanted as photographs."""
    folder = Folder(root)
    footage, images = [], defaultdict(list)
    for name in folder.with_suffix(*VIDEO_SUFFIXES, *UNREAD_SUFFIXES, *IMAGE_SUFFIXES) or folder.names[:1]:
        kind = _kind_of(root / name)
        if kind == Video.Kind.PHOTO and not as_photos:
            images[PurePosixPath(name).parent].append(root / name)
        else:
            footage.append(Footage(PurePosixPath(name).name, kind, [root / name]))
    for parent, paths in images.items():
        if len(paths) == 1:
            footage.append(Footage(paths[0].name, Video.Kind.PHOTO, paths))
        else:
            name = parent.name or paths[0].stem.rstrip("0123456789_- ") or "Images"
            footage.append(Footage(name, Video.Kind.SEQUENCE, paths))
    if not footage:
        raise InputError("There are no videos or images among these files.")
    return footage


def _kind_of(path: Path) -> Video.Kind:
    if path.suffix.lower() in TIFF_SUFFIXES:
        # A damaged one is refused when it is read, so that it does not hold up the other files.
        with suppress(InputError), open_tiff(path, path.name) as tiff:
            pages = sum(not page.aspage().is_reduced for page in tiff.pages[:2])
            if pages > 1 or (tiff.imagej_metadata or {}).get("images", 1) > 1:
                return Video.Kind.STACK
    return Video.Kind.PHOTO if path.suffix.lower() in IMAGE_SUFFIXES else Video.Kind.VIDEO


def prepare(footage: Footage, folder: Path, report: Report = no_report) -> Video:
    """Fill `folder` with all the files of a video, and return its row unsaved."""
    for path in footage.files:
        link_or_copy(path, folder / "source" / path.name)
    file_name = "" if footage.kind == Video.Kind.SEQUENCE else footage.files[0].name
    source = open_source(folder / "source" / file_name)
    video = Video(
        name=footage.name[:255],
        kind=footage.kind,
        file_name=file_name,
        width_px=source.width_px,
        height_px=source.height_px,
        frame_count=1,
        white_level=source.white_level,
        notes=source.notes,
    )
    stage = f"Reading {footage.name[:150]}"
    if footage.kind == Video.Kind.PHOTO:
        report("Reading photographs", 0, None)
        write_thumbnail(next(source.frames()).rgb(), folder)
        return video
    if isinstance(source, VideoFile) and round(source.rate) in _PLAYABLE_FPS:
        video.proxy_fps = round(source.rate)
    video.frame_count = write_previews(
        source, folder, video.proxy_fps, lambda done: report(stage, done, max(done, source.frame_count or 0))
    )
    if isinstance(source, VideoFile):
        source.index.save_beside(source.path)
        steps_s = np.diff(source.index.times_s)
        video.file_fps = float(1 / steps_s.mean() if len(steps_s) else source.rate)
        video.variable_rate = bool(len(steps_s) and np.ptp(steps_s) > 0.1 * np.median(steps_s))
    return video


@transaction.atomic
def save(video: Video, prepared: Path, project: Project, actor: User | None) -> Video:
    video.project, video.created_by = project, actor
    video.save()
    make_empty(video.folder)
    for part in prepared.iterdir():
        shutil.move(part, video.folder)
    record_event("video.added", project, actor, video=video.pk, name=video.name)
    return video
