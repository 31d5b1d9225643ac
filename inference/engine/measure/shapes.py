"""What follows from a track's rigid outline: its area, its ellipse and the papers' centres."""

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.deferred import kernel
from inference.engine.measure.geometry import Points, enclosed_area, upright
from inference.engine.results import grains_table, outlines_of

_DIRECTIONS = 64


class Shapes:
    """One entry for each track, by rising id. Pixels about the track's centre, y up, at angle 0."""

    def __init__(self, grains: pa.Table) -> None:
        grains = grains.sort_by("track_id")
        self.track_ids: NDArray[np.int32] = grains["track_id"].to_numpy()
        self.labels: pa.DictionaryArray = grains["label"].combine_chunks().dictionary_encode()
        self.outlines = upright(outlines_of(grains))
        self.area = enclosed_area(self.outlines)
        # An ellipse is centre + forward * exp(it) + backward * exp(-it), which any linear map keeps simple.
        self.centre, self.forward, self.backward = np.full((3, len(grains)), np.nan, complex)
        self._bisectors = np.zeros((len(grains), _DIRECTIONS + 1))
        self._fitted = np.zeros(len(grains), bool)

    def index(self, track_ids: NDArray[np.integer]) -> NDArray[np.int64]:
        """Where the tracks' entries are. Each is fitted when first asked for."""
        index = np.searchsorted(self.track_ids, track_ids)
        for at in np.unique(index[~self._fitted[index]]):
            self._fit(at)
        return index

    def outlines_seen(self, poses: pa.Table) -> Points:
        """Each row's outline about its centre, as it lies in the picture.

        The papers' trackers keep one for each row; any other row has its track's, turned.
        """
        turn = np.exp(1j * np.radians(poses["angle_deg"].to_numpy(), dtype=np.float64))
        outlines = (
            self.outlines[np.searchsorted(self.track_ids, poses["track_id"].to_numpy())] * turn[:, None]
        )
        if "outline_px" in poses.column_names:
            given = poses["outline_px"].is_valid().to_numpy()
            outlines[given] = upright(outlines_of(poses.filter(given)))
        return np.asarray(outlines)

    def of_rows(self, poses: pa.Table) -> Shapes:
        """One entry for each row instead, already turned."""
        seen, rows = self.outlines_seen(poses), np.arange(poses.num_rows)
        shapes = Shapes(grains_table(rows, [""] * len(rows), np.stack([seen.real, -seen.imag], axis=-1)))
        shapes.index(rows)
        return shapes

    def bisecting_centre(self, index: NDArray[np.int64], turn_rad: NDArray[np.float64]) -> Points:
        """Where the upright and the level line that halve the turned outline's area cross."""
        offsets = []
        for direction in (-turn_rad, np.pi / 2 - turn_rad):
            position = direction * (_DIRECTIONS / (2 * np.pi))
            whole = np.floor(position)
            cell = index * (_DIRECTIONS + 1) + whole.astype(np.int64) % _DIRECTIONS
            before, after = self._bisectors.take(cell), self._bisectors.take(cell + 1)
            offsets.append(before + (after - before) * (position - whole))
        return np.asarray(offsets[0] + 1j * offsets[1])

    def _fit(self, at: int) -> None:
        self._fitted[at] = True
        outline = self.outlines[at]
        if not self.area[at] > 0:
            return
        points = np.column_stack([outline.real, outline.imag]).astype(np.float32)
        centre, (along, across), angle_deg = cv2.fitEllipseDirect(points)
        axis = np.exp(1j * np.radians(angle_deg + (90 if across > along else 0)))
        self.centre[at] = complex(*centre)
        self.forward[at], self.backward[at] = axis * (along + across) / 4, axis * abs(along - across) / 4
        self._bisectors[at] = _bisectors(outline)


@kernel
def _bisectors(outline: Points) -> NDArray[np.float64]:
    """For each direction, how far along it lies the line that halves the area."""
    offsets = np.zeros(_DIRECTIONS + 1)
    for step in range(_DIRECTIONS // 2):
        turned = outline * np.exp(-2j * np.pi * step / _DIRECTIONS)
        low, high = turned.real.min(), turned.real.max()
        half = abs(_area_beyond(turned, low)) / 2
        for _ in range(14):
            middle = (low + high) / 2
            low, high = (middle, high) if abs(_area_beyond(turned, middle)) > half else (low, middle)
        offsets[step], offsets[step + _DIRECTIONS // 2] = (low + high) / 2, -(low + high) / 2
    offsets[-1] = offsets[0]
    return offsets


@kernel
def _area_beyond(outline: Points, x: float) -> float:
    area = 0.0
    for at in range(len(outline)):
        a, b = outline[at - 1] - x, outline[at] - x
        if a.real >= 0 and b.real >= 0:
            area += (a.real + b.real) / 2 * (b.imag - a.imag)
        elif a.real > 0 or b.real > 0:
            area += max(a.real, b.real) ** 2 / (2 * abs(b.real - a.real)) * (b.imag - a.imag)
    return area
