"""Where one track ends and another soon begins, both are likely pieces of a grain that was hard to follow."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from inference.engine.track.roster import as_pairs, as_points

WITHIN_DIAMETERS, WITHIN_FRAMES, OVERLAP_FRAMES = 0.8, 60, 10
EDGE_DIAMETERS = 0.3  # This near the picture's edge, one grain may well leave and another come.
NEIGHBOURS = 8


class LooseEnds:
    def __init__(self, count: int) -> None:
        self.frames = np.full((2, count), -1)  # Each track's first and last.
        self.points_px = np.zeros((2, count), complex)

    def note(self, rows: NDArray[np.void]) -> None:
        """Give it the blocks in order."""
        for end, ordered in enumerate((rows[self.frames[0, rows["id"]] < 0], rows[::-1])):
            ids, at = np.unique(ordered["id"], return_index=True)
            self.frames[end, ids], self.points_px[end, ids] = (
                ordered["frame"][at],
                as_points(ordered["pose"][at]),
            )

    def suspects(self, diameters_px: NDArray[np.floating], size_px: tuple[int, int]) -> NDArray[np.int64]:
        """(2, tracks): the frames of the first and the last row where those are in doubt, else -1."""
        (first, last), (starts_px, ends_px) = self.frames, self.points_px
        margins_px = np.minimum(as_pairs(ends_px), size_px - as_pairs(ends_px)).min(1)
        ended = np.flatnonzero(
            (first >= 0) & (last < last.max()) & (margins_px > EDGE_DIAMETERS * diameters_px)
        )
        begun, found = np.flatnonzero(first > 0), np.full_like(self.frames, -1)
        if len(ended) and len(begun):
            px_a_frame = np.median(diameters_px[ended]) / WITHIN_FRAMES
            tree = KDTree(np.c_[as_pairs(starts_px[begun]), px_a_frame * first[begun]])
            ranks = [*range(1, min(len(begun), NEIGHBOURS) + 1)]
            near = begun[tree.query(np.c_[as_pairs(ends_px[ended]), px_a_frame * last[ended]], ranks)[1]]
            own = ended[:, None]
            gaps = first[near] - last[own]
            paired = (gaps > -OVERLAP_FRAMES) & (gaps < WITHIN_FRAMES) & (first[near] > first[own])
            paired &= np.abs(starts_px[near] - ends_px[own]) < WITHIN_DIAMETERS * diameters_px[own]
            for end, ids in enumerate((near[paired], ended[paired.any(1)])):
                found[end, ids] = self.frames[end, ids]
        return found
