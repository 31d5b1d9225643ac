"""The one way in which the engine compiles a kernel."""

import inspect
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import cast

import numba

# Not "nnan" or "ninf": NaN marks what is missing.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compiled on first use and cached on disk. It releases the GIL, so threads run side by side."""
    _drop_stale_code(Path(inspect.getfile(function)).parent)
    # Unless callees are inlined, a fresh compilation and the cache link to copies that round differently.
    options = {"cache": True, "nogil": True, "forceinline": True, "fastmath": _FAST_MATH}
    return cast(F, numba.njit(**options, error_model="numpy")(function))


def inlined[F: Callable[..., object]](function: F) -> F:
    """A few lines that kernels call in their innermost loops."""
    return cast(F, numba.njit(inline="always", fastmath=_FAST_MATH, error_model="numpy")(function))


@cache
def _drop_stale_code(folder: Path) -> None:
    """numba watches only a kernel's own file, and would keep old code of the kernels that it calls."""
    changed = max(path.stat().st_mtime for path in folder.glob("*.py"))
    for index in folder.glob("__pycache__/*.nbi"):
        with suppress(OSError):  # Another process was quicker, or the folder is read-only.
            if index.stat().st_mtime < changed:
                index.unlink()
