"""The one way in which the engine compiles a kernel."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

F = TypeVar("F", bound=Callable[..., object])

# Not "nnan" or "ninf": NaN marks what is missing.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: F) -> F:
    """Compiled on first use and cached on disk. It releases the GIL, so threads run side by side."""
    return cast(F, numba.njit(cache=True, nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function))


def inlined(function: F) -> F:
    """A few lines that kernels call in their innermost loops."""
    return cast(F, numba.njit(inline="always", fastmath=_FAST_MATH, error_model="numpy")(function))
