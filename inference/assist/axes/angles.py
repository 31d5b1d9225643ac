"""A long axis has no head or tail, so its angles repeat every 180°."""

import math
from collections.abc import Sequence

Line = Sequence[Sequence[float]]


def axis_angle_deg(line: Line) -> float:
    """Counter-clockwise on screen from the x axis, 0 to 180."""
    (x0, y0), (x1, y1) = line
    return math.degrees(math.atan2(y0 - y1, x1 - x0)) % 180


def nearest_turn_deg(angle_deg: float) -> float:
    """The same turn of an axis, within ±90°."""
    return (angle_deg + 90) % 180 - 90


def marker_error_deg(pairs: Sequence[tuple[Line, Line]]) -> float | None:
    """The standard deviation of one mark: the difference within a pair has twice its variance."""
    squares = [nearest_turn_deg(axis_angle_deg(one) - axis_angle_deg(other)) ** 2 for one, other in pairs]
    return math.sqrt(sum(squares) / len(squares) / 2) if squares else None
