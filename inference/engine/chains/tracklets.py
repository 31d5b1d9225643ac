"""A result's rows sorted by tracklet and mapped from disk, so that one is read without reading the rest."""

import zlib
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from filelock import FileLock
from numpy.typing import NDArray

from annotation.media.archives import check_room
from granreview.replacing import replacing
from inference.engine.chains.chain import LAST_FRAME, Chain, Segment
from inference.engine.results import POSES, Result, outlines_of

# `area_px2` is NaN unless the method gives each row an outline of its own.
ROW = np.dtype([*((field.name, field.type.to_pandas_dtype()) for field in POSES), ("area_px2", "f4")])
Rows = NDArray[Any]


class Tracklets:
    """The index is made in the result's `review/` folder when it is first needed."""

    def __init__(self, result: Result) -> None:
        self.result = result
        self.summary = result.summary()
        self.folder = result.folder / "review"
        self.folder.mkdir(exist_ok=True)
        self.lock = FileLock(self.folder / "index.lock")
        with self.lock:
            if not (self.folder / "index.npz").exists():
                _write_index(result, self.folder)
        self._rows = np.asarray(np.load(self.folder / "rows.npy", mmap_mode="r"))
        with np.load(self.folder / "index.npz") as index:
            self._starts, self.times_s = index["starts"], index["times_s"]
        self._added: dict[int, Rows] = {}

    @cached_property
    def chains(self) -> dict[int, Chain]:
        """Each stored tracklet as a chain of one segment."""
        grains = self.result.grains()
        ids, labels = grains["track_id"].to_pylist(), grains["label"].to_pylist()
        chains = {}
        for tracklet, label, outline in zip(ids, labels, outlines_of(grains), strict=True):
            if len(frames := self.rows(tracklet)["frame"]):
                whole = Segment(tracklet, int(frames[0]), int(frames[-1]))
                chains[tracklet] = Chain(label, tuple(outline.ravel().tolist()), (whole,))
        return chains

    @cached_property
    def mean_minor_axis_px(self) -> float:
        """Over every row: the longest step that the papers allow a chain."""
        counts = [len(self.rows(tracklet)) for tracklet in self.chains]
        axes_px = [chain.minor_axis_px for chain in self.chains.values()]
        return float(np.average(axes_px, weights=counts)) if counts else 0.0

    def rows(self, tracklet: int, first: int = 0, last: int = LAST_FRAME) -> Rows:
        """Read-only, by frame."""
        if tracklet < 0:
            rows = self._added[tracklet]
        else:
            rows = self._rows[self._starts[tracklet] : self._starts[tracklet + 1]]
        if first == 0 and last == LAST_FRAME:
            return rows
        begin, end = np.searchsorted(rows["frame"], np.array([first, last + 1], np.int32))
        return rows[begin:end]

    def add(self, rows: Rows) -> int:
        """Names a tracklet made in review. The same rows get the same id in every process."""
        tracklet = -1 - zlib.crc32(rows.tobytes()) % LAST_FRAME
        self._added[tracklet] = rows.copy()
        self._added[tracklet]["track_id"] = tracklet
        return tracklet


def _rows_of(block: pa.Table) -> Rows:
    rows = np.empty(block.num_rows, ROW)
    for name in POSES.names:
        rows[name] = block[name].to_numpy()
    rows["area_px2"] = np.nan
    if "outline_px" in block.column_names:
        given = pc.is_valid(block["outline_px"])
        x, y = outlines_of(block.filter(given)).transpose(2, 0, 1)
        twice_area = (x * np.roll(y, -1, axis=1) - y * np.roll(x, -1, axis=1)).sum(axis=1)
        rows["area_px2"][given.to_numpy()] = np.abs(twice_area) / 2
    return rows


def _write_index(result: Result, folder: Path) -> None:
    """A counting sort, so memory does not grow with the run."""
    counts = np.zeros(result.grains()["track_id"].to_numpy().max(initial=0) + 1, np.int64)
    for block in result.blocks():
        counts += np.bincount(block["track_id"].to_numpy(), minlength=len(counts))
    starts = np.r_[0, np.cumsum(counts)]
    free = starts[:-1].copy()
    times_s = np.full(result.summary().frame_count, np.nan)
    check_room(folder, int(starts[-1]) * ROW.itemsize + 2**20)  # Writing a map to a full disk is fatal.
    rows = np.lib.format.open_memmap(folder / "rows.partial.npy", "w+", ROW, (int(starts[-1]),))
    for block in map(_rows_of, result.blocks()):
        times_s[block["frame"]] = block["time_s"]
        ids = np.sort(block["track_id"])
        rank = np.arange(len(ids)) - np.searchsorted(ids, ids)
        rows[free[ids] + rank] = block.take(np.argsort(block["track_id"], kind="stable"))
        free += np.bincount(ids, minlength=len(free))
    rows.flush()
    del rows  # Windows renames no mapped file.
    (folder / "rows.partial.npy").replace(folder / "rows.npy")
    if len(known := np.flatnonzero(np.isfinite(times_s))):
        times_s = np.interp(np.arange(len(times_s)), known, times_s[known])
    with replacing(folder / "index.npz") as partial, partial.open("wb") as file:
        np.savez(file, starts=starts, times_s=times_s)
