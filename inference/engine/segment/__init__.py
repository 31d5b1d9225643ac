"""Finding the grains in one picture."""

from pathlib import Path

from inference.engine.segment.segmentation import Segmentation, Segmenter

__all__ = ["Segmentation", "Segmenter", "load_segmenter"]


def load_segmenter(model: Path, grain_px: float | None = None, thorough: bool = False) -> Segmenter:
    """`grain_px` is a typical diameter, for pictures at another scale than the model's own.

    A `thorough` segmenter may take several times as long, which suits a single photograph.
    """
    from inference.engine.segment.network_segmenter import load  # Only now is torch needed.

    return load(model, grain_px, thorough)
