"""Which grain is which from frame to frame.

LabelMe's `group_id` only joins shapes within one picture. GranReview also takes it as an identity, but
other tools number each picture afresh, and believing those numbers would make tracks out of noise.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import count, groupby, pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from annotation.formats.documents import Document
from annotation.formats.geometry import Instance, grains
from annotation.formats.shapes import Shape

_FRAMES_COMPARED = 12
_SHARE_NEEDED = 0.8

Sightings = dict[tuple[str, int], tuple[float, float, float]]  # Centre and diameter, by label and group_id.


class IdentityCheck:
    """Shown the frames of one video, tells whether their group ids follow the grains."""

    def __init__(self) -> None:
        self._frames: dict[int, Sightings] = {}

    def add(self, frame: int, shapes: list[Shape]) -> None:
        if len(self._frames) < _FRAMES_COMPARED:
            self._frames[frame] = {
                (grain.label, grain.group_id): (*grain.centre_px, grain.diameter_px)
                for grain in grains(shapes)
                if grain.group_id is not None
            }

    def is_plausible(self) -> bool:
        verdicts: list[bool] = []
        for before, after in pairwise(self._frames[frame] for frame in sorted(self._frames)):
            if shared := sorted(before.keys() & after.keys()):
                pair = (np.array([frame[key] for key in shared]) for frame in (before, after))
                verdicts += _could_be_the_same(*pair).tolist()
        return sum(verdicts) >= _SHARE_NEEDED * len(verdicts)


def _could_be_the_same(before: NDArray[np.float64], after: NDArray[np.float64]) -> NDArray[np.bool_]:
    """A grain keeps its size, and stays where it was or beside the same neighbour."""
    diameter_px = before[:, 2]
    same_size = np.abs(after[:, 2] - diameter_px) <= 0.3 * diameter_px
    # Many grains of different sizes that each keep their own are proof enough, however they mix.
    if len(before) >= 8 and np.median(np.abs(after[:, 2] - diameter_px)) < 0.15 * diameter_px.std():
        return same_size
    stayed = np.linalg.norm(after[:, :2] - before[:, :2], axis=1) < 0.75 * diameter_px
    if len(before) < 5:  # Too few for their neighbours to tell; each must at least be its own nearest.
        return same_size & (stayed | (KDTree(after[:, :2]).query(before[:, :2])[1] == np.arange(len(before))))
    gaps_px, neighbours = KDTree(before[:, :2]).query(before[:, :2], k=[2, 3, 4])
    gaps_now_px = np.linalg.norm(after[neighbours, :2] - after[:, None, :2], axis=2)
    kept_company = np.median(np.abs(gaps_now_px - gaps_px), axis=1) < 0.5 * diameter_px
    return same_size & (stayed | kept_company)


def sequences(documents: Iterable[Document]) -> Iterator[tuple[str, list[Document]]]:
    """The documents must come one video after another."""
    for name, group in groupby(documents, key=lambda document: document.sequence or ""):
        yield name, sorted(group, key=lambda document: document.frame or 0)


def tracks(frames: list[Document]) -> dict[int, dict[int, Instance]]:
    """Each track's grain by place in `frames`, under an id from 1: its group_id wherever that can serve."""
    found: dict[tuple[str, int] | int, dict[int, Instance]] = defaultdict(dict)
    for at, document in enumerate(frames):
        for grain in grains(document.shapes):
            alone = grain.group_id is None or document.local_ids
            found[len(found) if alone else (grain.label, grain.group_id or 0)][at] = grain
    spare_ids = count(max((max(key[1], 0) for key in found if isinstance(key, tuple)), default=0) + 1)
    numbered: dict[int, dict[int, Instance]] = {}
    for key, track in found.items():
        wanted = key[1] if isinstance(key, tuple) else 0
        numbered[wanted if wanted > 0 and wanted not in numbered else next(spare_ids)] = track
    return numbered
