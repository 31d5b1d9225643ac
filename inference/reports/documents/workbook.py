"""The measurements as an Excel workbook.

XlsxWriter makes the package and its first sheet. The data sheets' XML is made from CSV text, which is
some ten times faster than writing tens of millions of cells one by one.
"""

import re
from collections.abc import Iterable, Iterator
from io import BytesIO
from itertools import groupby
from pathlib import Path
from xml.sax.saxutils import escape
from zipfile import ZIP_DEFLATED, ZipFile

import pyarrow as pa
from xlsxwriter import Workbook

from inference.engine.measure.csv_text import csv_chunks
from inference.reports.subject import Provenance

ROWS_PER_SHEET = 2**20 - 1  # Excel's limit, less the header.
_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_OPEN, _CLOSE = "\x01", "\x02"  # Round text, until it is told apart from numbers.


def write_workbook(tables: Iterable[pa.Table], schema: pa.Schema, source: Provenance, out: Path) -> None:
    with ZipFile(_package(schema, source, 1)) as package:
        before, after = package.read(_sheet_path(0)).split(b"</sheetData>")
    before = re.sub(rb"<dimension [^>]*>", b"", before)
    written = []
    with ZipFile(out, "w", ZIP_DEFLATED, compresslevel=1) as book:
        for sheet, parts in groupby(_by_sheet(tables), lambda part: part[0]):
            written.append(_sheet_path(sheet))
            with book.open(written[-1], "w", force_zip64=True) as file:
                file.write(before)
                chunks = csv_chunks((table for _, table in parts), schema, _text)
                next(chunks)  # The header is there already.
                file.writelines(map(_as_rows, chunks))
                file.write(b"</sheetData>" + after)
        with ZipFile(_package(schema, source, len(written))) as package:
            for name in package.namelist():
                if name not in written:
                    book.writestr(name, package.read(name))


def _package(schema: pa.Schema, source: Provenance, data_sheets: int) -> BytesIO:
    """The whole workbook but for its data rows."""
    out = BytesIO()
    with Workbook(out, {"in_memory": True}) as book:
        bold, wrapped = book.add_format({"bold": True, "valign": "top"}), book.add_format({"text_wrap": True})
        status = "DRAFT: holds chains that are not approved" if source.draft else "Approved chains only"
        about = book.add_worksheet("About")
        about.set_column(0, 0, 20, bold)
        about.set_column(1, 1, 100, wrapped)
        facts = [("Status", status), *source.origin.items(), *source.setup.items()]
        for row, fact in enumerate([*facts, *(("Warning", warning) for warning in source.warnings)]):
            for column, text in enumerate(fact):
                about.write_string(row, column, text)
        for number in range(1, data_sheets + 1):
            sheet = book.add_worksheet(f"{'Draft' if source.draft else 'Measurements'} {number}")
            sheet.write_row(0, 0, schema.names, bold)
            sheet.freeze_panes(1, 0)
            sheet.autofit()
        for sheet in book.worksheets():
            sheet.set_header(f"&C{status}")
    return out


def _by_sheet(tables: Iterable[pa.Table]) -> Iterator[tuple[int, pa.Table]]:
    done = 0
    for table in tables:
        while table.num_rows:
            part = table.slice(0, ROWS_PER_SHEET - done % ROWS_PER_SHEET)
            yield done // ROWS_PER_SHEET, part
            table, done = table.slice(part.num_rows), done + part.num_rows


def _sheet_path(data_sheet: int) -> str:
    return f"xl/worksheets/sheet{data_sheet + 2}.xml"


def _text(text: str) -> str:
    return _OPEN + escape(_NOT_IN_XML.sub("", text), {",": "&#44;", "\n": "&#10;", "\r": "&#13;"}) + _CLOSE


def _as_rows(lines: bytes) -> bytes:
    cells = lines[:-1].replace(b",", b"</v></c><c><v>").replace(b"\n", b"</v></c></row><row><c><v>")
    return (
        (b"<row><c><v>" + cells + b"</v></c></row>")
        .replace(b"<c><v></v></c>", b"<c/>")
        .replace(b"<c><v>" + _OPEN.encode(), b'<c t="inlineStr"><is><t xml:space="preserve">')
        .replace(_CLOSE.encode() + b"</v>", b"</t></is>")
    )
