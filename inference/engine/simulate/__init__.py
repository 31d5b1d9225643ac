"""Clips of moving grains whose every position and angle is known exactly."""

from pathlib import Path

from inference.engine.progress import OnProgress, ignore_progress
from inference.engine.simulate.options import DEMO, SimulateOptions
lazy from inference.engine.simulate.clip import write_clip  # Reading the options should load no compiler.

__all__ = ["DEMO", "SimulateOptions", "simulate"]


def simulate(out: Path, options: SimulateOptions, on_progress: OnProgress = ignore_progress) -> None:
    """Writes clip.mp4, truth.csv and labels/ into `out`, and chessboards/ if the view is tilted or bent."""
    write_clip(out, options, on_progress)
