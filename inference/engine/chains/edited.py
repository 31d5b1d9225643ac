"""A result read through its edits. It has the reading methods of `Result`, and adds the column `origin`."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
from numpy.typing import NDArray

from inference.engine.chains.chain import LAST_FRAME, pairs
from inference.engine.chains.chains import Chains
from inference.engine.chains.poses import ORIGINS, SEGMENT, bridges_of, move, segment_table
from inference.engine.chains.tracklets import ROW, Rows
from inference.engine.results import POSES, Summary, grains_table

_ORIGIN = pa.field("origin", pa.dictionary(pa.int8(), pa.string()))


class EditedResult:
    finished = True

    def __init__(self, chains: Chains) -> None:
        self._chains = chains
        self._tracklets = chains.tracklets
        self._result = chains.tracklets.result

    def summary(self) -> Summary:
        return replace(self._tracklets.summary, track_count=len(self._chains.live))

    def grains(self) -> pa.Table:
        return self._grains

    def blocks(self) -> Iterator[pa.Table]:
        start = 0
        for block in self._result.blocks():
            stop = block["frame"][-1].as_py() + 1
            if (edited := self._edit(block, start, stop)).num_rows:
                yield edited
            start = stop
        if (rest := self._edit(self._schema.empty_table(), start, LAST_FRAME)).num_rows:
            yield rest

    def track(self, track_id: int) -> pa.Table:
        chain = self._chains.live.get(track_id)
        stored = {each.tracklet for each in chain.segments if each.tracklet >= 0} if chain else set()
        indexed = self._schema.names == POSES.names  # The index leaves out a method's own columns.
        tables = [self._table(self._tracklets.rows(t)) if indexed else self._result.track(t) for t in stored]
        poses = self._edit(pa.concat_tables(tables or [self._schema.empty_table()]), 0, LAST_FRAME)
        return poses.filter(pc.equal(poses["track_id"], track_id))

    def window(self, start: int, stop: int) -> tuple[pa.Table, pa.Table]:
        poses = self._edit(self._result.poses(start, stop), start, stop)
        return poses, self._grains.filter(pc.is_in(self._grains["track_id"], pc.unique(poses["track_id"])))

    @cached_property
    def _schema(self) -> pa.Schema:
        return pq.read_schema(self._result.folder / "poses.parquet")

    @cached_property
    def _grains(self) -> pa.Table:
        stored, edited = self._result.grains(), self._chains.edited
        ids = [track for track, chain in edited.items() if not chain.deleted]
        outlines_px = pairs(np.array([edited[track].outline for track in ids]))
        new = grains_table(np.array(ids), [edited[track].label for track in ids], outlines_px)
        kept = stored.filter(np.isin(stored["track_id"], list(self._chains.live.keys() - edited.keys())))
        return pa.concat_tables([kept, new], promote_options="default").sort_by("track_id")

    @cached_property
    def _segments(self) -> tuple[NDArray[Any], NDArray[np.int32]]:
        """The edited chains' segments by tracklet and frame, and the track of each; 0 for a deleted one."""
        edited = self._chains.edited
        segments = np.concatenate([np.empty(0, SEGMENT), *map(segment_table, edited.values())])
        tracks = [0 if chain.deleted else track for track, chain in edited.items() for _ in chain.segments]
        order = np.lexsort([segments["first"], segments["tracklet"]])
        return segments[order], np.array(tracks, np.int32)[order]

    @cached_property
    def _added(self) -> Rows:
        segments, _ = self._segments
        spans = segments[segments["tracklet"] < 0][["tracklet", "first", "last"]].tolist()
        return np.concatenate([np.empty(0, ROW), *(self._tracklets.rows(*span) for span in spans)])

    @cached_property
    def _bridges(self) -> Rows:
        bridges = [np.empty(0, ROW)]
        for track, chain in self._chains.edited.items():
            if not chain.deleted and len(rows := bridges_of(self._tracklets, chain)):
                bridges.append(rows.copy())
                bridges[-1]["track_id"] = track
        return np.concatenate(bridges)

    def _table(self, rows: Rows, start: int = 0, stop: int = LAST_FRAME) -> pa.Table:
        within = (rows["frame"] >= start) & (rows["frame"] < stop)
        columns = [
            rows[field.name][within] if field.name in POSES.names else pa.nulls(within.sum(), field.type)
            for field in self._schema
        ]
        return pa.table(columns, schema=self._schema)

    def _edit(self, stored: pa.Table, start: int, stop: int) -> pa.Table:
        """`stored` holds frames `start` to `stop` (exclusive)."""
        if not self._chains.edited:
            return stored
        observed = pa.concat_tables([stored, self._table(self._added, start, stop)])
        poses = pa.concat_tables([observed, self._table(self._bridges, start, stop)])
        columns = {name: np.array(poses[name]) for name in POSES.names}
        segments, tracks = self._segments
        at = np.flatnonzero(np.isin(columns["track_id"][: observed.num_rows], segments["tracklet"]))
        moved = {name: column[at] for name, column in columns.items()}
        keys = _key(segments["tracklet"], segments["first"])
        holder = np.searchsorted(keys, _key(moved["track_id"], moved["frame"]), "right") - 1
        move(moved, segments[holder])
        moved["track_id"] = tracks[holder]
        for name, column in columns.items():
            column[at] = moved[name]
        origin = np.zeros(poses.num_rows, np.int8)
        origin[at], origin[observed.num_rows :] = segments["origin"][holder], ORIGINS.index("bridged")
        kept = np.flatnonzero(columns["track_id"])
        order = kept[np.argsort(_key(columns["frame"][kept], columns["track_id"][kept]), kind="stable")]
        redrawn = np.isin(order, at[segments["redrawn"][holder]])
        edited = [
            columns[name][order]
            if name in columns
            else poses[name].take(pa.array(order, mask=redrawn & (name == "outline_px")))
            for name in self._schema.names
        ]
        origins = pa.DictionaryArray.from_arrays(origin[order], ORIGINS)
        return pa.table([*edited, origins], schema=self._schema.append(_ORIGIN))


def _key(major: NDArray[np.integer], minor: NDArray[np.integer]) -> NDArray[np.int64]:
    return (major.astype(np.int64) << 32) + minor
