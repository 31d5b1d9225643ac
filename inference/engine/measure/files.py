"""The measurement table as files, each with a statement of how it was made."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import asdict, replace
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from granreview import __version__
from granreview.replacing import replacing
from inference.engine.measure.csv_text import csv_chunks
from inference.engine.measure.rows import Measurer
from inference.engine.measure.settings import MeasureSettings
from inference.engine.measure.widening import find_widening


def write_measurements_csv(
    blocks: Iterable[pa.Table], grains: pa.Table, settings: MeasureSettings, out: Path
) -> list[str]:
    """Also writes the clock, calibration and filter to a .json file of the same name. Returns warnings."""
    with TemporaryFile(dir=out.parent) as spool:
        again = _spooled(blocks, spool)  # The filter's window depends on the whole run.
        measurer = Measurer(again(), grains, replace(settings, widening=find_widening(again())))
        write_csv(measurer, measurer.schema, out)
    with replacing(out.with_suffix(".json")) as partial:
        partial.write_text(json.dumps(describe(measurer), indent=2), "utf-8")
    return measurer.warnings


def write_csv(tables: Iterable[pa.Table], schema: pa.Schema, out: Path) -> None:
    with replacing(out) as partial, partial.open("wb") as file:
        file.writelines(csv_chunks(tables, schema))


def write_parquet(tables: Iterable[pa.Table], schema: pa.Schema, out: Path, about: dict[str, Any]) -> None:
    """`about` goes into the file's metadata, as JSON under the key "granreview"."""
    schema = schema.with_metadata({"granreview": json.dumps(about)})
    repetitive = [field.name for field in schema if not pa.types.is_float32(field.type)]
    with (
        replacing(out) as partial,
        pq.ParquetWriter(partial, schema, use_dictionary=repetitive, write_statistics=repetitive) as writer,
    ):
        for table in tables:
            writer.write_table(table)


def _spooled(blocks: Iterable[pa.Table], spool: IO[bytes]) -> Callable[[], Iterator[pa.Table]]:
    """Makes a stream readable many times without holding it in memory."""
    sizes = [spool.write(_packed(block)) for block in blocks]

    def again() -> Iterator[pa.Table]:
        spool.seek(0)
        for size in sizes:
            yield pa.ipc.open_stream(spool.read(size)).read_all()

    return again


def _packed(block: pa.Table) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    with pa.ipc.new_stream(sink, block.schema) as writer:
        writer.write_table(block)
    return sink.getvalue()


def describe(measurer: Measurer) -> dict[str, Any]:
    rates = {"capture_fps": measurer.clock.capture_fps, "stored_fps": measurer.clock.stored_fps}
    return {
        "software": f"GranReview {__version__}",
        "length_unit": measurer.unit,
        **{name: None if np.isnan(rate) else round(rate, 6) for name, rate in rates.items()},
        "filter": asdict(measurer.filter) if measurer.filter else None,
        "calibration": measurer.calibration.as_json(),
        "warnings": measurer.warnings,
    }
