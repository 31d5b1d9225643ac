"""Queries whose SQL is written once. Django takes several times longer to write a query than to run it.

Only for the few that nearly every request or every edit makes; `python -m benchmarks.load` shows the gain.
"""

from collections.abc import Callable
from copy import copy
from functools import lru_cache, wraps
from itertools import count
from typing import Any

from django.db import connections
from django.db.models import Expression, Field, QuerySet


class _Slot(Expression):
    """Stands for a value, in the query and then among its parameters."""

    def __init__(self, index: int) -> None:
        super().__init__(Field())
        self.index = index

    def as_sql(self, compiler: Any, connection: Any) -> tuple[str, tuple[Any, ...]]:
        return "%s", (self,)


def prepared[**Values, Row](build: Callable[Values, QuerySet[Any, Row]]) -> Callable[Values, list[Row]]:
    """The result takes integers, strings and lists of them, by position, and gives the query's rows.

    `build` is called with stand-ins, so all that it may do with an argument is to filter by it.
    """

    @lru_cache(maxsize=32)
    def written(lengths: tuple[int | None, ...]) -> tuple[Any, Any, str, Any]:
        slots = map(_Slot, count())
        stand_ins = [next(slots) if n is None else [next(slots) for _ in range(n)] for n in lengths]
        rows = build(*stand_ins)  # type: ignore[arg-type, call-arg]
        compiler = rows.query.get_compiler(rows.db)
        sql, parameters = compiler.as_sql()
        return rows, compiler, sql, parameters

    @wraps(build)
    def fetch(*arguments: Any) -> list[Row]:
        lengths = tuple(len(each) if isinstance(each, list) else None for each in arguments)
        values = [value for each in arguments for value in (each if isinstance(each, list) else [each])]
        if 0 in lengths or any(isinstance(value, int) and abs(value) >= 2**63 for value in values):
            return list(build(*arguments))  # type: ignore[call-arg]  # No SQL can say these.
        template, compiler, sql, slots = written(lengths)
        parameters = [values[each.index] if isinstance(each, _Slot) else each for each in slots]
        rows, compiler = template.all(), copy(compiler)  # Other threads are using the originals.
        compiler.connection, compiler.as_sql = connections[rows.db], lambda: (sql, parameters)
        rows.query.get_compiler = lambda *_, **__: compiler
        return list(rows)

    return fetch  # type: ignore[return-value]
