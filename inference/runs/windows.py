"""Some frames of a run as typed arrays, which a browser draws from without parsing. See docs/api.md."""

import json
import struct
from contextlib import suppress

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.results import GRAINS, OUTLINE_POINTS, POSES, outlines_of
from inference.runs.models import Run
from inference.runs.tracks import tracks_of

MAX_FRAMES = 300


def read_window(run: Run, start: int, stop: int) -> tuple[bytes, int]:
    """The packed frames from `start` up to `stop`, or to the last one that is ready, and where they end."""
    stop = max(start, min(stop, run.frames_ready))
    with suppress(FileNotFoundError):
        poses, grains = tracks_of(run).window(start, stop)
        if run.result().folder.exists():
            return pack_window(start, stop, poses, grains, final=run.finished), stop
    if run.finished:
        raise InputError("The files of this run are missing from the data folder.")
    # The job has not begun, or it ended meanwhile and took its live folder along.
    return pack_window(start, start, POSES.empty_table(), GRAINS.empty_table(), final=False), start


def pack_window(start: int, stop: int, poses: pa.Table, grains: pa.Table, *, final: bool) -> bytes:
    grains = grains.sort_by("track_id")
    columns = {name: poses[name].to_numpy() for name in POSES.names}
    arrays: dict[str, NDArray] = {
        "frame_offsets": np.searchsorted(columns["frame"], np.arange(start, stop + 1)).astype("<u4"),
        "track_id": columns["track_id"].astype("<i4"),
        **{name: columns[name].astype("<f4") for name in ("x_px", "y_px", "angle_deg", "score")},
        "grain_id": grains["track_id"].to_numpy().astype("<i4"),
        "outline_px": outlines_of(grains).ravel().astype("<f4"),
        "doubt": columns["doubt"].astype("u1"),
        "has_rotation": np.isfinite(columns["rotation_sd_deg"]).astype("u1"),
    }
    layout, body = {}, bytearray()
    for name, array in arrays.items():
        layout[name] = {"type": array.dtype.name, "offset": len(body), "length": len(array)}
        body += _padded(array.tobytes())
    about = {"start": start, "stop": stop, "final": final, "outline_points": OUTLINE_POINTS}
    header = _padded(json.dumps(about | {"labels": grains["label"].to_pylist(), "arrays": layout}).encode())
    return struct.pack("<I", len(header)) + header + body


def _padded(data: bytes) -> bytes:
    """A typed array must begin at a multiple of its element's size."""
    return data + b" " * (-len(data) % 4)
