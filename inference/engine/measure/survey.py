"""A quick pass over a run that learns each chain's extent, size and longest step."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.geometry import Points
from inference.engine.measure.history import Travel
from inference.engine.measure.placing import Placer, centres_of
from inference.engine.measure.settings import MeasureSettings
from inference.engine.measure.shapes import Shapes


@dataclass(frozen=True)
class Survey:
    """One entry for each chain within the frame range and the region, by rising id."""

    track_ids: NDArray[np.int32]
    labels: NDArray[np.str_]
    rows: NDArray[np.int64]
    first_frame: NDArray[np.int64]
    last_frame: NDArray[np.int64]
    start: Points  # In the plane.
    diameter: NDArray[np.float64]  # In the plane, averaged over the chain.
    within_threshold: NDArray[np.bool_]  # No step is longer than the grains' mean minor axis.
    low: complex  # The corners of the box that all the centres stay in.
    high: complex


def survey_tracks(blocks: Iterable[pa.Table], grains: pa.Table, settings: MeasureSettings) -> Survey:
    placer, shapes, count = Placer(settings), Shapes(grains), len(grains)
    in_plane, in_picture = Travel(count), Travel(count)
    rows, first_frame = np.zeros(count, np.int64), np.full(count, 2**31)
    area_scale, longest_px = np.zeros((2, count))
    low, high = np.full(2, np.inf), np.full(2, -np.inf)
    for poses in placer.select(blocks):
        patch = placer.place(poses).patch
        known = np.isfinite(patch.at)
        index = shapes.index(poses["track_id"].to_numpy()[known])
        frames, at = poses["frame"].to_numpy()[known].astype(np.int64), patch.at[known]
        in_plane.advance(index, frames, at)
        steps_px, _ = in_picture.advance(index, frames, centres_of(poses)[known])
        np.maximum.at(longest_px, index, np.nan_to_num(steps_px))
        np.minimum.at(first_frame, index, frames)
        rows += np.bincount(index, minlength=count)
        area_scale += np.bincount(index, patch.area_scale[known], count)
        low = np.minimum(low, [part.min(initial=np.inf) for part in (at.real, at.imag)])
        high = np.maximum(high, [part.max(initial=-np.inf) for part in (at.real, at.imag)])
    seen = rows > 0
    minor_px = np.nan_to_num(2 * (np.abs(shapes.forward) - np.abs(shapes.backward)))
    return Survey(
        track_ids=shapes.track_ids[seen],
        labels=np.array(shapes.labels.to_pylist(), str)[seen],
        rows=rows[seen],
        first_frame=first_frame[seen],
        last_frame=in_plane.last_frame[seen],
        start=in_plane.start[seen],
        diameter=np.sqrt(shapes.area[seen] * area_scale[seen] / rows[seen] * 4 / np.pi),
        within_threshold=longest_px[seen] <= minor_px @ rows / max(rows.sum(), 1),
        low=complex(*low),
        high=complex(*high),
    )
