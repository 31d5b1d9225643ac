"""One grain's outline from clicks or a box."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from inference.engine.segment.sam_masks import CELLS, Candidate, Tile, click_tiles, nearest_tiles
from inference.engine.segment.sam_model import (
    BOX_END,
    BOX_START,
    EXCLUDE,
    INCLUDE,
    Embedding,
    load_sam,
)

_NEAR_CELLS = 32


@dataclass(frozen=True)
class Prompt:
    points_px: list[tuple[float, float]] = field(default_factory=list)
    include: list[bool] = field(default_factory=list)  # For each point: on the grain, or off it.
    box_px: tuple[float, float, float, float] | None = None  # Left, top, right, bottom.

    def as_points(self) -> tuple[NDArray[np.float64], list[int]]:
        corners = [self.box_px[:2], self.box_px[2:]] if self.box_px else []
        kinds = [BOX_START, BOX_END][: len(corners)] + [INCLUDE if on else EXCLUDE for on in self.include]
        return np.array([*corners, *self.points_px], np.float64), kinds


def outline_from(
    prompt: Prompt, size_px: tuple[int, int], embedding_of: Callable[[Tile], Embedding]
) -> tuple[NDArray[np.float64], float]:
    """The outline (N, 2), empty where SAM sees nothing, and its score. The caller caches embeddings."""
    points_px, kinds = prompt.as_points()
    middle_px = points_px.mean(axis=0, keepdims=True)
    tiles = click_tiles(size_px)
    near, whole = tiles[nearest_tiles(tiles, middle_px)[0]], Tile(0, 0, max(size_px))
    # Look wider until the prompt and the answer both fit; in the whole picture, everything does.
    for tile, window_cells in ((near, _NEAR_CELLS), (near, CELLS), (whole, CELLS)):
        fits = np.abs(points_px - middle_px).max() < 0.3 * window_cells * tile.cell_px
        fits &= np.abs(points_px - tile.centre_px).max() <= tile.side_px / 2
        if not fits and (tile, window_cells) != (whole, CELLS):
            continue
        answers = load_sam().decode(embedding_of(tile), points_px[None], kinds, window_cells)[0]
        best = max(answers, key=lambda answer: _merit(answer, size_px))
        if not best.is_cut_off(size_px):
            break
    return np.clip(best.outline_px, 0, size_px), best.score


def _merit(answer: Candidate, size_px: tuple[int, int]) -> float:
    # One of SAM's answers is often the whole bed, and it may be sure of it.
    sprawls = answer.is_cut_off(size_px) or answer.diameter_px > 0.7 * len(answer.logits) * answer.step_px
    return answer.score - 0.3 * sprawls
