"""Whether anything on a grain shows how far it has turned.

Registration returns an angle for a black bead too, taken from the gaps between its neighbours.
So rotation counts as measured only where the grain's own inside or outline could have given it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from inference.engine.results import OUTLINE_POINTS, Doubt
from inference.engine.track.grain import RAYS, RING_SHARES, TONES
from inference.engine.track.lamp import FEWEST_GRAINS
from inference.engine.track.moment import Moment
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots, as_points

MIN_TEXTURE = 0.02  # Lasting contrast around the inside, in log intensity.
MIN_LOPSIDEDNESS = 0.05  # How far the outline is from a circle, over its radius.
PLAINLY_LONG = 0.15  # An outline this lopsided shows its angle even if all others lie the same way.
SLIPPED = 0.15  # The angle is in doubt when less than this share of the usual texture lines up.
CLASS_STRENGTH = 1.9  # Clear beads show their neighbours, and reach about 1.5 without any cue.
ODD_ONE_OUT = 3.5  # The strength that one grain needs where most of its class have no cue.
DARK_LIFT = 0.25  # Added before the logarithm, so that a grey level or two on black is not texture.


def strengths(tracks: NDArray[np.void]) -> NDArray[np.float64]:
    """Each grain's better cue, where 1 is just enough; NaN for one that was never seen whole."""
    texture = np.sqrt(np.maximum(tracks["texture_power"], 0))
    better = np.maximum(texture / MIN_TEXTURE, tracks["lopsidedness"] / MIN_LOPSIDEDNESS)
    return np.where(tracks["cue_views"] > 0, better, np.nan)


def shows_turn(strength: NDArray[np.float64], labels: NDArray[np.int64]) -> NDArray[np.bool_]:
    """Among plain beads, the odd one that seems to have a cue is far more likely badly outlined."""
    shows, judged = np.zeros(len(strength), bool), ~np.isnan(strength)
    for label in np.unique(labels[judged]):
        kind = labels == label
        usual = np.median(strength[kind & judged])
        shows[kind] = np.where(judged[kind], strength[kind], usual) > (
            0.7 if usual > CLASS_STRENGTH else ODD_ONE_OUT
        )
    return shows


def judge(roster: Roster, moment: Moment, slots: Slots, whole: NDArray[np.bool_]) -> None:
    """Average one more look into each grain's cues. Only a `whole` grain's outline is its own."""
    tracks, grains, poses = roster.tracks, roster.grains, roster.fits["pose"][slots]
    radii_px = roster.radii_px(slots)

    outline = np.fft.rfft(radii_px / radii_px.mean(1, keepdims=True))[:, None, 2:6] / OUTLINE_POINTS
    own, distinct = _size(outline), _size(_distinct(outline, poses[:, 2], whole))
    lopsidedness = np.where(own > PLAINLY_LONG, own, np.minimum(own, distinct))

    # The first harmonic around a ring is left out: that is how light falls on any round thing.
    levels = _rings(moment, poses, radii_px)
    rings = np.fft.rfft(levels)[..., 2:-1] / OUTLINE_POINTS
    paleness = (np.median(levels, 2).mean(1) - np.log(DARK_LIFT)) / np.log1p(1 / DARK_LIFT)
    known = tracks["views"][slots].clip(1, 8)
    tracks["paleness"][slots] += (paleness - tracks["paleness"][slots]) / known
    grains["tone"][slots] = (TONES * tracks["paleness"][slots]).clip(0, TONES - 1)
    rings = np.where(whole[:, None, None], _distinct(rings, poses[:, 2], whole), 0)
    earlier = np.where((tracks["cue_views"][slots] > 0)[:, None, None], grains["rings"][slots], rings)
    # Noise is new each time, so only what two looks share is texture.
    texture_power = 2 * (rings * earlier.conj()).real.sum(2).mean(1)

    # A bead's rim matches at any angle, so its match hardly drops when the angle slips; this does.
    usual = tracks[slots]
    # Something lying on the grain adds power that lines up or not by chance.
    clutter = np.maximum(np.sqrt(_power(rings) * _power(earlier)) - usual["texture_power"], 0)
    slipped = whole & (usual["cue_views"] >= KNOWN_VIEWS) & (usual["lopsidedness"] < MIN_LOPSIDEDNESS)
    slipped &= (usual["texture_power"] > MIN_TEXTURE**2) & (
        texture_power < SLIPPED * usual["texture_power"] - 0.25 * clutter
    )
    moment.rows(roster)["doubt"][slots[slipped]] |= Doubt.WEAK_MATCH.value

    judged = slots[whole]
    grains["rings"][judged] = rings[whole]
    tracks["cue_views"][judged] += 1
    for cue, value in (("texture_power", texture_power), ("lopsidedness", lopsidedness)):
        tracks[cue][judged] += (value[whole] - tracks[cue][judged]) / np.maximum(
            tracks["cue_views"][judged] - 1, 1
        )
    # Its angle is held only when there is plainly nothing to see, since that cannot be made up later.
    blank = _power(rings[whole]) < MIN_TEXTURE**2
    grains["plain"][judged] |= blank & (strengths(tracks[judged]) < 0.6)


def _rings(moment: Moment, poses: NDArray[np.float64], radii_px: NDArray[np.float64]) -> NDArray[np.float64]:
    """Log intensity (N, rings, rays), well clear of the neighbours."""
    assert moment.frame is not None
    spokes = radii_px * RAYS * np.exp(1j * poses[:, 2:])
    points = as_points(poses)[:, None, None] + spokes[:, None] * RING_SHARES[:, None] - (0.5 + 0.5j)
    values = ndimage.map_coordinates(
        moment.frame.gray(), [points.imag, points.real], np.float64, 1, "nearest"
    )
    return np.log(values / moment.white_level + DARK_LIFT)


def _distinct(
    harmonics: NDArray[np.complex128], angles: NDArray[np.float64], whole: NDArray[np.bool_]
) -> NDArray[np.complex128]:
    """Less what all grains have in common on screen: a highlight, or the squeeze of their packing."""
    if whole.sum() < FEWEST_GRAINS:
        return harmonics
    upright = np.exp(-1j * (2 + np.arange(harmonics.shape[2])) * angles[:, None, None])
    return harmonics - (harmonics * upright)[whole].mean(0) / upright


def _power(rings: NDArray[np.complex128]) -> NDArray[np.float64]:
    return 2 * (np.abs(rings) ** 2).sum(2).mean(1)


def _size(harmonics: NDArray[np.complex128]) -> NDArray[np.float64]:
    return np.sqrt(2) * np.linalg.norm(harmonics[:, 0], axis=1)
