"""What a user can choose for training and for an analysis. Imports nothing heavy."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal

from granreview.errors import InputError

# Each method, and the tracker that is its own.
OWN_TRACKER = {"rigid": "rigid", "maskrcnn-deepsort": "deepsort", "masktrack": "masktrack"}
METHODS = tuple(OWN_TRACKER)
TRACKERS = (*OWN_TRACKER.values(), "iou")
PRESETS = ("quick", "paper")
LONG_TRAINING_H = 6
MAX_CLASSES = 64
WEAK_F1 = 0.8
Backbone = Literal["resnet18", "resnet50", "resnet101"]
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
    # For the published methods; `published.settings.Settings` lists what `settings` may change.
    preset: str = PRESETS[0]
    settings: Mapping[str, Any] = field(default_factory=dict)
    allow_long: bool = False  # Without it, training that would take over LONG_TRAINING_H hours is refused.
    checkpoint: Path | None = None  # By default, beside the model.


@dataclass(frozen=True)
class AnalyseOptions:
    grain_px: float | None = None  # A typical diameter, where it differs from the training frames'.
    masks_every: int | None = None
    tracker: str | None = None  # One of TRACKERS; by default, the model's own.
    settings: Mapping[str, Any] = field(default_factory=dict)  # See `published.settings.RunSettings`.


def is_weak(training_f1: float | None) -> bool:
    return training_f1 is not None and training_f1 < WEAK_F1


def choose_tracker(method: str, tracker: str | None) -> str:
    """The tracker for a model of this method. A method's name stands for its own tracker."""
    tracker = OWN_TRACKER.get(tracker or method, tracker)
    if tracker not in TRACKERS:
        raise InputError(f"There is no tracker {tracker!r}; choose from {', '.join(TRACKERS)}.")
    if tracker == "masktrack" and method != "masktrack":
        raise InputError("The masktrack tracker is a part of the network, so it needs a masktrack model.")
    return str(tracker)


def run_name(method: str, tracker: str) -> str:
    """What a result records as its method: `rigid`, or `rigid+deepsort` for a pairing."""
    return method if tracker == OWN_TRACKER[method] else f"{method}+{tracker}"
