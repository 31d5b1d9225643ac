"""Sealed rows, edges and masks wait on disk until the end, when it is known whose track each tracklet is."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray


class Spool:
    """Each file is named by its first frame."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    def add_block(self, start: int, rows: NDArray[np.void], edges: NDArray[np.void]) -> None:
        for kind, array in (("rows", rows), ("edges", edges)):
            np.save(self.folder / f"{start:09d}.{kind}.npy", array)

    def add_mask(self, frame: int, tracklets: NDArray[np.int32]) -> None:
        with pa.output_stream(self.folder / f"{frame:09d}.mask", "zstd") as file:
            pa.ipc.write_tensor(pa.Tensor.from_numpy(tracklets), file)

    def drop_from(self, frame: int) -> None:
        """What an interrupted run wrote after its last checkpoint."""
        for path in self.folder.glob("[0-9]*"):
            if int(path.name.partition(".")[0]) >= frame:
                path.unlink()

    def rows(self) -> Iterator[NDArray[np.void]]:
        return map(np.load, sorted(self.folder.glob("*.rows.npy")))

    def edges(self) -> Iterator[NDArray[np.void]]:
        return map(np.load, sorted(self.folder.glob("*.edges.npy")))

    def masks(self) -> Iterator[tuple[int, NDArray[np.int32]]]:
        for path in sorted(self.folder.glob("*.mask")):
            with pa.input_stream(path, "zstd") as file:
                yield int(path.stem), pa.ipc.read_tensor(pa.BufferReader(file.read())).to_numpy()
