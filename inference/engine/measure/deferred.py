"""Kernels that load numba only when called: it takes 60 MB, and the web server imports this package."""

import threading
from collections.abc import Callable
from typing import Any, cast

lazy from inference.engine import jit

_preparing = threading.RLock()


class _Deferred:
    def __init__(self, function: Any) -> None:
        self._function = function
        self._kernel: Any = None

    def __call__(self, *arguments: Any, **named: Any) -> Any:
        return (self._kernel or self._prepared())(*arguments, **named)

    def _prepared(self) -> Any:
        with _preparing:
            if self._kernel is None:
                # numba finds the kernels that this one calls among its module's names.
                names = self._function.__globals__
                for name in self._function.__code__.co_names:
                    if isinstance(called := names.get(name), _Deferred):
                        names[name] = called._prepared()
                self._kernel = jit.kernel(self._function)
        return self._kernel


def kernel[F: Callable[..., object]](function: F) -> F:
    return cast(F, _Deferred(function))
