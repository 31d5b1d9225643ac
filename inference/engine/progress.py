"""How long work reports to whoever started it."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Progress:
    stage: str  # Shown as it is, such as "Training".
    done: int
    total: int | None
    loss: float | None = None
    frames_ready: int | None = None  # Frames below this number can be read from the result folder.


# Raising from the callback cancels the work.
OnProgress = Callable[[Progress], None]


def ignore_progress(_: Progress) -> None:
    """For callers that do not watch."""
