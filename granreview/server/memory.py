"""Keeps the web server's process small, and its garbage collections short."""

import gc
import sys
from importlib.abc import MetaPathFinder
from typing import Any

lazy import pyarrow as pa

# Read as the process starts. By default each thread keeps a heap of its own, and Arrow keeps another.
ENV = {
    "MALLOC_ARENA_MAX": "2",
    "ARROW_DEFAULT_MEMORY_POOL": "system",
}


class _WithoutPandas(MetaPathFinder):
    def find_spec(self, name: str, *_: object, **__: object) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name=name)


def keep_arrow_from_pandas() -> None:
    """Arrow imports pandas, 45 MB of it, just to see whether a NumPy array is a Series. It tries once."""
    sys.meta_path.insert(0, finder := _WithoutPandas())
    pa.array([0])
    sys.meta_path.remove(finder)


def keep_arrow_from_the_cloud() -> None:
    """Reading Parquet would load the clients of Amazon, Google and Azure. Arrow does without missing ones."""
    for store in ("s3", "gcs", "azure"):
        sys.modules.setdefault(f"pyarrow._{store}fs", None)  # type: ignore[arg-type]


def spare_modules_from_collection() -> None:
    """Or every full collection would walk them for 90 ms, with all requests waiting. numba comes late."""
    frozen_modules = len(sys.modules)

    def freeze_new_modules(phase: str, info: dict[str, Any]) -> None:
        nonlocal frozen_modules
        if phase == "stop" and info["generation"] == 2 and len(sys.modules) > frozen_modules:
            frozen_modules = len(sys.modules)
            gc.freeze()

    gc.freeze()
    gc.callbacks.append(freeze_new_modules)
