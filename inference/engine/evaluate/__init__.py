"""How well predictions agree with truth. See docs/evaluation.md. Needs no torch."""

from pathlib import Path

from inference.engine.evaluate.report import Report, Scores

__all__ = ["Report", "Scores", "evaluate"]


def evaluate(truth: Path, result: Path, encoding: str | None = None) -> Report:
    # The web server imports this package for the names of the scores, and should load nothing more.
    from annotation.formats.text import millions_of_points
    from inference.engine.evaluate.pairing import pair_pictures
    from inference.engine.evaluate.scoring import score
    from inference.engine.evaluate.sources import read_source

    with millions_of_points():
        true = read_source(truth, encoding)
        return score(pair_pictures(true, read_source(result, encoding, predicted_for=truth)))
