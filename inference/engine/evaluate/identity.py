"""Scores of tracking: CLEAR MOT's switches, IDF1, video AP, and the errors of the motion."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from inference.engine.evaluate.overlap import MIN_OVERLAP, Matrix, Overlaps
from inference.engine.evaluate.pictures import Grain, Pose
from inference.engine.evaluate.precision import AveragePrecision, Precisions

Pairs = list[tuple[int, int]]  # True and found.


def best_pairs(overlaps: Matrix) -> Pairs:
    """As many pairs as possible, and among those the closest."""
    close = overlaps >= MIN_OVERLAP
    rows, columns = np.flatnonzero(close.any(axis=1)), np.flatnonzero(close.any(axis=0))
    gains = np.where(close, overlaps + len(rows), 0)[np.ix_(rows, columns)]
    chosen = zip(*linear_sum_assignment(gains, maximize=True), strict=True)
    return [(int(rows[row]), int(columns[column])) for row, column in chosen if gains[row, column]]


@dataclass
class _Track:
    number: int
    label: str
    frames: int = 0
    score_sum: float = 0
    area_px: float = 0


class Identities:
    """Shown each video's frames in order."""

    def __init__(self) -> None:
        self.switches = self.matches = 0
        self._true: dict[tuple[str, str, int | None], _Track] = {}
        self._found: dict[tuple[str, str, int | None], _Track] = {}
        self._partner: dict[int, int] = {}
        self._frames_together: Counter[tuple[int, int]] = Counter()
        self._shared_px: dict[tuple[int, int], float] = defaultdict(float)
        self.motion = MotionErrors()

    def add(self, video: str, overlaps: Overlaps) -> tuple[Pairs, set[int]]:
        """The frame's pairs, and the found grains among them whose true one had another track before."""
        true = _note(self._true, video, overlaps.true, overlaps.areas[0])
        found = _note(self._found, video, overlaps.found, overlaps.areas[1])
        self._frames_together.update(
            (true[row], found[column]) for row, column in np.argwhere(overlaps.best >= MIN_OVERLAP)
        )
        if overlaps.masks is not None:
            for row, column in np.argwhere(overlaps.masks):
                iou, both_px = overlaps.masks[row, column], overlaps.areas[0][row] + overlaps.areas[1][column]
                self._shared_px[true[row], found[column]] += both_px * iou / (1 + iou)

        # A pair that still overlaps is kept, even if another is now closer.
        free, columns, pairs = overlaps.best.copy(), {track: at for at, track in enumerate(found)}, []
        for row, track in enumerate(true):
            column = columns.get(self._partner.get(track, -1))
            if column is not None and free[row, column] >= MIN_OVERLAP:
                pairs.append((row, column))
                free[row], free[:, column] = 0, 0
        pairs += best_pairs(free)
        switched = {
            column for row, column in pairs if self._partner.get(true[row], found[column]) != found[column]
        }
        for row, column in pairs:
            self._partner[true[row]] = found[column]
            self.motion.add(true[row], overlaps.true[row].pose, found[column], overlaps.found[column].pose)
        self.matches += len(pairs)
        self.switches += len(switched)
        return pairs, switched

    def identified(self) -> int:
        """IDTP: the rows that agree when each true track is paired with one found track, at best."""
        if not self._frames_together:
            return 0
        counts = self._matrix(self._frames_together).tocsr()
        # Each true track may also stay unpaired, so that a full matching exists.
        gains = sparse.hstack([counts + (counts > 0), sparse.eye_array(counts.shape[0])], "csr")
        return round(gains[min_weight_full_bipartite_matching(gains, maximize=True)].sum()) - counts.shape[0]

    def video_precisions(self) -> Precisions:
        """AP of whole tracks, whose IoU is the sum of their intersections over the sum of their unions."""
        true, found, overlaps = self._true.values(), self._found.values(), self._matrix(self._shared_px)
        true_px, found_px = (np.array([track.area_px for track in side]) for side in (true, found))
        overlaps.data /= true_px[overlaps.row] + found_px[overlaps.col] - overlaps.data
        precision = AveragePrecision()
        scores = [track.score_sum / track.frames for track in found]
        precision.add(overlaps, [track.label for track in true], [track.label for track in found], scores)
        return precision.precisions()

    def _matrix(self, values: Mapping[tuple[int, int], float]) -> sparse.coo_array:
        places = np.array(list(values), int).reshape(-1, 2).T
        return sparse.coo_array(
            (np.array(list(values.values()), float), places), (len(self._true), len(self._found))
        )


def _note(
    tracks: dict[tuple[str, str, int | None], _Track],
    video: str,
    grains: list[Grain],
    areas_px: NDArray[np.float64],
) -> list[int]:
    numbers = []
    for at, grain in enumerate(grains):
        label = grain.instance.label
        track = tracks.setdefault((video, label, grain.instance.group_id), _Track(len(tracks), label))
        track.frames += 1
        track.score_sum += grain.score
        track.area_px += areas_px[at] if len(areas_px) else 0
        numbers.append(track.number)
    return numbers


class MotionErrors:
    """Errors of the translation and rotation since a true and a found track were first paired."""

    def __init__(self) -> None:
        self._offsets: dict[tuple[int, int], list[float]] = {}
        self.rows = self.turned_rows = 0
        self.sum_px = self.sum_deg = 0.0

    def add(self, true: int, true_pose: Pose | None, found: int, pose: Pose | None) -> None:
        if not (true_pose and pose):
            return
        offset = [own - wanted for own, wanted in zip(pose, true_pose, strict=True)]
        first = self._offsets.setdefault((true, found), offset)
        if first is offset:
            return
        self.rows += 1
        self.sum_px += math.dist(offset[:2], first[:2])
        if math.isnan(first[2]):
            first[2] = offset[2]
        elif not math.isnan(offset[2]):
            self.turned_rows += 1
            self.sum_deg += abs(offset[2] - first[2])
