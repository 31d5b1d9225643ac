"""Reads a table of trajectories as spreadsheets and DEM programs save it."""

import csv
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

# The web server imports this module, and pandas would add 30 MB to it.
lazy import pandas as pd
lazy from pandas.errors import ParserError

from granreview.errors import InputError

MAX_FILE_BYTES = 300 * 2**20
_HEAD_LINES = 200
_NUMBER = re.compile(r"[-+−]?(\d[\d.,]*|[.,]\d+)([eE][-+]?\d+)?")
_UNIT = re.compile(r"[\[(]?([mcµu]?m(/s)?|[mµu]?s|px|deg|°|rad|-|)[\])]?")
_GROUPED = r"[-+]?[1-9]\d{0,2}[.,]\d{3}"


@dataclass(frozen=True)
class Layout:
    delimiter: str
    lines_above: int  # Above the first line of numbers.
    columns: list[str]
    sample: list[list[str]]


def find_layout(path: Path, name: str) -> Layout:
    """The header is the last line of names, not of units, before the first line of numbers."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB; write fewer time steps.")
    with _reading(name), path.open(encoding="utf-8-sig") as file:
        head = [line[:100_000] for line in islice(file, _HEAD_LINES)]
        layouts = [layout for delimiter in "\t;,| " if (layout := _layout(head, delimiter))]
    if not layouts:
        raise InputError(f"{name} has no header line above rows of numbers; it needs a time, an id, x and y.")
    return _aligned(layouts[0], name) if layouts[0].delimiter == " " else layouts[0]


def _aligned(layout: Layout, name: str) -> Layout:
    """Where spaces part the columns, one name too many or too few would shift them all."""
    names, width = [each for each in layout.columns if each], sum(map(bool, layout.sample[0]))
    if len(names) == width + 1 and names[0] in ("#", "%"):  # As NumPy and MATLAB write a header.
        names = names[1:]
    if len(names) != width:
        raise InputError(
            f"The header of {name} has {len(names)} names and line {layout.lines_above + 1} has "
            f"{width} values; use names without spaces, or separate the columns with commas."
        )
    return replace(layout, columns=names)


def read_columns(path: Path, name: str, wanted: list[str]) -> pd.DataFrame:
    """The wanted columns as numbers, indexed by line number."""
    layout = find_layout(path, name)
    places = {_place_of(column, layout.columns, name): column for column in wanted}
    header = [layout.columns[place] for place in places]
    spill = len(layout.columns)  # Anything in this column means that the row's cells are shifted.
    with _reading(name):
        chunks = pd.read_csv(
            path,
            sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
            header=None,
            names=range(spill + 1),
            index_col=False,
            skiprows=layout.lines_above,
            dtype=str,
            keep_default_na=False,
            skip_blank_lines=False,
            encoding="utf-8-sig",
            chunksize=200_000,
        )
        numbers = _Numbers(name, layout.delimiter)
        parts = []
        for chunk in chunks:
            chunk.index += layout.lines_above + 1
            if (shifted := chunk[spill].str.strip() != "").any():
                raise InputError(f"Line {shifted.idxmax()} of {name} has more cells than the header.")
            cells = chunk[list(places)].rename(columns=places).apply(lambda column: column.str.strip())
            # Blank lines carry nothing, and files joined end to end repeat their header.
            cells = cells[(cells != "").any(axis=1) & (cells != header).any(axis=1)]
            parts.append(pd.DataFrame({column: numbers.parse(cells[column]) for column in cells}))
    numbers.check_marks()
    return pd.concat(parts)


def _place_of(column: str, columns: list[str], name: str) -> int:
    """Case counts only where it tells columns apart, as `v` from `V`."""
    names = columns if column in columns else [each.lower() for each in columns]
    if (count := names.count(column)) != 1:
        raise InputError(f"{name} has {'more than one' if count else 'no'} column called “{column}”.")
    return names.index(column)


class _Numbers:
    """Accepts a decimal point or a decimal comma, but only one of them in a file."""

    def __init__(self, name: str, delimiter: str) -> None:
        self.name, self.usual = name, "." if delimiter == "," else "," if delimiter == ";" else None
        self.first: dict[str, str] = {}
        self.surely_decimal: set[str] = set()

    def parse(self, cells: pd.Series) -> pd.Series:
        for mark in ".,":
            marked = cells[cells.str.contains(mark, regex=False)]
            if len(marked):
                self.first.setdefault(mark, f"“{marked.iloc[0]}” on line {marked.index[0]}")
                if mark not in self.surely_decimal and not marked.str.fullmatch(_GROUPED).all():
                    self.surely_decimal.add(mark)
        values = pd.to_numeric(cells.str.replace(",", ".").str.replace("−", "-"), errors="coerce").astype(
            float
        )
        if (bad := ~np.isfinite(values)).any():
            line = bad.idxmax()
            found = f"“{cells[line][:40]}”, which is not a plain number," if cells[line] else "nothing"
            raise InputError(f"Line {line} of {self.name} has {found} in the column “{cells.name}”.")
        return values

    def check_marks(self) -> None:
        advice = "save it without thousands separators"
        if len(self.first) > 1:
            raise InputError(f"{self.name} has both {' and '.join(self.first.values())}; {advice}.")
        for mark, example in self.first.items():
            if mark not in self.surely_decimal and mark != (self.usual or "."):
                raise InputError(f"In {self.name}, {example} could be a decimal or thousands; {advice}.")


def _layout(head: list[str], delimiter: str) -> Layout | None:
    def cells_of(line: str) -> list[str]:
        cells = next(csv.reader([line.strip("\r\n")], delimiter=delimiter, skipinitialspace=True), [])
        return [cell.strip() for cell in cells]

    def numbers_in(cells: list[str]) -> int:
        return sum(bool(_NUMBER.fullmatch(cell)) for cell in cells)

    def is_header(cells: list[str]) -> bool:
        return sum(map(bool, cells)) >= 4 and not numbers_in(cells) and not all(map(_UNIT.fullmatch, cells))

    rows = [(number, cells) for number, line in enumerate(head, 1) if any(cells := cells_of(line))]
    for at, (_, cells) in enumerate(rows):
        headers = [above for above in range(at) if is_header(rows[above][1])]
        if numbers_in(cells) >= 4 and headers:
            # A first row with a bad cell must be refused like any other, not passed over as a title.
            first = next(row for row in range(headers[-1] + 1, at + 1) if numbers_in(rows[row][1]) >= 2)
            sample = [cells for _, cells in rows[first : first + 5]]
            return Layout(delimiter, rows[first][0] - 1, rows[headers[-1]][1], sample)
    return None


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{name} is not UTF-8 text; save it as “CSV UTF-8”.") from error
    except (ParserError, csv.Error) as error:
        raise InputError(f"{name} is not a regular table ({str(error).strip().split(': ')[-1]}).") from error
