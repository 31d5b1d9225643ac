"""A finished run whose every pose is known, written without the engine."""

import json

import numpy as np
import pyarrow as pa

from inference.engine.results import OUTLINE_POINTS, POSES, ResultWriter, Summary, grains_table
from inference.runs.models import Run

STORED_FPS = 30


def poses_of(frames, time_s=lambda frame: frame / STORED_FPS):
    """Track 1 moves 2 px right and turns 3 degrees a frame. Track 2 is a still bead, seen from frame 4."""
    rows = []
    for frame in frames:
        shared = {"frame": frame, "time_s": time_s(frame), "position_sd_px": 0.1, "score": 0.9}
        shared |= {"match": 0.9, "doubt": 0}
        moving = {"x_px": 20 + 2 * frame, "y_px": 30, "angle_deg": 3 * frame, "rotation_sd_deg": 0.2}
        rows.append(shared | moving | {"track_id": 1})
        if frame >= 4:
            rows.append(
                shared | {"track_id": 2, "x_px": 60, "y_px": 15, "angle_deg": 0, "rotation_sd_deg": np.nan}
            )
    return pa.Table.from_pylist(rows, POSES)


def two_grains():
    turn = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn)])
    return grains_table(np.array([1, 2]), ["pebble", "=bead"], np.stack([circle * [9, 6], circle * 5]))


def finished_run(video, frame_count=12, poses=None, **fields):
    run = Run.objects.create(project=video.project, video=video, method="rigid", **fields)
    summary = Summary("rigid", video.width_px, video.height_px, frame_count, 2)
    ResultWriter(run.folder).finish([poses or poses_of(range(frame_count))], two_grains(), summary)
    Run.objects.filter(pk=run.pk).update(finished=True, frame_count=frame_count, track_count=2)
    run.refresh_from_db()
    return run


def unpack_window(data):
    """The header and arrays of a window, read as the front end reads them."""
    length = int.from_bytes(data[:4], "little")
    header = json.loads(data[4 : 4 + length])
    assert all((4 + length + at["offset"]) % 4 == 0 for at in header["arrays"].values())
    return header | {
        name: np.frombuffer(data, at["type"], at["length"], 4 + length + at["offset"])
        for name, at in header["arrays"].items()
    }
