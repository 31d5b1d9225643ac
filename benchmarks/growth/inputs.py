"""Long runs and many labels, generated in seconds. Django must be set up before this is imported."""

import io
import json
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import pandas as pd
import pyarrow as pa
from django.db import transaction

from annotation.models import Video
from annotation.videos.actions import set_calibration
from annotation.videos.ingest import add_video_now
from benchmarks.label_import import polygons
from granreview.models import User
from granreview.projects import create_project
from inference.engine.encoding import write_h264
from inference.engine.results import ResultWriter, Summary
from inference.runs.models import Run
from inference.runs.signals import run_finished
from tests.inference.engine.measure.made_up import ellipses, poses_of

FPS, ACROSS, APART_PX = 30, 25, 16
SIZE_PX = (416, 336)
BLOCK_FRAMES = 100
ROWS_A_FAULT = 750
DEM_FRAMES_SHARE = 0.2


@dataclass(frozen=True)
class Size:
    grains: int
    frames: int
    labelled_frames: int
    videos: int


def add_video(user: User, folder: Path, size: Size) -> Video:
    """A still, mottled picture: enough for the scan to compare and register."""
    mottle = np.random.default_rng(0).integers(0, 256, (SIZE_PX[1] // 4, SIZE_PX[0] // 4, 3), np.uint8)
    picture = cv2.resize(mottle, SIZE_PX, interpolation=cv2.INTER_CUBIC)
    write_h264(folder / "clip.mp4", ((frame, picture) for frame in range(size.frames)), FPS)
    video = add_video_now(create_project(user, name="Long run", description=""), user, folder / "clip.mp4")
    set_calibration(video, user, {"mm_per_px": 0.5, "capture_fps": FPS})
    return video


def places_px(size: Size, frames: np.ndarray) -> np.ndarray:
    """A shaken lattice. Complex, (frames, grains)."""
    row, column = np.divmod(np.arange(size.grains), ACROSS)
    return APART_PX * (column + 1 + 1j * (row + 1)) + 0.3j * np.sin(2 * np.pi * 7 * frames[:, None] / FPS)


def faulty_ids(size: Size) -> np.ndarray:
    """Each grain's track in each frame, or 0. Half the faults swap neighbours; the rest break a track."""
    rng, ids = np.random.default_rng(0), np.tile(np.arange(1, size.grains + 1), (size.frames, 1))
    frames = np.sort(rng.integers(10, size.frames - 10, ids.size // ROWS_A_FAULT))
    for at, frame in enumerate(frames):
        grain = rng.integers(size.grains - ACROSS)
        if at % 2:
            ids[frame:, [grain, grain + ACROSS]] = ids[frame:, [grain + ACROSS, grain]]
        else:
            ids[frame:, grain] = size.grains + 1 + at // 2
            ids[frame : frame + 2, grain] = 0
    return ids


def pose_blocks(size: Size, ids: np.ndarray) -> Iterator[pa.Table]:
    rng = np.random.default_rng(0)
    for first in range(0, size.frames, BLOCK_FRAMES):
        frames = np.arange(first, min(first + BLOCK_FRAMES, size.frames))
        own = ids[frames]
        x, y, angle = rng.normal(0, 0.05, (3, *own.shape))
        poses = poses_of(places_px(size, frames) + x + 1j * y, frames / FPS, angle, seen=own > 0)
        poses = poses.set_column(0, "frame", pa.array(poses["frame"].to_numpy() + np.int32(first)))
        poses = poses.set_column(2, "track_id", pa.array(own[own > 0], poses["track_id"].type))
        yield poses.sort_by([("frame", "ascending"), ("track_id", "ascending")])


@transaction.atomic
def add_run(video: Video, size: Size) -> Run:
    """Finished, with its scan queued."""
    ids = faulty_ids(size)
    counts = {"frame_count": size.frames, "track_count": int(ids.max())}
    run = Run.objects.create(project=video.project, video=video, method="rigid", finished=True, **counts)
    grains, summary = ellipses(ids.max(), 15, 12), Summary("rigid", *SIZE_PX, **counts)
    ResultWriter(run.folder).finish(pose_blocks(size, ids), grains, summary)
    run_finished.send(Run, run=run)
    return run


def dem_table(size: Size) -> bytes:
    frames = np.arange(int(DEM_FRAMES_SHARE * size.frames))
    places = places_px(size, frames)
    frame, particle = np.indices(places.shape).reshape(2, -1)
    table = {"t": frame / FPS, "id": particle, "x": places.real.ravel(), "y": places.imag.ravel()}
    return pd.DataFrame(table).round(5).to_csv(index=False).encode()


def label_archive(size: Size) -> bytes:
    buffer, shapes = io.BytesIO(), polygons(size.grains, np.random.default_rng(0))
    for shape in shapes:
        shape["points"] = (0.65 * np.array(shape["points"])).round(2).tolist()
    with zipfile.ZipFile(buffer, "w") as archive:
        for frame in range(size.labelled_frames):
            content = {"imagePath": f"clip_{frame:06d}.jpg", "imageData": None, "shapes": shapes}
            archive.writestr(f"clip_{frame:06d}.json", json.dumps(content))
    return buffer.getvalue()
