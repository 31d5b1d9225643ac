"""Deep SORT, as section 3.3 of the rock paper gives it (eqs. 7 to 11)."""

from collections import deque

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from inference.engine.published import kalman
from inference.engine.published.detections import Detections, box_overlaps
from inference.engine.published.kalman import GATE, Array
from inference.engine.published.settings import RunSettings

MAX_OVERLAP_COST = 0.7  # 1 − IoU, in the last round of matching.

Indices = NDArray[np.intp]

_TRACK = np.dtype(
    [("id", int), ("hits", int), ("unseen", int), ("mean", float, 8), ("covariance", float, (8, 8))]
)


def appearance_distances(gallery: NDArray[np.floating], descriptors: NDArray[np.floating]) -> Array:
    """Eq. 9: each descriptor's least cosine distance to any in one track's gallery."""
    return 1 - (gallery @ descriptors.T).max(axis=0).astype(float)


def association_costs(motion: Array, appearance: Array, motion_weight: float, max_cosine: float) -> Array:
    """Eq. 11, and infinite outside either gate (eqs. 8 and 10)."""
    costs = motion_weight * motion + (1 - motion_weight) * appearance
    return np.where((motion <= GATE) & (appearance <= max_cosine), costs, np.inf)


class DeepSort:
    """Detections that carry no descriptors are matched by their motion alone."""

    def __init__(self, settings: RunSettings) -> None:
        self.settings = settings
        self.confirm_frames = settings.confirm_frames
        self.tracks = np.zeros(0, _TRACK)
        self._galleries: dict[int, deque[NDArray[np.float32]]] = {}
        self._last_id = 0

    def update(self, found: Detections) -> NDArray[np.int64]:
        tracks, measurements = self.tracks, kalman.measurements_of(found.boxes_px)
        tracks["mean"], tracks["covariance"] = kalman.predict(tracks["mean"], tracks["covariance"])
        tracks["unseen"] += 1
        owners = self._match(found, measurements)

        seen = owners[owners >= 0]
        tracks["mean"][seen], tracks["covariance"][seen] = kalman.correct(
            tracks["mean"][seen], tracks["covariance"][seen], measurements[owners >= 0]
        )
        tracks["hits"][seen] += 1
        tracks["unseen"][seen] = 0

        new = np.zeros(np.count_nonzero(owners < 0), _TRACK)
        new["id"], new["hits"] = self._last_id + 1 + np.arange(len(new)), 1
        new["mean"], new["covariance"] = kalman.initiate(measurements[owners < 0])
        self._last_id += len(new)
        ids = np.zeros(len(owners), np.int64)
        ids[owners >= 0], ids[owners < 0] = tracks["id"][seen], new["id"]
        if found.features is not None:
            for track_id, descriptor in zip(ids.tolist(), found.features, strict=True):
                gallery = self._galleries.setdefault(track_id, deque(maxlen=self.settings.gallery))
                gallery.append(descriptor.copy())

        patience = np.where(tracks["hits"] >= self.confirm_frames, self.settings.max_age, 0)
        over = tracks["unseen"] > patience
        for track_id in tracks["id"][over].tolist():
            self._galleries.pop(track_id, None)
        self.tracks = np.concatenate([tracks[~over], new])
        return ids

    def _match(self, found: Detections, measurements: Array) -> Indices:
        """For each detection, its place in `tracks`, or -1."""
        tracks, owners = self.tracks, np.full(len(measurements), -1)
        confirmed = tracks["hits"] >= self.confirm_frames
        weight = 1 if found.features is None else self.settings.motion_weight
        max_cost = weight * GATE + (1 - weight) * self.settings.max_cosine

        # The cascade: a track that was seen lately chooses before one whose gate has grown wide.
        for unseen in np.unique(tracks["unseen"][confirmed & (tracks["unseen"] <= self.settings.max_age)]):
            rows, free = np.flatnonzero(confirmed & (tracks["unseen"] == unseen)), np.flatnonzero(owners < 0)
            motion = kalman.mahalanobis(tracks["mean"][rows], tracks["covariance"][rows], measurements[free])
            appearance = np.zeros_like(motion)
            if found.features is not None:
                for at, track_id in enumerate(tracks["id"][rows].tolist()):
                    near, gallery = motion[at] <= GATE, np.array(self._galleries[track_id])
                    appearance[at, near] = appearance_distances(gallery, found.features[free[near]])
            costs = association_costs(motion, appearance, weight, self.settings.max_cosine)
            _assign(costs, max_cost, rows, free, owners)

        # New tracks, and those that changed their look since the last frame, are matched by overlap.
        rows, free = np.setdiff1d(np.flatnonzero(tracks["unseen"] == 1), owners), np.flatnonzero(owners < 0)
        overlaps = box_overlaps(kalman.boxes_of(tracks["mean"][rows]), found.boxes_px[free])
        _assign(1 - overlaps, MAX_OVERLAP_COST, rows, free, owners)
        return owners


def _assign(costs: Array, max_cost: float, rows: Indices, columns: Indices, owners: Indices) -> None:
    pairs = linear_sum_assignment(np.minimum(costs, max_cost + 1e-5))
    allowed = costs[pairs] <= max_cost
    owners[columns[pairs[1][allowed]]] = rows[pairs[0][allowed]]
