"""How well predictions agree with truth. See docs/evaluation.md. Needs no torch."""

from pathlib import Path

from inference.engine.evaluate.report import Report, Scores
lazy from annotation.formats.text import millions_of_points
lazy from inference.engine.evaluate.pairing import pair_pictures
lazy from inference.engine.evaluate.scoring import score
lazy from inference.engine.evaluate.sources import read_source

__all__ = ["Report", "Scores", "evaluate"]


def evaluate(truth: Path, result: Path, encoding: str | None = None) -> Report:
    with millions_of_points():
        true = read_source(truth, encoding)
        return score(pair_pictures(true, read_source(result, encoding, predicted_for=truth)))
