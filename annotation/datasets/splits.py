"""Dividing frames between training, validation and test, so that near-identical ones stay on one side."""

import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Sample:
    video: int
    frame: int
    tags: tuple[str, ...] = ()


def split_samples(
    samples: Sequence[Sample], ratios: Sequence[float], stretch_frames: int | None, seed: int
) -> dict[Sample, int]:
    """Each sample's place in `ratios`. Whole videos go together, or else stretches of `stretch_frames`.

    A sample less than a tenth of a stretch after one that went elsewhere is left out.
    """
    units: dict[tuple[int, int], list[Sample]] = defaultdict(list)
    for sample in sorted(samples, key=lambda sample: (sample.video, sample.frame)):
        units[sample.video, sample.frame // stretch_frames if stretch_frames else 0].append(sample)
    order = list(units.values())
    random.Random(seed).shuffle(order)
    order.sort(key=lambda unit: (sorted(unit[0].tags), -len(unit)))
    # Dealing tag by tag, always to whoever is furthest behind, keeps every tag and the whole in proportion.
    counts = [0] * len(ratios)
    dealt: dict[Sample, int] = {}
    for unit in order:
        total = sum(counts) + len(unit)
        behind = {at: ratio / sum(ratios) * total - counts[at] for at, ratio in enumerate(ratios) if ratio}
        place = max(behind, key=behind.__getitem__) if dealt else min(behind)
        counts[place] += len(unit)
        dealt |= dict.fromkeys(unit, place)
    return _apart(dealt, max(2, stretch_frames // 10)) if stretch_frames else dealt


def _apart(dealt: dict[Sample, int], gap_frames: int) -> dict[Sample, int]:
    kept: dict[Sample, int] = {}
    last = None
    for sample in sorted(dealt, key=lambda sample: (sample.video, sample.frame)):
        near = last is not None and last.video == sample.video and sample.frame - last.frame < gap_frames
        if not (near and last is not None and dealt[last] != dealt[sample]):
            kept[sample] = dealt[sample]
            last = sample
    return kept
