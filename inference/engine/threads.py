"""Sharing the work out among the cores."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
PARTS_PER_CORE = 4
PREPARERS = min(max(CORES // 2, 1), 4)
_POOL = ThreadPoolExecutor(CORES, "register")


def in_parallel(
    work: Callable[..., None], *arguments: object, over: NDArray[np.int64], fewest: int = 24
) -> None:
    """Call `work(*arguments, part)` for parts of `over`, none shorter than `fewest`.

    Threads take parts as they get to them, since one may have to wait for its core.
    """
    count = max(min(PARTS_PER_CORE * CORES, len(over) // fewest), 1)
    parts = iter([over[at::count].copy() for at in range(count)])

    def take_parts() -> None:
        for part in parts:
            work(*arguments, part)

    helpers = [_POOL.submit(take_parts) for _ in range(min(CORES, count) - 1)]
    take_parts()
    for helper in helpers:
        if not helper.cancel():
            helper.result()


@contextmanager
def sharing_cores(get_count: Callable[[], int], set_count: Callable[[int], object]) -> Iterator[None]:
    """Hold a library to fewer threads. They spin while they wait for each other, on cores that ours need."""
    usual = get_count()
    set_count(min(usual, PREPARERS))
    try:
        yield
    finally:
        set_count(usual)


def read_ahead[T, U](items: Iterator[T], prepare: Callable[[T], U], count: int) -> Iterator[tuple[U, bool]]:
    """Each item, prepared, and whether it is the last. Other threads work up to `count` items ahead."""
    reader = ThreadPoolExecutor(1, "read")
    preparers = ThreadPoolExecutor(PREPARERS, "prepare")

    def fetch() -> Future[U] | None:
        item = next(items, None)
        return None if item is None else preparers.submit(prepare, item)

    try:
        waiting = deque(reader.submit(fetch) for _ in range(count + 1))
        while (prepared := waiting.popleft().result()) is not None:
            waiting.append(reader.submit(fetch))
            yield prepared.result(), waiting[0].result() is None
    finally:
        reader.shutdown(cancel_futures=True)
        preparers.shutdown(cancel_futures=True)
