"""How well a segmenter's grains agree with labelled ones."""

import numpy as np
from scipy import sparse

from inference.engine.segment.segmentation import Segmenter
from inference.engine.segment.targets import Labels, coverage, labelled_area


def f1_against(segmenter: Segmenter, pictures: list[Labels]) -> float:
    """F1 at IoU 0.5. Grains found mostly outside the labelled area count neither way."""
    hits = total = 0
    for labels in pictures:
        found, unzoomed = segmenter.segment(labels.image.load_rgb()).ids, np.ones(2)
        known = labelled_area(labels, unzoomed, found.shape, segmenter.grain_px)
        true = np.zeros_like(found)
        for number, grain in enumerate(labels.grains, 1):
            box, cover = coverage(grain, unzoomed, found.shape)
            true[box][cover > 127] = number
        shared = sparse.coo_array((np.ones(true.size), (true.ravel(), found.ravel()))).tocsr().tocoo()
        true_areas, found_areas = shared.sum(1), shared.sum(0)
        union = true_areas[shared.row] + found_areas[shared.col] - shared.data
        matched = shared.col[(shared.row > 0) & (shared.col > 0) & (shared.data > union / 2)]
        counted = np.bincount(found.ravel(), known.ravel()) > found_areas / 2
        counted[matched] = True
        hits += len(matched)
        total += int(np.count_nonzero(true_areas[1:]) + np.count_nonzero(counted[1:]))
    return 2 * hits / max(total, 1)
