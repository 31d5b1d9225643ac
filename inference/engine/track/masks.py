"""Pictures whose values are track ids, on each grain's visible part."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.track.census import take_census
from inference.engine.track.grain import RAYS
from inference.engine.track.moment import Moment
from inference.engine.track.roster import Roster, as_pairs, as_points
from inference.engine.track.sighting import Sighting

SUBPIXEL_BITS = 4


def paint(roster: Roster, moment: Moment, sighting: Sighting) -> NDArray[np.int32]:
    """The frame's own outline where it agrees with the track, and else the track's shape."""
    slots = moment.seen(roster)
    poses, ids = moment.grid_poses(roster, slots), roster.tracks["id"][slots]
    census = take_census(roster, sighting, slots, poses)
    agrees = (census.ids > 0) & (census.filled > 0.8) & ~census.split
    owners = np.zeros(len(sighting.labels), np.int32)
    owners[census.ids[agrees]] = ids[agrees]
    picture, shapes = owners[sighting.ids], np.zeros_like(sighting.ids)
    # fillPoly includes the outline, so it is drawn half a pixel inside.
    radii_px = roster.radii_px(slots) - 0.5
    outlines = as_pairs(as_points(poses)[:, None] + radii_px * RAYS * np.exp(1j * poses[:, 2:])) - 0.5
    for at in np.flatnonzero(~agrees):
        cv2.fillPoly(
            shapes,
            [np.rint(outlines[at] * 2**SUBPIXEL_BITS).astype(np.int32)],
            int(ids[at]),
            shift=SUBPIXEL_BITS,
        )
    return np.where(picture > 0, picture, shapes)


def write_mask(path: Path, ids: NDArray[np.integer]) -> None:
    if ids.max() > np.iinfo(np.uint16).max:
        raise InputError(
            "A 16-bit mask cannot hold track ids above 65,535; analyse without masks, or a shorter clip."
        )
    path.write_bytes(
        cv2.imencode(".png", ids.astype(np.uint16), [cv2.IMWRITE_PNG_COMPRESSION, 1])[1].tobytes()
    )
