"""An analysis on disk: poses by frame, one shape for each track, and what the run noticed.

While the analysis runs, `live/` holds provisional chunks and working files. `finish` replaces them with
`poses.parquet` and `grains.parquet`, and writes `result.json` last.
"""

import json
import shutil
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, field
from enum import IntFlag
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from numpy.typing import NDArray

from granreview.errors import InputError
from granreview.replacing import replacing

FORMAT_VERSION = 1
OUTLINE_POINTS = 48


class Doubt(IntFlag):
    """Why a row may be wrong. Any of these makes it `suspect`."""

    WEAK_MATCH = 1  # The grain stopped looking like itself.
    AMBIGUOUS = 2  # Another place or another angle matched nearly as well.
    SHAPE_CHANGED = 4  # The outline found here disagrees with the track's own.
    UNSURE_RETURN = 8  # The first row after a gap that was not bridged with confidence.
    TOO_FAST = 16  # It moved or turned too far in one frame to be sure of.


# One row for each grain seen in each frame, sorted by frame and then track.
POSES = pa.schema(
    [
        ("frame", pa.int32()),
        ("time_s", pa.float64()),  # The file's own clock, from 0; NaN where it has none.
        ("track_id", pa.int32()),
        ("x_px", pa.float32()),
        ("y_px", pa.float32()),
        # Since the track began, unwrapped, counter-clockwise on screen. Always finite, because
        # it also places the outline; it is a measurement only where `rotation_sd_deg` is not NaN.
        ("angle_deg", pa.float32()),
        ("position_sd_px", pa.float32()),
        ("rotation_sd_deg", pa.float32()),
        ("score", pa.float32()),
        ("match", pa.float32()),  # Correlation with the grain's template, -1 to 1.
        ("doubt", pa.uint8()),
    ]
)

# One row for each track.
GRAINS = pa.schema(
    [
        ("track_id", pa.int32()),
        ("label", pa.string()),
        # x0, y0, x1, y1, ... about the centre at `angle_deg` 0; see `place_outlines`.
        ("outline_px", pa.list_(pa.float32(), 2 * OUTLINE_POINTS)),
    ]
)

# The papers' trackers segment every frame, and keep each row's own outline: about its centre, and not turned.
OUTLINED_POSES = POSES.append(GRAINS.field("outline_px"))


@dataclass(frozen=True)
class Notice:
    """Something about the footage that whoever uses the numbers should know."""

    kind: str  # "repeated_frames", "dropped_frames", "too_fast", "model_made_labels" and so on.
    message: str
    frames: list[int] = field(default_factory=list)


@dataclass(frozen=True)
class Summary:
    method: str
    width_px: int
    height_px: int
    frame_count: int
    track_count: int
    notices: list[Notice] = field(default_factory=list)


def place_outlines(
    outlines_px: NDArray[np.floating], xy_px: NDArray[np.floating], angle_deg: NDArray[np.floating]
) -> NDArray[np.float64]:
    """Outlines (N, P, 2) about their centres, moved to poses (N, 2) and (N,) in the picture."""
    turn = np.exp(-1j * np.radians(angle_deg, dtype=np.float64))[:, None]
    points = (outlines_px[..., 0] + 1j * outlines_px[..., 1]) * turn
    return np.stack([points.real, points.imag], axis=-1) + xy_px[:, None]


def evenly_spaced(polygon: NDArray[np.float64]) -> NDArray[np.float64]:
    """Any polygon as `OUTLINE_POINTS` points along it."""
    closed = np.vstack([polygon, polygon[:1]])
    along = np.r_[0, np.linalg.norm(np.diff(closed, axis=0), axis=1).cumsum()]
    stops = np.linspace(0, along[-1], OUTLINE_POINTS, endpoint=False)
    return np.column_stack([np.interp(stops, along, coordinate) for coordinate in closed.T])


def outlines_of(grains: pa.Table) -> NDArray[np.float32]:
    """The `outline_px` column as (N, OUTLINE_POINTS, 2)."""
    flat = grains["outline_px"].combine_chunks().flatten().to_numpy()
    return np.asarray(flat, np.float32).reshape(-1, OUTLINE_POINTS, 2)


def outline_column(outlines_px: NDArray[np.floating]) -> pa.Array:
    flat = pa.array(outlines_px.astype(np.float32).ravel())
    return pa.FixedSizeListArray.from_arrays(flat, 2 * OUTLINE_POINTS)


def grains_table(
    track_ids: NDArray[np.integer], labels: list[str], outlines_px: NDArray[np.floating]
) -> pa.Table:
    return pa.table([track_ids.astype(np.int32), labels, outline_column(outlines_px)], schema=GRAINS)


def remove_masks(folder: Path) -> None:
    for stale in (folder / "masks").glob("[0-9]" * 6 + "*.png"):
        stale.unlink()


class ResultWriter:
    def __init__(self, folder: Path, inputs: str = "") -> None:
        """`inputs` is a digest of all that the result depends on. Unfinished work on the same is kept."""
        self.folder, self.work = folder, folder / "live" / f"work{inputs}"
        (folder / "result.json").unlink(missing_ok=True)
        if not (inputs and self.work.is_dir()):
            shutil.rmtree(folder / "live", ignore_errors=True)
            remove_masks(folder)
            self.work.mkdir(parents=True)

    def add_live(self, start: int, stop: int, poses: pa.Table, grains: pa.Table) -> None:
        """Publish frames `start` to `stop` (exclusive), with the shapes of the tracks in them."""
        for kind, table in (("grains", grains), ("poses", poses)):
            self._write(self.folder / "live" / f"{start:09d}-{stop:09d}.{kind}", table.schema, [table])

    def finish(self, blocks: Iterable[pa.Table], grains: pa.Table, summary: Summary) -> None:
        """`blocks` are the final poses in frame order; none splits a frame."""
        self.write_poses(blocks)
        self.conclude(grains, summary)

    def write_poses(self, blocks: Iterable[pa.Table], schema: pa.Schema = POSES) -> None:
        """The first half of `finish`, for a caller that learns the rest from the blocks."""
        self._write(self.folder / "poses.parquet", schema, blocks)

    def conclude(self, grains: pa.Table, summary: Summary) -> None:
        self._write(self.folder / "grains.parquet", GRAINS, [grains])
        with replacing(self.folder / "result.json") as partial:
            partial.write_text(json.dumps({"format": FORMAT_VERSION, **asdict(summary)}), "utf-8")
        shutil.rmtree(self.folder / "live", ignore_errors=True)

    @staticmethod
    def _write(path: Path, schema: pa.Schema, tables: Iterable[pa.Table]) -> None:
        with replacing(path) as partial, pq.ParquetWriter(partial, schema, use_dictionary=False) as writer:
            for table in tables:
                if table.num_rows:
                    writer.write_table(table, row_group_size=table.num_rows)


_Span = tuple[str, int, int]  # A column, and its least and greatest value.


def _read_file(path: Path, span: _Span | None = None) -> pa.Table:
    """`pq.read_table` would load Arrow's query engine, which takes longer to start than this to read."""
    with pq.ParquetFile(path) as file:
        if span is None:
            return file.read(use_threads=False)
        name, low, high = span
        column, tables = file.schema_arrow.get_field_index(name), []
        for group in range(file.num_row_groups):
            known = file.metadata.row_group(group).column(column).statistics
            if not known or (known.min <= high and known.max >= low):
                table = file.read_row_group(group, use_threads=False)
                values = table[name].to_numpy()
                tables.append(table.filter((values >= low) & (values <= high)))
        return pa.concat_tables(tables or [file.schema_arrow.empty_table()])


class Result:
    """Reads a result folder, finished or not."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @property
    def finished(self) -> bool:
        return (self.folder / "result.json").exists()

    def summary(self) -> Summary:
        stored = json.loads((self.folder / "result.json").read_text("utf-8"))
        if stored.pop("format") > FORMAT_VERSION:
            raise InputError("This result was made by a newer GranReview; upgrade to open it.")
        return Summary(**stored | {"notices": [Notice(**notice) for notice in stored["notices"]]})

    def grains(self) -> pa.Table:
        """Every track's shape. Only for a finished result."""
        return _read_file(self.folder / "grains.parquet")

    def blocks(self) -> Iterator[pa.Table]:
        """All poses of a finished result in frame order, some whole frames at a time."""
        with pq.ParquetFile(self.folder / "poses.parquet") as file:
            for group in range(file.num_row_groups):
                yield file.read_row_group(group)

    def track(self, track_id: int) -> pa.Table:
        """One track's poses so far."""
        return self._read("poses", 0, 2**31 - 1, ("track_id", track_id, track_id))

    def poses(self, start: int, stop: int) -> pa.Table:
        """Those of frames `start` to `stop` (exclusive)."""
        return self._read("poses", start, stop, ("frame", start, stop - 1))

    def window(self, start: int, stop: int) -> tuple[pa.Table, pa.Table]:
        """Poses of frames `start` to `stop` (exclusive), and the shapes of the tracks in them."""
        poses, grains = self.poses(start, stop), self._read("grains", start, stop, None)
        newest_first = grains["track_id"].to_numpy()[::-1]
        ids, at = np.unique(newest_first, return_index=True)
        return poses, grains.take((len(newest_first) - 1 - at)[np.isin(ids, poses["track_id"])])

    def _read(self, kind: str, start: int, stop: int, span: _Span | None) -> pa.Table:
        if not self.finished:
            try:
                tables = [_read_file(path, span) for path in self._live(kind, start, stop)]
            except FileNotFoundError:  # The analysis finished meanwhile and took its chunks away.
                tables = []
            if not self.finished:
                return pa.concat_tables(tables or [(POSES if kind == "poses" else GRAINS).empty_table()])
        return _read_file(self.folder / f"{kind}.parquet", span)

    def _live(self, kind: str, start: int, stop: int) -> Iterator[Path]:
        for path in sorted((self.folder / "live").glob(f"*.{kind}")):
            first, last = map(int, path.stem.split("-"))
            if first < stop and last > start:
                yield path
