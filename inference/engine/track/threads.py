"""Sharing a kernel's grains out among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
_POOL = ThreadPoolExecutor(_CORES, "register")


def in_parallel(
    work: Callable[..., None], *arguments: object, over: NDArray[np.int64], fewest: int = 24
) -> None:
    """Call `work(*arguments, part)` for parts of `over`, none shorter than `fewest`."""
    first, *others = np.array_split(over, max(min(_CORES, len(over) // fewest), 1))
    running = [_POOL.submit(work, *arguments, part) for part in others]
    work(*arguments, first)
    for future in running:
        future.result()
