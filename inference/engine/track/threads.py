"""Sharing a kernel's grains out among the cores."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from numpy.typing import NDArray

_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PARTS_PER_CORE = 4
_POOL = ThreadPoolExecutor(_CORES, "register")


def in_parallel(
    work: Callable[..., None], *arguments: object, over: NDArray[np.int64], fewest: int = 24
) -> None:
    """Call `work(*arguments, part)` for parts of `over`, none shorter than `fewest`.

    Threads take parts as they get to them, since one may have to wait for its core.
    """
    count = max(min(PARTS_PER_CORE * _CORES, len(over) // fewest), 1)
    parts = iter([over[at::count].copy() for at in range(count)])

    def take_parts() -> None:
        for part in parts:
            work(*arguments, part)

    helpers = [_POOL.submit(take_parts) for _ in range(min(_CORES, count) - 1)]
    take_parts()
    for helper in helpers:
        if not helper.cancel():
            helper.result()
