"""Tracklets that lie on one another: one grain found twice, or outlines that merged or split."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy.spatial import cKDTree

from inference.engine.chains.chain import stretches
from inference.engine.chains.symptoms import SAME_SPELL
from inference.engine.chains.tracklets import Tracklets

# A stone much smaller than this may really lie on top of the other.
LEAST_SIZE_RATIO = 0.55


@dataclass(frozen=True)
class Overlap:
    tracklets: tuple[int, int]
    first: int
    last: int


def find_overlaps(tracklets: Tracklets) -> Iterator[Overlap]:
    sizes_px = np.zeros(max(tracklets.chains, default=0) + 1)
    sizes_px[list(tracklets.chains)] = [chain.diameter_px for chain in tracklets.chains.values()]
    frames_of: dict[tuple[int, int], list[int]] = defaultdict(list)
    for block in tracklets.result.blocks():
        frames, ids = block["frame"].to_numpy(), block["track_id"].to_numpy()
        reach_px = 0.3 * sizes_px[ids].max()
        # Frames lie further apart than the search reaches, so one tree serves the whole block.
        points = np.column_stack([block["x_px"], block["y_px"], frames * 2.0 * reach_px])
        tree = cKDTree(points, balanced_tree=False, compact_nodes=False)
        a, b = tree.query_pairs(reach_px, output_type="ndarray").T
        small_px, large_px = np.sort([sizes_px[ids[a]], sizes_px[ids[b]]], axis=0)
        close = np.linalg.norm(points[a] - points[b], axis=1) < 0.3 * large_px
        close &= small_px > LEAST_SIZE_RATIO * large_px
        for one, other, frame in np.column_stack([ids[a], ids[b], frames[a]])[close].tolist():
            frames_of[one, other].append(frame)
    for pair, shared in sorted(frames_of.items()):
        yield from (Overlap(pair, *ends) for ends in stretches(np.sort(shared), SAME_SPELL))
