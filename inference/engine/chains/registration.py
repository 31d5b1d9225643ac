"""Finding one observation of a grain in the picture of another."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.formats.geometry import polygon_centre_px
from inference.engine.chains.chain import Points, pairs, turned
lazy from inference.engine.track.follow import register_pieces


@dataclass(frozen=True)
class Question:
    """Where is the grain that `outline` encloses in frame `before`, in frame `after`?"""

    key: str  # Names the two observations. The answer is theirs, whichever chains hold them.
    before: int
    after: int
    outline: Points
    point: complex  # On the grain, in frame `before`.
    near: complex


@dataclass(frozen=True)
class Registration:
    """Where the question's point went, and how far the grain turned."""

    x_px: float
    y_px: float
    turn_deg: float
    match: float


Register = Callable[[Question], Registration | None]


def register(
    question: Question, before: NDArray[Any], after: NDArray[Any], corners: tuple[complex, complex] = (0, 0)
) -> Registration | None:
    """`corners` says where the two grey pictures begin, if they are crops."""
    outline_px, near = pairs(question.outline - corners[0]), question.near - corners[1]
    x_px, y_px, turn_deg, match = register_pieces(before, outline_px, after, (near.real, near.imag))
    arm = question.point - corners[0] - complex(*polygon_centre_px(outline_px))
    point = corners[1] + complex(x_px, y_px) + turned(arm, turn_deg)
    if not np.isfinite([point, match]).all():
        return None
    return Registration(float(point.real), float(point.imag), float(turn_deg), float(match))
