"""MaskTrack's assignment of identities, and IoUTracker+, which is the same without appearance.

The cues are those of Yang, Fan and Xu (2019): log p + α·log(confidence) + β·IoU + γ·[same class].
"""

import numpy as np
import torch
from numpy.typing import NDArray

from inference.engine.published.detections import Detections, box_overlaps
from inference.engine.published.memory import log_probabilities, similarities
from inference.engine.published.settings import RunSettings


class IouTracker:
    confirm_frames = 1

    def __init__(self, settings: RunSettings, feature_size: int = 0) -> None:
        self.settings, length = settings, settings.memory_frames
        self.tracks = np.zeros(
            0,
            [
                *(("id", int), ("label", object), ("box_px", float, 4)),
                ("frames", np.float32, length),  # From 1, and 0 in an empty slot.
                ("features", np.float32, (length, feature_size)),
            ],
        )
        self._frame = self._last_id = 0

    def update(self, found: Detections) -> NDArray[np.int64]:
        """Each detection's track, or 0 where another detection has a better claim to the same one."""
        self._frame += 1
        last_seen = self.tracks["frames"].max(axis=1)
        self.tracks = self.tracks[self._frame - last_seen <= self.settings.forget_frames]
        scores = self.scores(found)
        places, best = scores.argmax(axis=1) - 1, scores.max(axis=1)
        by_claim = np.argsort(-best, kind="stable")
        kept = places < 0
        kept[by_claim[np.unique(places[by_claim], return_index=True)[1]]] = True

        new = np.zeros(np.count_nonzero(places < 0), self.tracks.dtype)
        new["id"] = self._last_id + 1 + np.arange(len(new))
        new["label"] = np.array(found.labels, object)[places < 0]
        places[places < 0] = len(self.tracks) + np.arange(len(new))
        self._last_id += len(new)
        tracks = self.tracks = np.concatenate([self.tracks, new])

        rows = places[kept]
        oldest = tracks["frames"][rows].argmin(axis=1)
        tracks["frames"][rows, oldest], tracks["box_px"][rows] = self._frame, found.boxes_px[kept]
        if tracks["features"].size and found.features is not None:
            tracks["features"][rows, oldest] = found.features[kept]
        return np.where(kept, tracks["id"][places], 0)

    def scores(self, found: Detections) -> NDArray[np.float64]:
        """(detections, 1 + tracks). Column 0 is a new track, which overlaps nothing and has any class."""
        settings, overlaps = self.settings, box_overlaps(found.boxes_px, self.tracks["box_px"])
        same_class = np.array(found.labels, str)[:, None] == self.tracks["label"].astype(str)
        cues = settings.overlap_weight * overlaps + settings.class_weight * same_class
        cues = np.pad(cues, ((0, 0), (1, 0)), constant_values=settings.class_weight)
        confidence = settings.confidence_weight * np.log(found.scores.clip(1e-9))[:, None]
        return self._log_probabilities(found, overlaps) + confidence + cues

    def _log_probabilities(self, found: Detections, overlaps: NDArray[np.float64]) -> NDArray[np.float64]:
        allowed = overlaps >= self.settings.min_overlap
        return np.where(np.column_stack([~allowed.any(axis=1), allowed]), 0, -np.inf)


class MemoryTracker(IouTracker):
    def _log_probabilities(self, found: Detections, overlaps: NDArray[np.float64]) -> NDArray[np.float64]:
        memory = (torch.from_numpy(self.tracks[name].copy()) for name in ("features", "frames"))
        return log_probabilities(similarities(torch.tensor(found.features), *memory).double()).numpy()
