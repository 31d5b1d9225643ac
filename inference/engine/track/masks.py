"""Pictures whose values are track ids, on each grain's visible part."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.track.census import take_census
from inference.engine.track.moment import Moment
from inference.engine.track.roster import Roster, as_pairs
from inference.engine.track.sighting import Sighting

SUBPIXEL_BITS = 4


def paint(roster: Roster, moment: Moment, sighting: Sighting) -> NDArray[np.int32]:
    """The track's shape, less what the frame's own outline lacks where the two agree."""
    slots = moment.seen(roster)
    poses, ids = moment.grid_poses(roster, slots), roster.tracks["id"][slots]
    census = take_census(roster, sighting, slots, poses)
    agrees = (census.ids > 0) & (census.filled > 0.8) & ~census.split
    owners = np.zeros(len(sighting.labels), np.int32)
    owners[census.ids[agrees]] = ids[agrees]
    own = owners[sighting.ids] * _filled(
        moment, moment.outlines_px(roster, slots[agrees]), ids[agrees]
    ).astype(bool)
    # fillPoly includes the outline, so it is drawn half a pixel inside.
    shapes = _filled(moment, moment.outlines_px(roster, slots[~agrees], inset_px=0.5), ids[~agrees])
    return np.where(own > 0, own, shapes)


def _filled(moment: Moment, outlines_px: NDArray[np.complex128], ids: NDArray[np.int64]) -> NDArray[np.int32]:
    picture = np.zeros((moment.height_px, moment.width_px), np.int32)
    corners = np.rint((as_pairs(outlines_px) - 0.5) * 2**SUBPIXEL_BITS).astype(np.int32)
    for outline, track in zip(corners, ids.tolist(), strict=True):
        cv2.fillPoly(picture, [outline], track, shift=SUBPIXEL_BITS)
    return picture


def write_mask(path: Path, ids: NDArray[np.integer]) -> None:
    if ids.max() > np.iinfo(np.uint16).max:
        raise InputError(
            "A 16-bit mask cannot hold track ids above 65,535; analyse without masks, or a shorter clip."
        )
    path.write_bytes(
        cv2.imencode(".png", ids.astype(np.uint16), [cv2.IMWRITE_PNG_COMPRESSION, 1])[1].tobytes()
    )
