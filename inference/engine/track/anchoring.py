"""Taking slow drift out of finished tracks.

Registration is exact from frame to frame, but slides with a texture that rolls or a speck that creeps.
The segmenter's outline is rough in each frame, but does not drift. So each track is moved along a
smooth curve through its offsets from the outlines, by as much as it could have drifted.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solveh_banded

from inference.engine.results import OUTLINE_POINTS, Doubt
from inference.engine.threads import in_parallel
from inference.engine.track.edges import OFFSET, find_edges, fit_offsets
from inference.engine.track.ledger import Ledger
from inference.engine.track.loose_ends import LooseEnds
from inference.engine.track.moment import Moment
from inference.engine.track.roster import Roster, as_pairs, as_points
from inference.engine.track.spool import Spool

DRIFT_FRAMES = 300  # How long an error of registration lasts.
NOISE_GAIN = 2.0  # Neighbouring edge points, and neighbouring looks, err together.
SHIFT_SHARE, TURN_SHARE = 0.65, 0.5  # Of a row's uncertainty, what is drift and not noise.
TAILS = 3  # A smaller number discounts a wild offset more.
SHIFT_GROWTH = 0.9
USUAL_MISFIT = 0.13
ROUNDS = 5
SUSPECT_TURN, DISPUTED_TURN = np.radians(6), np.radians(7.5)

EDGES = np.dtype([("id", "i8"), ("frame", "i8"), ("edges_px", "c8", OUTLINE_POINTS)])
LOOK = np.dtype([("key", "i8"), ("offset", OFFSET), ("drift_px", "f4"), ("drift_turn", "f4")], align=True)


def edges_of(roster: Roster, moments: Sequence[Moment]) -> NDArray[np.void]:
    """What to keep of these moments' segmentations."""
    blocks = [np.zeros(0, EDGES)]
    for moment in moments:
        if moment.checked and moment.sighting:
            slots = moment.seen(roster)
            blocks.append(edges := np.zeros(len(slots), EDGES))
            edges["id"], edges["frame"] = roster.tracks["id"][slots], moment.index
            outlines_px = moment.outlines_px(roster, slots).astype(np.complex64)
            edges["edges_px"] = find_edges(moment.sighting.ids, outlines_px)
    return np.concatenate(blocks)


def anchored_rows(ledger: Ledger, spool: Spool, size_px: tuple[int, int]) -> Iterator[NDArray[np.void]]:
    """The final rows, block by block."""
    ledger.rewind()
    ends, blocks = LooseEnds(len(ledger.entries)), [np.zeros(0, LOOK)]
    for rows, edges in zip(map(ledger.resolve, spool.rows()), spool.edges(), strict=True):
        ends.note(rows)
        blocks.append(_compare(ledger, rows, edges))
    loose_frames = ends.suspects(2 * np.abs(as_points(ledger.entries["outline_px"])).mean(1), size_px)
    looks = np.concatenate(blocks, dtype=LOOK)
    looks = looks[np.argsort(looks["key"])]
    keys, offsets = looks["key"], looks["offset"]
    drift_px, drift_turn = (_at_least_usual(keys, looks[name]) for name in ("drift_px", "drift_turn"))
    shifts_px = smooth_drift(keys, offsets["shift_px"], offsets["shift_variance"], drift_px, SHIFT_GROWTH)
    turns = smooth_drift(keys, offsets["turn"], offsets["turn_variance"], drift_turn)
    # A single look that is far off, where neither it nor the track is sure, may be the only sign of a slip.
    unsure = (looks["drift_turn"] / TURN_SHARE) ** 2
    disputed = keys[
        np.abs(offsets["turn"]) * unsure > DISPUTED_TURN * (unsure + 2.25 * offsets["turn_variance"])
    ]
    (first_turns,) = _between(
        keys, _keys(np.arange(len(ledger.entries)), ledger.entries["first_frame"]), turns
    )
    ledger.rewind()
    for rows in map(ledger.resolve, spool.rows()):
        own = _keys(rows["id"], rows["frame"])
        shift_px, turn = _between(keys, own, shifts_px, turns)
        turn -= first_turns[rows["id"]]
        rows["pose"][:, :2] += as_pairs(shift_px * np.exp(1j * rows["pose"][:, 2]))
        rows["pose"][:, 2] += turn
        is_disputed = np.searchsorted(disputed, own, "right") > np.searchsorted(disputed, own)
        rows["doubt"][(np.abs(turn) > SUSPECT_TURN) | is_disputed] |= Doubt.SHAPE_CHANGED.value
        rows["doubt"][(loose_frames[:, rows["id"]] == rows["frame"]).any(0)] |= Doubt.UNSURE_RETURN.value
        yield rows
    ledger.entries["first_angle"] += first_turns


def smooth_drift(
    keys: NDArray[np.int64],
    offsets: NDArray[np.inexact],
    variances: NDArray[np.floating],
    sds: NDArray[np.floating],
    growth: float = 0.5,
) -> NDArray[np.inexact]:
    """The likeliest slow error, of about size `sds`, under `offsets` that were measured with `variances`.

    The error is an Ornstein-Uhlenbeck process, whose inverse covariance is tridiagonal. Both it and
    the noise have long tails: a wild offset is discounted, and an error that many looks show
    widens its own prior, by the share `growth` of its square.
    """
    if len(keys) < 2:
        return 0 * offsets
    kept = np.exp(-np.diff(keys) / DRIFT_FRAMES)  # 0 between tracks.
    link = kept / (1 - kept**2)
    prior, variances = (
        1 + np.r_[kept * link, 0] + np.r_[0, kept * link],
        NOISE_GAIN**2 * variances.astype(float),
    )
    scales, weights = sds.astype(float), 1 / variances
    for _ in range(ROUNDS):
        matrix = [np.r_[0, -link], prior + weights * scales**2]
        drift = scales * solveh_banded(matrix, weights * scales * offsets)
        weights = 1 / (variances + np.abs(offsets - drift) ** 2 / TAILS)
        scales = np.sqrt(sds**2 + growth * np.abs(drift) ** 2) * (sds > 0)
    return drift


def _at_least_usual(keys: NDArray[np.int64], sds: NDArray[np.floating]) -> NDArray[np.floating]:
    """The outline is a mean over the whole track, so the first rows lie as far from it as later ones."""
    _, tracks, counts = np.unique(keys >> 32, return_inverse=True, return_counts=True)
    return np.maximum(sds, (np.bincount(tracks, sds) / counts)[tracks]) * (sds > 0)


def _keys(track_ids: NDArray[np.integer], frames: NDArray[np.integer]) -> NDArray[np.int64]:
    """They sort by track, then by frame."""
    return track_ids.astype(np.int64) << 32 | frames


def _compare(ledger: Ledger, rows: NDArray[np.void], edges: NDArray[np.void]) -> NDArray[np.void]:
    edge_keys = _keys(ledger.track_ids(edges["id"]), edges["frame"])
    keys, own, at = np.intersect1d(_keys(rows["id"], rows["frame"]), edge_keys, return_indices=True)
    rows, looks, offsets = rows[own], np.zeros(len(keys), LOOK), np.zeros(len(keys), OFFSET)
    edges_px = (edges["edges_px"][at] - as_points(rows["pose"])[:, None]) * np.exp(-1j * rows["pose"][:, 2:])
    arguments = edges_px.astype(np.complex64), ledger.shapes_px(rows["id"]), offsets
    in_parallel(fit_offsets, *arguments, over=np.arange(len(keys)), fewest=128)
    # In a pile, an outline that keeps changing says little, however well each look fits.
    restless = np.maximum((1 - ledger.entries["usual_iou"][rows["id"]]) / USUAL_MISFIT, 1) ** 4
    offsets["shift_variance"] *= restless
    offsets["turn_variance"] *= restless
    looks["key"], looks["offset"] = keys, offsets
    looks["drift_px"] = SHIFT_SHARE * rows["position_sd_px"]
    looks["drift_turn"] = TURN_SHARE * np.nan_to_num(rows["angle_sd"])
    return looks


def _between(
    known: NDArray[np.int64], keys: NDArray[np.int64], *values: NDArray[np.inexact]
) -> list[NDArray[np.inexact]]:
    """Between a track's looks, a straight line; before and after them, the nearest; without any, 0."""
    if not len(known):
        return [np.zeros(len(keys), one.dtype) for one in values]
    first, stop = (np.searchsorted(known, (keys >> 32) + step << 32) for step in (0, 1))
    last = np.maximum(stop - 1, 0)
    before = (np.searchsorted(known, keys, "right") - 1).clip(first, last)
    after = np.minimum(before + 1, last)
    along = ((keys - known[before]) / np.maximum(known[after] - known[before], 1)).clip(0, 1)
    return [(stop > first) * (one[before] + along * (one[after] - one[before])) for one in values]
