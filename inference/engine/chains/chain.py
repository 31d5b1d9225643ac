"""A track as a list of segments of tracklets."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.formats.geometry import polygon_area_px2

LAST_FRAME = 2**31 - 2
Points = NDArray[np.complex128]


class Join(StrEnum):
    """What a segment was anchored to the one before it by."""

    NONE = "none"  # The tracker linked them.
    PICTURES = "pictures"
    MOTION = "motion"  # The pictures did not match, so the link rests on the reviewer's word.


@dataclass(frozen=True)
class Segment:
    """Frames `first` to `last` of a tracklet, which has a row in both. Added tracklets have negative ids."""

    tracklet: int
    first: int
    last: int
    turn_deg: float = 0
    # From the tracklet's centre to the chain's, at the tracklet's angle 0.
    shift_px: tuple[float, float] = (0, 0)
    # The uncertainty that the joins so far have added. None: the rotation was lost at one of them.
    extra_sd_px: float = 0
    extra_sd_deg: float | None = 0
    join: Join = Join.NONE
    bridged: bool = False  # The gap before it is filled in.
    turned: bool = False  # Its angle was corrected by hand.


@dataclass(frozen=True)
class Chain:
    label: str
    outline_px: tuple[float, ...]  # As in the result's grains.
    segments: tuple[Segment, ...]
    redrawn: bool = False
    deleted: bool = False  # It keeps its rows, so that it can be restored.

    @property
    def first(self) -> int:
        return self.segments[0].first

    @property
    def last(self) -> int:
        return self.segments[-1].last

    @property
    def outline(self) -> Points:
        return np.array(self.outline_px, float).view(complex)

    @cached_property
    def area_px2(self) -> float:
        return max(polygon_area_px2(pairs(self.outline)), 1.0)

    @property
    def diameter_px(self) -> float:
        return float(2 * np.sqrt(self.area_px2 / np.pi))

    @cached_property
    def minor_axis_px(self) -> float:
        """Of the least-squares ellipse, as in the papers."""
        minor_px = min(cv2.fitEllipseDirect(pairs(self.outline).astype(np.float32))[1])
        return minor_px if minor_px > 1 else 1.0


def turned(points: Any, angle_deg: Any) -> Any:
    """About the origin, counter-clockwise on screen."""
    return points * np.exp(-1j * np.radians(angle_deg, dtype=float))


def pairs(points: Points) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def flat_outline(points: Points) -> tuple[float, ...]:
    return tuple(pairs(points).ravel().round(3).tolist())


def centres(rows: Any) -> Any:
    """Of one row or of many."""
    return rows["x_px"].astype(float) + 1j * rows["y_px"].astype(float)


def wrapped_deg(angle_deg: Any) -> Any:
    return (angle_deg + 180) % 360 - 180


def stretches(numbers: NDArray[np.integer], within: int = 1) -> list[tuple[int, int]]:
    """First and last of each run of rising numbers that lie at most `within` apart."""
    if not len(numbers):
        return []
    breaks = np.flatnonzero(np.diff(numbers) > within)
    return list(zip(numbers[np.r_[0, breaks + 1]].tolist(), numbers[np.r_[breaks, -1]].tolist(), strict=True))
