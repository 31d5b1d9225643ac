"""Writes tables as CSV. A compiled loop, because the libraries take several times as long on floats."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.columns import significant_digits
from inference.engine.measure.deferred import kernel

_ROWS_AT_ONCE = 4096
_MOST_DECIMALS = 12
_LONGEST_NUMBER = 20
_TEXT = -1
_POWERS = 10.0 ** np.arange(17)


def as_text(text: str) -> str:
    """An apostrophe keeps a spreadsheet from running the text as a formula."""
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text


def _quoted(text: str) -> str:
    text = as_text(text)
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set(',;"\r\n\t') else text


def csv_chunks(
    tables: Iterable[pa.Table], schema: pa.Schema, text_cell: Callable[[str], str] = _quoted
) -> Iterator[bytes]:
    """UTF-8, header first. NaN is an empty cell."""
    yield (",".join(schema.names) + "\n").encode()
    digits = np.array([_digits_of(field) for field in schema])
    for table in tables:
        for batch in table.to_batches(_ROWS_AT_ONCE):
            values = np.empty((batch.num_columns, batch.num_rows))
            words: list[bytes] = []
            for at, column in enumerate(batch.columns):
                if digits[at] == _TEXT:
                    values[at] = column.indices.to_numpy() + len(words)
                    words += [text_cell(word).encode() for word in column.dictionary.to_pylist()]
                else:
                    values[at] = column.to_numpy()
            widest = _LONGEST_NUMBER * len(digits) + np.sum(digits == _TEXT) * max(map(len, words), default=0)
            text = np.empty(batch.num_rows * widest, np.uint8)
            starts = np.cumsum([0, *map(len, words)])
            yield text[
                : _format(values, digits, np.frombuffer(b"".join(words), np.uint8), starts, text)
            ].tobytes()


def _digits_of(field: pa.Field) -> int:
    if pa.types.is_dictionary(field.type):
        return _TEXT
    return 0 if pa.types.is_integer(field.type) else significant_digits(field.name)


@kernel
def _format(
    values: NDArray[np.float64],
    digits: NDArray[np.int64],
    words: NDArray[np.uint8],
    starts: NDArray[np.int64],
    text: NDArray[np.uint8],
) -> int:
    end = 0
    ten = np.uint64(10)
    for row in range(values.shape[1]):
        for column in range(len(values)):
            value, size = values[column, row], abs(values[column, row])
            if digits[column] == _TEXT:
                for at in range(starts[int(value)], starts[int(value) + 1]):
                    text[end] = words[at]
                    end += 1
            elif size < 1e15:
                whole = 1
                while size >= _POWERS[whole]:
                    whole += 1
                decimals = max(digits[column] - whole, 0)
                if digits[column] and size > 0:
                    while (
                        decimals < _MOST_DECIMALS and size * _POWERS[decimals] < _POWERS[digits[column] - 1]
                    ):
                        decimals += 1
                number = np.uint64(size * _POWERS[decimals] + 0.5)
                if number >= _POWERS[whole + decimals]:  # Rounding carried into a new digit.
                    whole += 1
                if value < 0 and number:
                    text[end] = ord("-")
                    end += 1
                while decimals and not number % ten:
                    number, decimals = number // ten, decimals - 1
                point = end + whole
                end = point + (decimals + 1 if decimals else 0)
                for at in range(end - 1, point, -1):
                    number, text[at] = number // ten, np.uint64(48) + number % ten
                text[point] = ord(".")
                for at in range(point - 1, point - whole - 1, -1):
                    number, text[at] = number // ten, np.uint64(48) + number % ten
            text[end] = ord(",")
            end += 1
        text[end - 1] = ord("\n")
    return end
