"""The frame index of a video: what decoding it from the start gave, so that a seek can be checked."""

from bisect import bisect_right
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from granreview.replacing import replacing

NO_STAMP = -(2**63)


@dataclass
class FrameIndex:
    stamps: list[int] = field(default_factory=list)  # Each frame's pts, or NO_STAMP.
    times_s: list[float] = field(default_factory=list)
    keyframes: list[int] = field(default_factory=list)  # Frame numbers at which decoding can begin.
    complete: bool = False

    def keyframe_before(self, number: int) -> int:
        """The last known keyframe at or before this frame."""
        at = bisect_right(self.keyframes, number)
        return self.keyframes[at - 1] if at else 0

    @staticmethod
    def _path(video: Path) -> Path:
        return video.with_name(f".{video.name}.index.npz")

    @classmethod
    def beside(cls, video: Path) -> FrameIndex:
        """The index that was saved for this video, or an empty one."""
        if not cls._path(video).exists():
            return cls()
        with np.load(cls._path(video), allow_pickle=False) as saved:
            return cls(saved["stamps"].tolist(), saved["times_s"].tolist(), saved["keyframes"].tolist(), True)

    def save_beside(self, video: Path) -> None:
        with replacing(self._path(video)) as partial, partial.open("wb") as file:
            np.savez(file, stamps=self.stamps, times_s=self.times_s, keyframes=self.keyframes)
