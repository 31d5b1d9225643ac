"""Which piece of track most likely continues which, by motion, size and picture."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import coo_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching
from scipy.spatial import cKDTree

from inference.engine.chains.chain import wrapped_deg
from inference.engine.chains.looks import compare
from inference.engine.chains.scan import Scan, ends_early
from inference.engine.chains.symptoms import Break, Cut, Side

LONGEST_GAP = 120  # Frames.
REACH = 5  # Grain sizes.
NEAREST = 16  # Candidates for each tail.
# Scores are rough log odds that two sides are one grain.
OWN_BONUS, VOUCHED_BONUS = 1.5, 4.0
LEAST_SCORE, LEAST_SCORE_UNSEEN = (
    1.0,
    3.5,
)  # For a new link that the pictures support, and one that they do not.
RESEMBLING = 0.65


@dataclass(frozen=True)
class Pairing:
    """The tail of one cut and the head of another, or of the same one."""

    tail: int
    head: int
    score: float
    likeness: float  # NaN where a picture is missing.
    turn_error_deg: float  # The chain's turn less the pictures'. It means something within one chain.


def pair_cuts(
    cuts: Sequence[Cut], tracks: Sequence[int], scan: Scan
) -> tuple[list[Pairing], dict[int, Pairing]]:
    """The links that are better than those the tracks have now, and the evidence for those, by cut."""
    ends = [(cut.tail and cut.head) or ends_early(cut.tail, cut.head, scan.tracklets) for cut in cuts]
    tail_cuts = np.array([at for at, cut in enumerate(cuts) if cut.tail and ends[at]], int)
    head_cuts = np.array([at for at, cut in enumerate(cuts) if cut.head and ends[at]], int)
    if not (len(tail_cuts) and len(head_cuts)):
        return [], {}
    tails = _Sides([cut.tail for at, cut in enumerate(cuts) if cut.tail and ends[at]], scan)
    heads = _Sides([cut.head for at, cut in enumerate(cuts) if cut.head and ends[at]], scan)
    _, own_tails, own_heads = np.intersect1d(tail_cuts, head_cuts, return_indices=True)
    tail, head = _candidates(tails, heads, scan.tracklets.mean_minor_axis_px)
    by_hand = np.array([cut.by_hand for cut in cuts])
    parted = (tails.tracklet[tail] == heads.tracklet[head]) & (
        by_hand[tail_cuts[tail]] | by_hand[head_cuts[head]]
    )
    # A link within one track would only skip rows.
    other = (np.array(tracks)[tail_cuts[tail]] != np.array(tracks)[head_cuts[head]]) & ~parted
    tail, head = np.r_[own_tails, tail[other]], np.r_[own_heads, head[other]]
    own = np.arange(len(tail)) < len(own_tails)
    score, likeness, turn_error_deg = _score(tails, heads, tail, head, own, scan)
    breaks = np.array([cut.breaks for cut in cuts])[tail_cuts[tail]]
    vouched = breaks & (Break.UNSURE | Break.JUMP | Break.LOOK | Break.DOUBT | Break.TOO_LONG) == 0
    # A track's own link stands until something better turns up, however poor it is.
    standing = np.maximum(score + OWN_BONUS, 0.01) + VOUCHED_BONUS * vouched
    gain = np.where(own, standing, score - np.where(likeness >= RESEMBLING, LEAST_SCORE, LEAST_SCORE_UNSEEN))

    def pairing(at: int) -> Pairing:
        evidence = float(score[at]), float(likeness[at]), float(turn_error_deg[at])
        return Pairing(int(tail_cuts[tail[at]]), int(head_cuts[head[at]]), *evidence)

    chosen = _best_matching(tail, head, gain, len(tail_cuts), len(head_cuts))
    present = {int(tail_cuts[tail[at]]): pairing(at) for at in range(len(own_tails))}
    return [pairing(at) for at in chosen if not own[at]], present


class _Sides:
    def __init__(self, sides: list[Side], scan: Scan) -> None:
        self.tracklet = np.array([side.tracklet for side in sides])
        self.frame = np.array([side.frame for side in sides])
        self.point = np.array([complex(side.x_px, side.y_px) for side in sides])
        self.velocity = np.array([complex(side.vx_px, side.vy_px) for side in sides])
        self.angle_deg = np.array([side.angle_deg for side in sides], float)
        self.size_px = np.array([side.minor_axis_px for side in sides])
        self.area_px2 = np.array([side.area_px2 for side in sides])
        self.look = np.array([scan.findings.look_rows.get(side.key, -1) for side in sides])


def _candidates(tails: _Sides, heads: _Sides, size_px: float) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """For each tail, the heads nearest to where it was going: once among the soonest, once among all."""
    found = []
    for frames in (4, LONGEST_GAP):
        ahead, px_a_frame = tails.point + tails.velocity, 2 * size_px / frames
        tree = cKDTree(np.column_stack([heads.point.real, heads.point.imag, heads.frame * px_a_frame]))
        at = np.column_stack([ahead.real, ahead.imag, (tails.frame + 1 + frames / 4) * px_a_frame])
        head = tree.query(at, NEAREST, distance_upper_bound=REACH * max(size_px, np.median(tails.size_px)))[1]
        found.append(np.column_stack([np.repeat(np.arange(len(at)), NEAREST), head.ravel()]))
    pairs = np.concatenate(found)
    pairs = pairs[pairs[:, 1] < len(heads.frame)]
    tail, head = np.divmod(np.unique(pairs[:, 0] * len(heads.frame) + pairs[:, 1]), len(heads.frame))
    gap = heads.frame[head] - tails.frame[tail]
    return tail[(gap > 0) & (gap <= LONGEST_GAP)], head[(gap > 0) & (gap <= LONGEST_GAP)]


def _score(
    tails: _Sides,
    heads: _Sides,
    tail: NDArray[np.int64],
    head: NDArray[np.int64],
    own: NDArray[np.bool_],
    scan: Scan,
) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    gap, size_px = heads.frame[head] - tails.frame[tail], np.minimum(tails.size_px[tail], heads.size_px[head])
    moved, velocity = heads.point[head] - tails.point[tail], (tails.velocity[tail] + heads.velocity[head]) / 2
    # Over many frames a speed may last, as on a turntable, or average out, as in a shaken bed.
    miss_px = np.minimum(np.abs(moved - velocity * gap), np.abs(moved - velocity * np.minimum(gap, 2)))
    change_px = 0.3 * np.abs(tails.velocity[tail] - heads.velocity[head]) + 0.15 * np.abs(velocity)
    spread_px = size_px * (0.12 + 0.04 * np.sqrt(gap - 1)) + change_px * np.sqrt(gap)
    score = 6 - 3 * np.log1p((miss_px / spread_px) ** 2 / 3) - 2 * np.log(spread_px / (0.12 * size_px))
    # Skipping frames needs a reason: else a link could leap over the piece that really follows.
    score -= 0.4 * np.log(gap)
    # A rigid outline belongs to its tracklet, so after a swap it says little about the grain.
    score -= np.minimum((np.log(tails.area_px2[tail] / heads.area_px2[head]) / 0.3) ** 2, 1)
    likeness, turn_deg = np.full((2, len(tail)), np.nan)
    pictured = np.flatnonzero((tails.look[tail] >= 0) & (heads.look[head] >= 0) & (own | (score > -3)))
    for some in np.array_split(pictured, len(pictured) // 5000 + 1):
        looks = scan.looks[tails.look[tail[some]]], scan.looks[heads.look[head[some]]]
        likeness[some], turn_deg[some] = compare(*looks, size_px[some], scan.radii_px)
    # Poor pictures prove little, since blur or a passing arm spoils them too. Good ones prove much.
    score += np.nan_to_num(np.clip(12 * (likeness - 0.55), -2, 5))
    return score, likeness, wrapped_deg(heads.angle_deg[head] - tails.angle_deg[tail] - turn_deg)


def _best_matching(
    tail: NDArray[np.int64], head: NDArray[np.int64], gain: NDArray[np.float64], tails: int, heads: int
) -> list[int]:
    """Of the candidate links, those with the greatest total gain that share no side."""
    useful = np.flatnonzero(gain > 0)
    ceiling, alone = gain.max(initial=0) + 1, np.arange(tails)
    costs = np.r_[ceiling - gain[useful], np.full(tails, ceiling)]
    places = np.r_[tail[useful], alone].astype(np.int32), np.r_[head[useful], heads + alone].astype(np.int32)
    _, chosen = min_weight_full_bipartite_matching(coo_array((costs, places), (tails, heads + tails)).tocsr())
    return useful[chosen[tail[useful]] == head[useful]].tolist()
