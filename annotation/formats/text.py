"""Reading users' JSON and text within limits."""

import gc
import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic_core import from_json, to_json

from granreview.errors import InputError

MAX_FILE_BYTES = 500 * 2**20
MAX_NESTING = 32

_UNSTORABLE = re.compile("[\0\ud800-\udfff]")


def read_text(path: Path, name: str, encoding: str | None = None) -> str:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{name} is over the limit of {MAX_FILE_BYTES >> 20} MB for a label file.")
    try:
        return path.read_text(encoding or "utf-8-sig")
    except UnicodeError as error:
        raise InputError(
            f"{name} is not {encoding or 'UTF-8'} text; name its encoding (such as gbk, cp1252 or utf-16) "
            "in the import window, or with granreview convert --encoding."
        ) from error
    except (LookupError, ValueError) as error:
        raise InputError(f"There is no text encoding called {encoding}.") from error


def read_json(path: Path, name: str, encoding: str | None = None) -> Any:
    text = read_text(path, name, encoding)
    try:
        return from_json(text)
    except ValueError as error:
        if "recursion" in str(error):
            raise InputError(f"{name} is nested more than {MAX_NESTING} levels deep.") from error
        raise InputError(f"{name} is not valid JSON: {error}.") from error


@contextmanager
def millions_of_points() -> Iterator[None]:
    """Each point is a list, and searching them for cycles as often as Python would doubles the time."""
    usual = gc.get_threshold()
    gc.set_threshold(500_000, *usual[1:])
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def write_json(path: Path, content: Any) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(to_json(content))


def check_storable(value: Any, where: str, depth: int = 0) -> None:
    """Refuse what Python's JSON accepts but databases and browsers do not."""
    if isinstance(value, str):
        if _UNSTORABLE.search(value):
            raise InputError(f"{where} holds a character that is not text.")
    elif isinstance(value, float):
        if not math.isfinite(value):
            raise InputError(f"{where} holds a number that is not finite.")
    elif isinstance(value, dict | list):
        if depth >= MAX_NESTING:
            raise InputError(f"{where} is nested more than {MAX_NESTING} levels deep.")
        for item in [*value, *value.values()] if isinstance(value, dict) else value:
            check_storable(item, where, depth + 1)
