"""Finding the grains in one picture."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from inference.engine.model_file import read_info
from inference.engine.published.settings import run_settings
from inference.engine.segment.segmentation import Segmentation, Segmenter
lazy from inference.engine.published.detector import Detector, load_network
lazy from inference.engine.segment.network_segmenter import load  # Only now is torch needed.

__all__ = ["Segmentation", "Segmenter", "load_segmenter"]


def load_segmenter(
    model: Path,
    grain_px: float | None = None,
    thorough: bool = False,
    settings: Mapping[str, Any] | None = None,
) -> Segmenter:
    """`grain_px` is a typical diameter, for pictures at another scale than the model's own.

    A `thorough` segmenter may take several times as long, which suits a single photograph.
    `settings` change those of a published method's model.
    """
    info = read_info(model)
    if info.method == "rigid":
        return load(model, grain_px, thorough)
    return Detector(load_network(model, info), info, grain_px, run_settings(info.settings, settings or {}))
