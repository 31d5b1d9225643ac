"""A model on disk: one safetensors file whose header describes it. Needs no torch."""

import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from numpy.typing import NDArray
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save

from granreview.errors import InputError
from granreview.replacing import replacing
from inference.engine.options import MAX_CLASSES, METHODS
from inference.engine.published.settings import Settings

FORMAT_VERSION = 1


@dataclass(frozen=True)
class ModelInfo:
    method: str
    labels: list[str]
    grain_px: float  # The median labelled diameter.
    steps: int
    training_f1: float | None  # On the frames that it learnt from, 0 to 1: a check, not a test.
    model_made_labels: bool
    network: str  # "light" or "exact", or a published method's backbone.
    zoom: float  # The network sees pictures enlarged by this much.
    min_diameter_px: float  # Smaller outlines are dropped.
    settings: dict[str, Any] = field(default_factory=dict)  # A published method's, in full.


def write_model(path: Path, info: ModelInfo, weights: dict[str, NDArray]) -> None:
    header = {"granreview": json.dumps({"format": FORMAT_VERSION, **asdict(info)})}
    with replacing(path) as partial:
        partial.write_bytes(save(weights, header))


def read_info(path: Path) -> ModelInfo:
    if not path.is_file():
        raise InputError(f"There is no model file at {path}.")
    try:
        with safe_open(path, "numpy") as file:
            stored = json.loads(file.metadata()["granreview"])
        if stored.pop("format") > FORMAT_VERSION:
            raise InputError(f"{path.name} was made by a newer GranReview; upgrade to use it.")
        info = ModelInfo(**stored)
        sound = (
            info.method in METHODS
            and _names_its_network(info)
            and 0 < info.zoom <= 4
            and 0 <= info.min_diameter_px <= info.grain_px > 0
            and isinstance(info.labels, list)
            and len(info.labels) <= MAX_CLASSES
            and {type(label) for label in info.labels} == {str}
        )
    except SafetensorError, AttributeError, KeyError, TypeError, ValueError:
        sound = False
    if not sound:
        raise InputError(f"{path.name} is not a GranReview model.")
    return info


def _names_its_network(info: ModelInfo) -> bool:
    if info.method == "rigid":
        return info.network in ("light", "exact")
    settings = Settings(**info.settings)
    return settings.backbone == info.network and settings.anchors_px is not None


def read_weights(path: Path) -> dict[str, NDArray]:
    return load_file(path)
