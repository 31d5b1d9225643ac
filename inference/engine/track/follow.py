"""Registration on its own, for outlines that a person chose. Needs no model and no torch."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.formats.geometry import polygon_centre_px
from annotation.media import Frame
from annotation.media.frame import white_level_of
from inference.engine.track import turn_cues
from inference.engine.track.grain import CELL_U, CELL_V, FINE_CELLS
from inference.engine.track.locator import Locator
from inference.engine.track.moment import Moment
from inference.engine.track.roster import Roster, Slots, as_pairs, as_points, carried
from inference.engine.track.shape import add_view, lay_grid

RETRY_FRAMES = 60  # How long a lost grain is looked for where it was last seen.


def follow_outlines(
    frames: Iterable[Frame], outlines: Sequence[NDArray[np.floating]]
) -> Iterator[tuple[int, NDArray[np.float64], NDArray[np.float64]]]:
    """For each frame: its index, poses (N, 3) and matches (N,), NaN where a grain is lost.

    The outlines lie on the first frame given, and the frames may run backwards. A pose is the
    outline's centroid in pixels and its turn in degrees, counter-clockwise on screen.
    """
    locator, white_level = None, 0
    for count, frame in enumerate(frames):
        white_level = white_level or white_level_of([frame.gray()])
        moment = Moment(frame, white_level)
        if locator is None:
            locator, slots = _start(moment, outlines)
            roster = locator.roster
        else:
            tried = slots[roster.tracks["last_frame"][slots] >= count - RETRY_FRAMES]
            roster.tracks["velocity"][roster.lost()] = 0
            was_active = roster.tracks["active"][tried]
            placed = locator.advance(moment, tried, count)
            roster.tracks["active"][tried] = placed.found & (was_active | ~placed.weak)
        fits, active = roster.fits[slots], roster.tracks["active"][slots]
        poses = np.c_[
            as_pairs(carried(fits["pose"], roster.grains["anchor_px"][slots])),
            -np.degrees(fits["pose"][:, 2]),
        ]
        yield frame.index, np.where(active[:, None], poses, np.nan), np.where(active, fits["match"], np.nan)


def register_pieces(
    gray_a: NDArray[Any], outline_a: NDArray[np.floating], gray_b: NDArray[Any], near_xy_px: Sequence[float]
) -> tuple[float, float, float, float]:
    """Where a grain of picture a lies in picture b: its centroid's x and y, its turn (±180°), the match."""
    white_level = white_level_of([gray_a, gray_b])
    a, b = (Moment(Frame.of_pixels(0, gray.view), white_level) for gray in (gray_a, gray_b))
    locator, slots = _start(a, [outline_a])
    starts = locator.roster.fits[slots]
    starts["pose"][:, :2] = near_xy_px
    (fits,) = locator.search(b, slots, starts, 0.4 * locator.roster.diameters_px(slots))
    fit = fits[fits["match"].argmax()]
    x_px, y_px, turn = fit["pose"].tolist()
    return x_px, y_px, float(180 - np.degrees(turn + np.pi) % 360), float(fit["match"])


def _start(moment: Moment, outlines: Sequence[NDArray[np.floating]]) -> tuple[Locator, Slots]:
    roster = Roster()
    locator, slots = Locator(roster), roster.add(len(outlines), 0)
    cells = np.c_[CELL_U, CELL_V][:FINE_CELLS]
    for slot, outline in zip(slots, outlines, strict=True):
        grain, centre_px = roster.grains[slot], polygon_centre_px(np.asarray(outline, np.float64))
        roster.fits["pose"][slot, :2] = centre_px
        lay_grid(grain, np.abs(as_points(outline - centre_px)).max())
        polygon = ((outline - centre_px) / grain["cell_px"]).astype(np.float32)
        inside = [cv2.pointPolygonTest(polygon, cell, False) >= 0 for cell in cells.tolist()]
        add_view(grain, np.array(inside, np.int32), 1, 1.0)
    turn_cues.judge(roster, moment, slots, np.ones(len(slots), bool))
    locator.lamp.learn(roster.grains, roster.fits, slots, moment.bands)
    locator.learn(moment, slots, roster.fits[slots])
    return locator, slots
