"""The papers' measurements of each mask, and the rows of a result that are made from them."""

from dataclasses import dataclass, field

import cv2
import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from scipy import ndimage

from inference.engine.results import (
    OUTLINE_POINTS,
    OUTLINED_POSES,
    POSES,
    Doubt,
    evenly_spaced,
    grains_table,
    outline_column,
    place_outlines,
)
from inference.engine.segment import Segmentation

# The papers give no uncertainty. Ours takes a mask's edge to be out by this much; see docs/methods.md.
EDGE_SD_PX, EDGE_SD_SHARE = 0.2, 0.01  # The share is of the diameter.
MAX_AXIS_SD_DEG = 30  # A rounder mask has no major axis to speak of.
MAX_TURN_DEG = 45  # An axis has no head or tail, so after a larger step the direction is a guess.
MAX_AREA_RATIO = 1.3


@dataclass(frozen=True)
class Estimate:
    centre_px: NDArray[np.float64]
    axis_deg: float  # Counter-clockwise on screen, -90 to 90.
    major_px: float
    minor_px: float
    area_px2: float

    @property
    def edge_sd_px(self) -> float:
        return float(np.hypot(EDGE_SD_PX, EDGE_SD_SHARE * np.sqrt(4 / np.pi * self.area_px2)))

    @property
    def axis_sd_deg(self) -> float:
        sd_deg = np.degrees(2 * self.edge_sd_px / max(self.major_px - self.minor_px, 1e-9))
        return float(sd_deg if sd_deg <= MAX_AXIS_SD_DEG else np.nan)


def bisecting_centroid(mask: NDArray[np.bool_]) -> NDArray[np.float64]:
    """The x with half of the pixels on either side, and likewise y (granular paper, section 2.3)."""
    sums = (np.r_[0, mask.sum(axis=axis).cumsum()] for axis in (0, 1))
    return np.array([np.interp(own[-1] / 2, own, np.arange(len(own))) for own in sums])


def estimate(mask: NDArray[np.bool_], corner_px: tuple[int, int], bisecting: bool) -> Estimate:
    """The equivalent ellipse: the one with the mask's centre and second moments."""
    moments = cv2.moments(mask.astype(np.uint8), binaryImage=True)
    area = moments["m00"]
    xx, xy, yy = (moments[name] / area for name in ("mu20", "mu11", "mu02"))
    mean, spread = (xx + yy) / 2 + 1 / 12, np.hypot((xx - yy) / 2, xy)  # A pixel's own variance is 1/12.
    centre_px = (
        bisecting_centroid(mask) if bisecting else np.array([moments["m10"], moments["m01"]]) / area + 0.5
    )
    axis_deg = -np.degrees(np.arctan2(2 * xy, xx - yy)) / 2
    return Estimate(
        centre_px + corner_px, axis_deg, 4 * np.sqrt(mean + spread), 4 * np.sqrt(mean - spread), area
    )


@dataclass
class _Track:
    first: Estimate
    last: Estimate
    frame: int
    angle_deg: float = 0
    # From its surest detection.
    score: float = -1
    label: str = ""
    outline_px: NDArray[np.float64] = field(default_factory=lambda: np.zeros((OUTLINE_POINTS, 2)))

    def advance(self, now: Estimate, frame: int) -> Doubt:
        turn_deg = (now.axis_deg - self.last.axis_deg + 90) % 180 - 90
        moved = np.linalg.norm(now.centre_px - self.last.centre_px) / self.last.minor_px
        areas = sorted([now.area_px2, self.last.area_px2])
        doubt = Doubt(0)
        if moved > 1 or (abs(turn_deg) > MAX_TURN_DEG and np.isfinite(self.first.axis_sd_deg)):
            doubt |= Doubt.AMBIGUOUS
        if frame > self.frame + 1 and moved > 0.5:
            doubt |= Doubt.UNSURE_RETURN
        if areas[1] > MAX_AREA_RATIO * areas[0]:
            doubt |= Doubt.SHAPE_CHANGED
        self.last, self.frame, self.angle_deg = now, frame, self.angle_deg + turn_deg
        return doubt


class Rows:
    """Turns each frame's identified masks into poses, and keeps one shape for each track."""

    def __init__(self, bisecting: bool) -> None:
        self._bisecting = bisecting
        self._tracks: dict[int, _Track] = {}

    def add(
        self, frame: int, time_s: float | None, found: Segmentation, track_ids: NDArray[np.int64]
    ) -> pa.Table:
        """`track_ids` has 0 for a mask that belongs to no track."""
        windows, polygons, rows, outlines = ndimage.find_objects(found.ids), found.polygons(), [], []
        for at in np.argsort(track_ids)[np.count_nonzero(track_ids == 0) :]:
            (y, x), track_id, score = windows[at], int(track_ids[at]), float(found.scores[at])
            now = estimate(found.ids[y, x] == at + 1, (x.start, y.start), self._bisecting)
            track = self._tracks.setdefault(track_id, _Track(now, now, frame))
            doubt = track.advance(now, frame)
            outlines.append(evenly_spaced(polygons[at]) - now.centre_px)
            if score > track.score:
                [unturned] = place_outlines(
                    outlines[-1][None], np.zeros((1, 2)), np.array([-track.angle_deg])
                )
                track.score, track.label, track.outline_px = score, found.labels[at], unturned
            rows.append(
                {
                    "frame": frame,
                    "time_s": np.nan if time_s is None else time_s,
                    "track_id": track_id,
                    "x_px": now.centre_px[0],
                    "y_px": now.centre_px[1],
                    "angle_deg": track.angle_deg,
                    "position_sd_px": np.hypot(track.first.edge_sd_px, now.edge_sd_px),
                    "rotation_sd_deg": np.hypot(track.first.axis_sd_deg, now.axis_sd_deg),
                    "score": score,
                    "match": np.nan,  # These trackers have no template.
                    "doubt": int(doubt),
                }
            )
        poses = pa.Table.from_pylist(rows, POSES)
        return poses.append_column(OUTLINED_POSES.field("outline_px"), outline_column(np.array(outlines)))

    def grains(self, track_ids: list[int] | None = None) -> pa.Table:
        ids = sorted(self._tracks) if track_ids is None else track_ids
        tracks = [self._tracks[track_id] for track_id in ids]
        outlines = np.array([track.outline_px for track in tracks])
        return grains_table(np.array(ids, int), [track.label for track in tracks], outlines)
