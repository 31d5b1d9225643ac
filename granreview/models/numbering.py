"""Where a table's ids appear besides in foreign keys. A project gets new ids when it joins another server."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cache
from typing import Any

from django.db import models

# From a JSON key, such as "video", and the id under it to the new id. Gives other keys' numbers back.
NewId = Callable[[str, int], int]

_USERS_OWN = ("extra", "flags", "published", "calibration")  # Keys in these mean whatever their writer meant.


@dataclass(frozen=True)
class Numbering:
    """A model declares this as `numbering` if it has any of it."""

    keys: tuple[str, ...] = ()  # Under which JSON holds its id, or a list of them.
    files: str = ""  # A pattern for the project's folders whose entries are named after its ids.
    fields: Mapping[str, Callable[[Any, NewId], Any]] = field(default_factory=dict)  # Those that hold ids.
    caches: str = ""  # A pattern for folders that hold ids, and are made again when they are missing.
    left_behind: bool = False


def renumbered(value: Any, new_id: NewId, key: str = "") -> Any:
    """Any JSON, with new ids."""
    if isinstance(value, dict) and key not in _USERS_OWN:
        return {name: renumbered(each, new_id, key if name == "id" else name) for name, each in value.items()}
    if isinstance(value, list) and key not in _USERS_OWN:
        return [renumbered(each, new_id, key) for each in value]
    return new_id(key, value) if type(value) is int else value


@cache
def way_to_project(table: type[models.Model]) -> str | None:
    """The lookup of the project that owns a row, such as "video__project"; None for the server's own."""
    ways = []
    for key in table._meta.concrete_fields:
        if isinstance(key, models.ForeignKey) and key.remote_field.on_delete is models.CASCADE:
            owner = key.target_field.model
            if owner._meta.label == "granreview.Project":
                return key.name
            if onward := way_to_project(owner):
                ways.append(f"{key.name}__{onward}")
    return min(ways, key=len, default=None)
