"""An empty stretch of the rig, pieced together from the gaps between labelled grains.

A small labelled region in a dense bed shows no open background, and the network would then see grains in it.
"""

import cv2
import numpy as np

from inference.engine.segment.targets import UNIT_WEIGHT, Example

SIDE_PX = 400
PIECES = 4000
LEAST_RADIUS_PX, MOST_RADIUS_PX = 5, 24
SHARE = 0.15  # Of the crops.


def backdrop(examples: list[Example], seed: int) -> Example | None:
    rng, reach = np.random.default_rng(seed), MOST_RADIUS_PX
    pieces = []
    for example in examples:
        empty = (example.targets[..., 0] == 0) & (example.targets[..., 2] > 0)
        room_px = cv2.distanceTransform(np.pad(empty, 1).astype(np.uint8), cv2.DIST_L2, 3)[1:-1, 1:-1]
        spots = np.argwhere(room_px > LEAST_RADIUS_PX + 1)
        if len(spots):
            radii_px = np.minimum(room_px[tuple(spots.T)] - 1, reach).astype(int)
            odds = radii_px**4.0  # Wide gaps show the rig, and narrow ones only fines.
            for at in rng.choice(len(spots), PIECES // len(examples) + 1, p=odds / odds.sum()):
                (y, x), radius = spots[at], radii_px[at]
                pieces.append(example.rgb[y - radius : y + radius + 1, x - radius : x + radius + 1])
    if not pieces:
        return None
    sheet = np.full((SIDE_PX + 4 * reach,) * 2 + (3,), pieces[0].mean((0, 1)), np.float32)
    for at in rng.permutation(len(pieces)):
        piece, (top, left) = (
            np.rot90(pieces[at], int(rng.integers(4))),
            rng.integers(SIDE_PX + 2 * reach, size=2),
        )
        along = np.arange(len(piece)) - len(piece) // 2
        cover = ((len(piece) / 2 - np.hypot(along, along[:, None])) / 2).clip(0, 1)[..., None]
        under = sheet[top : top + len(piece), left : left + len(piece)]
        under += (piece - under) * cover
    targets = np.full((SIDE_PX, SIDE_PX, 4), (0, 0, UNIT_WEIGHT, 0), np.uint8)
    count = max(round(SHARE * sum(len(example.centres_px) for example in examples)), 1)
    rgb = sheet[2 * reach : -2 * reach, 2 * reach : -2 * reach].astype(np.uint8)
    return Example(rgb, targets, rng.uniform(0.3, 0.7, (count, 2)) * SIDE_PX, examples[0].has_classes)
