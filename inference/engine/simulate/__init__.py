"""Clips of moving grains whose every position and angle is known exactly."""

from inference.engine.simulate.clip import simulate
from inference.engine.simulate.options import DEMO, SimulateOptions

__all__ = ["DEMO", "SimulateOptions", "simulate"]
