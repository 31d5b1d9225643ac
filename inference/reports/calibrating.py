"""Changing a video's calibration, and the two jobs that serve it."""

from collections.abc import Iterator
from dataclasses import asdict, replace
from pathlib import Path
from uuid import uuid4

import numpy as np
from django.db import transaction
from numpy.typing import NDArray

from annotation.media.frame import to_gray
from annotation.media.images import IMAGE_SUFFIXES, decode_rgb, in_natural_order
from annotation.models import Upload, Video
from annotation.uploads.actions import discard, lay_out
from annotation.videos.actions import set_calibration
from granreview.errors import Conflict, InputError
from granreview.jobs import JobContext, start_job
from granreview.models import Job, User
from inference.engine.measure import Calibration, MeasureSettings, follow_rig, parse_calibration
from inference.engine.measure.lens import fit_lens
from inference.engine.measure.widening import find_widening
from inference.reports.keys import key_of
from inference.runs.models import Run
from inference.runs.progress import reporter

MOST_CHESSBOARDS = 100


def calibration_of(video: Video) -> Calibration:
    return parse_calibration(video.calibration).for_picture(*video.size_px)


@transaction.atomic
def save_calibration(video: Video, actor: User, calibration: Calibration, revision: int) -> None:
    """Saving what is there already makes no new revision, and so leaves approvals standing."""
    current = Video.objects.select_for_update().get(pk=video.pk)
    if current.calibration_revision != revision:
        raise Conflict("Someone else changed this calibration meanwhile; reload to see theirs.")
    if calibration != calibration_of(current):
        set_calibration(video, actor, calibration.as_json())
    if rig_is_missing(video) and not ((job := rig_job(video)) and job.is_active):
        title = f"Following the reference frame of {video.name}"
        start_job("rig", video.project, actor, title=title, video=video.pk, key=_rig_path(video).stem)


def run_settings(run: Run) -> MeasureSettings:
    video = run.video
    settings = MeasureSettings(calibration=calibration_of(video), widening=_widening_of(run))
    if settings.effective.reference is None:
        return settings
    if rig_is_missing(video):
        raise Conflict("The reference frame has not been followed through the video yet; see Calibrate.")
    return replace(settings, rig=np.load(_rig_path(video)))


def rig_is_missing(video: Video) -> bool:
    return "reference" in video.calibration and not _rig_path(video).exists()


def rig_job(video: Video) -> Job | None:
    return video.project.jobs.filter(
        kind="rig", params__video=video.pk, params__key=_rig_path(video).stem
    ).first()


def ensure_rig(video: Video, context: JobContext) -> None:
    if rig_is_missing(video):
        settings = MeasureSettings(calibration=calibration_of(video))
        rig = follow_rig(settings, video.open(), reporter(context)).rig
        assert rig is not None
        np.save(context.scratch / "rig.npy", rig)
        (context.scratch / "rig.npy").replace(_rig_path(video))


def follow_rig_job(context: JobContext) -> None:
    ensure_rig(Video.objects.get(pk=context.params["video"]), context)


def fit_lens_job(context: JobContext) -> None:
    """The result is only offered: it takes effect when someone saves a calibration that holds it."""
    upload, folder = Upload.objects.get(pk=context.params["upload"]), context.scratch / "boards"
    lay_out(upload, folder)
    paths = in_natural_order(path for path in folder.rglob("*") if path.suffix.lower() in IMAGE_SUFFIXES)
    if len(paths) > MOST_CHESSBOARDS:
        raise InputError(
            f"{len(paths)} pictures are over the limit of {MOST_CHESSBOARDS}; 10 to 20 are enough."
        )

    def pictures() -> Iterator[tuple[str, NDArray[np.uint8]]]:
        for done, path in enumerate(paths):
            context.progress("Finding the chessboards", done, len(paths))
            yield path.name, to_gray(decode_rgb(path.read_bytes(), path.name))

    fit = fit_lens(pictures(), tuple(context.params["corners"]))
    Calibration(lens=fit.lens).for_picture(*Video.objects.get(pk=context.params["video"]).size_px)
    with context.finishing() as result:
        discard(upload)
        result |= asdict(fit) | {"lens": fit.lens.model_dump(mode="json")}


def _widening_of(run: Run) -> int:
    """Of the tracks as the engine left them, so that no review or calibration changes it."""
    if not run.finished:
        return 1
    path = run.folder / "widening.txt"
    if not path.exists():
        partial = path.with_suffix(f".{uuid4().hex}")  # Two processes may both be here.
        partial.write_text(str(find_widening(run.result().blocks())))
        partial.replace(path)
    return int(path.read_text())


def _rig_path(video: Video) -> Path:
    return video.folder / f"rig-{key_of(video.calibration.get('reference'))}.npy"
