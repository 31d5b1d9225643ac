"""Uploads that arrive in chunks and can be resumed. What is on the disk is what has been received."""

import json
import shutil
from datetime import timedelta
from hashlib import sha256
from pathlib import Path, PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from annotation.formats.documents import folded
from annotation.media.archives import check_room, extract_zip, safe_path
from annotation.media.images import is_clutter
from annotation.models import Export, Import, Upload, UploadedFile
from annotation.models.transfers import Transfer
from granreview.errors import Conflict, InputError
from granreview.folders import link_or_copy, make_empty, remove_on_commit
from granreview.models import Job, Project, User

KEPT_FOR = timedelta(days=7)


@transaction.atomic
def begin_upload(project: Project, actor: User, files: list[dict[str, Any]], fingerprint: str = "") -> Upload:
    """With a `fingerprint`, gives the user's unfinished upload of the same files if there is one."""
    discard_old_transfers(project)
    key = sha256(json.dumps([files, fingerprint]).encode()).hexdigest() if fingerprint else ""
    if earlier := unfinished_uploads(project, actor).filter(resume_key=key).first():
        return earlier
    paths = [safe_path(file["name"]) for file in files]
    taken = {folded(str(parent)) for path in paths for parent in path.parents}
    for path in paths:
        if folded(str(path)) in taken:
            raise InputError(f"Two of the files are called {path}.")
        taken.add(folded(str(path)))
    check_room(settings.DATA_DIR, sum(file["size"] for file in files))
    upload = Upload.objects.create(project=project, created_by=actor, resume_key=key)
    UploadedFile.objects.bulk_create(
        UploadedFile(upload=upload, index=index, name=str(path), size=file["size"])
        for index, (path, file) in enumerate(zip(paths, files, strict=True))
    )
    make_empty(upload.folder)
    return upload


def unfinished_uploads(project: Project, actor: User) -> QuerySet[Upload]:
    recent = Upload.objects.filter(project=project, created_at__gte=timezone.now() - KEPT_FOR)
    return recent.filter(created_by=actor).exclude(resume_key="").order_by("id")


def write_chunk(file: UploadedFile, offset: int, chunk: IO[bytes] | None, length: int) -> None:
    """Bytes that were received before are skipped, so a chunk may be sent twice and changes nothing."""
    received = file.received
    if offset > received:
        raise Conflict(f"Only {received} bytes of {file.name} have arrived; send from there.")
    if offset + length > file.size:
        raise InputError(f"{file.name} is longer than the {file.size} bytes that were announced.")
    if chunk is None or offset + length <= received:
        return
    while offset < received and (skipped := chunk.read(min(received - offset, 2**20))):
        offset += len(skipped)
    file.path.touch()
    with file.path.open("r+b") as stored:
        stored.seek(offset)
        shutil.copyfileobj(chunk, stored, 2**20)


def whole_upload(project: Project, actor: User, upload_id: int) -> Upload:
    upload = Upload.objects.filter(project=project, created_by=actor, pk=upload_id).first()
    if upload is None:
        raise InputError("That upload has been used already or has expired; choose the files again.")
    for file in upload.files.all():
        if file.received != file.size:
            raise Conflict(f"Only {file.received} of the {file.size} bytes of {file.name} have arrived.")
    Upload.objects.filter(pk=upload.pk).update(resume_key="")
    return upload


def describe(upload: Upload) -> str:
    names = [file.name for file in upload.files.all() if not is_clutter(PurePosixPath(file.name))]
    return names[0] if len(names) == 1 else f"{len(names):,} files"


def lay_out(upload: Upload, folder: Path, encoding: str | None = None) -> None:
    """Put the files in `folder` under their own names, each zip unpacked into a folder of its name."""
    folder.mkdir(parents=True)
    files = [file for file in upload.files.all() if not is_clutter(PurePosixPath(file.name))]
    for file in sorted(files, key=lambda file: file.name.lower().endswith(".zip")):
        target = folder / file.name
        file.path.touch()  # An empty file needs no chunk.
        if target.suffix.lower() == ".zip":
            unpacked = target if target.with_suffix("").exists() else target.with_suffix("")
            extract_zip(file.path, unpacked, file.name, encoding)
        else:
            link_or_copy(file.path, target)


@transaction.atomic
def discard(transfer: Transfer) -> None:
    remove_on_commit(transfer.folder)
    transfer.delete()


def discard_upload_of(job: Job) -> None:
    for upload in Upload.objects.filter(pk=job.params["upload"]):
        discard(upload)


def discard_old_transfers(project: Project) -> None:
    old = {"project": project, "created_at__lt": timezone.now() - KEPT_FOR}
    for transfer in (
        *Upload.objects.filter(**old),
        *Import.objects.filter(**old),
        *Export.objects.filter(**old),
    ):
        discard(transfer)
