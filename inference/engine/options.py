"""What a user can choose for training and for an analysis. Imports nothing heavy."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

METHODS = ("rigid",)
Covered = Literal["object", "background", "ignore"]
Network = Literal["auto", "light", "exact"]


@dataclass(frozen=True)
class TrainOptions:
    method: str = "rigid"
    steps: int | None = None
    start_from: Path | None = None  # An earlier model to fine-tune.
    covered: Covered = "object"  # What grains flagged as occluded are.
    min_diameter_px: float = 0  # Smaller grains are background.
    network: Network = "auto"  # "auto" takes the exact network for piles of very mixed sizes.
    model_made_labels: bool = False
    seed: int = 0


@dataclass(frozen=True)
class AnalyseOptions:
    grain_px: float | None = None  # A typical diameter, where it differs from the training frames'.
    masks_every: int | None = None
