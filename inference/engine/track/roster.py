"""The grains that the tracker is following or waiting for, each in a slot of three parallel arrays."""

import numpy as np
from numpy.typing import NDArray

from inference.engine.track.grain import FIT, GRAIN

Slots = NDArray[np.int64]

KNOWN_VIEWS = 3  # A track that was segmented this often is more than a glimpse.
LEAST_ROLL_GIVE = 0.007  # In cells a frame.

TRACK = np.dtype(
    [
        ("id", "i8"),  # 0 in a free slot.
        ("active", "?"),  # Placed in the newest frame.
        ("first_frame", "i8"),
        ("last_frame", "i8"),
        ("velocity", "f8", 3),  # Of the pose, a frame.
        ("usual_match", "f8"),
        ("usual_iou", "f8"),  # Of its shape with the segmenter's outline.
        ("views", "i8"),  # Segmentations that found it, out of `chances`.
        ("chances", "i8"),
        ("misfits", "i8"),  # Segmentations in a row whose outline stuck out of its shape.
        ("turn_broken", "?"),  # Its template was replaced, so its angle no longer counts from the start.
        ("shadowed", "?"),  # It began where a known grain was lost, and may be a glimpse of that.
        ("score_sum", "f8"),
        ("paleness", "f8"),  # From 0 to 1.
        ("texture_power", "f8"),  # See `turn_cues`.
        ("lopsidedness", "f8"),
        ("cue_views", "i8"),
    ],
    align=True,
)


def as_points(pairs: NDArray[np.floating]) -> NDArray[np.complex128]:
    """(..., 2 or more) of x, y as complex numbers, which turn by multiplying."""
    return pairs[..., 0] + 1j * pairs[..., 1]


def as_pairs(points: NDArray[np.complexfloating]) -> NDArray[np.float64]:
    return np.stack([points.real, points.imag], axis=-1)


def carried(poses: NDArray[np.floating], offsets_px: NDArray[np.floating]) -> NDArray[np.complex128]:
    """Where points that are fixed on grains lie in the picture."""
    return as_points(poses) + as_points(offsets_px) * np.exp(1j * poses[..., 2])


def padded(array: NDArray[np.void], length: int) -> NDArray[np.void]:
    longer = np.zeros(length, array.dtype)
    longer[: len(array)] = array
    return longer


class Roster:
    def __init__(self) -> None:
        self.grains = np.zeros(0, GRAIN)
        self.fits = np.zeros(0, FIT)  # Each grain's last accepted fit.
        self.tracks = np.zeros(0, TRACK)
        self.last_id = 0

    def add(self, count: int, frame: int) -> Slots:
        if (lacking := count - int((self.tracks["id"] == 0).sum())) > 0:
            length = (len(self.tracks) + lacking) * 5 // 4
            self.grains, self.fits, self.tracks = (
                padded(x, length) for x in (self.grains, self.fits, self.tracks)
            )
        slots = np.flatnonzero(self.tracks["id"] == 0)[:count]
        for array in (self.grains, self.fits, self.tracks):
            array[slots] = np.zeros(1, array.dtype)
        self.tracks["id"][slots] = self.last_id + 1 + np.arange(count)
        self.last_id += count
        self.tracks["active"][slots], self.tracks["chances"][slots] = True, 1
        self.tracks["first_frame"][slots] = self.tracks["last_frame"][slots] = frame
        self.tracks["usual_match"][slots], self.tracks["usual_iou"][slots] = 0.75, 0.85
        self.fits["gain"][slots] = self.fits["match"][slots] = self.fits["in_view"][slots] = 1
        self.fits["roll_give_cells"][slots] = LEAST_ROLL_GIVE
        return slots

    def drop_templates(self, slots: Slots) -> None:
        self.grains["evidence"][slots], self.grains["has_template"][slots] = 0, False
        self.fits["gain"][slots], self.fits["roll_px"][slots] = 1, 0

    def active(self) -> Slots:
        return np.flatnonzero(self.tracks["active"])

    def lost(self) -> Slots:
        return np.flatnonzero((self.tracks["id"] > 0) & ~self.tracks["active"])

    def radii_px(self, slots: Slots) -> NDArray[np.float64]:
        """Each outline's distance from its grid's centre, along RAYS."""
        return self.grains["radii"][slots] * self.grains["cell_px"][slots, None]

    def diameters_px(self, slots: Slots) -> NDArray[np.float64]:
        return 2 * np.sqrt(self.grains["area_px2"][slots] / np.pi)
