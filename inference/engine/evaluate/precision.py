"""COCO's average precision, without its limit of 100 detections."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

THRESHOLDS = np.linspace(0.5, 0.95, 10)
RECALLS = np.linspace(0, 1, 101)

Precisions = tuple[float | None, float | None, float | None]  # AP, AP50 and AP75.
NO_PRECISIONS: Precisions = (None, None, None)


def greedy_hits(overlaps: sparse.coo_array, scores: NDArray[np.floating]) -> NDArray[np.bool_]:
    """(found, thresholds): surest first, each prediction takes the free true grain that it overlaps most."""
    hits = np.zeros((len(scores), len(THRESHOLDS)), bool)
    order = np.lexsort((-overlaps.row, -overlaps.data, overlaps.col, -scores[overlaps.col]))
    for at, threshold in enumerate(THRESHOLDS):
        close = order[overlaps.data[order] >= threshold]
        taken: set[int] = set()
        served: set[int] = set()
        for true, found in zip(overlaps.row[close].tolist(), overlaps.col[close].tolist(), strict=True):
            if true not in taken and found not in served:
                taken.add(true)
                served.add(found)
        hits[list(served), at] = True
    return hits


def _average_precisions(
    scores: NDArray[np.floating], hits: NDArray[np.bool_], true_count: int
) -> list[float]:
    averages = []
    for column in hits[np.argsort(-scores, kind="stable")].T:
        right = column.cumsum()
        precision = np.append(right / np.arange(1, len(right) + 1), 0)
        envelope = np.maximum.accumulate(precision[::-1])[::-1]
        averages.append(float(envelope[np.searchsorted(right / true_count, RECALLS)].mean()))
    return averages


class AveragePrecision:
    """Whether classes count is known only at the end, so hits are kept both with and without them."""

    def __init__(self) -> None:
        self._classes: dict[str, int] = {}
        self._true: Counter[int] = Counter()
        self._found: list[tuple[NDArray, ...]] = []

    def add(
        self,
        overlaps: sparse.coo_array,
        true_labels: Sequence[str],
        labels: Sequence[str],
        scores: Sequence[float],
    ) -> None:
        true, found = (
            np.array([self._classes.setdefault(label, len(self._classes)) for label in side], np.int32)
            for side in (true_labels, labels)
        )
        self._true.update(true.tolist())
        confidence, agree = np.array(scores, float), true[overlaps.row] == found[overlaps.col]
        hits = own_hits = greedy_hits(overlaps, confidence)
        if not agree.all():
            own = sparse.coo_array((overlaps.data * agree, overlaps.coords), overlaps.shape)
            own_hits = greedy_hits(own, confidence)
        self._found.append((confidence, found, hits, own_hits))

    def precisions(self) -> Precisions:
        """Averaged over the true classes, unless the predictions name none of them."""
        if not self._true:
            return NO_PRECISIONS
        scores, classes, hits, own_hits = (np.concatenate(parts) for parts in zip(*self._found, strict=True))
        if np.isin(classes, list(self._true)).any():
            table = [
                _average_precisions(scores[classes == k], own_hits[classes == k], n)
                for k, n in self._true.items()
            ]
        else:
            table = [_average_precisions(scores, hits, self._true.total())]
        means = np.mean(table, axis=0)
        return float(means.mean()), float(means[0]), float(means[5])
