"""Everything besides the tracks that a measurement depends on."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from inference.engine.measure.calibration import Calibration, FilterName


@dataclass(frozen=True)
class MeasureSettings:
    capture_fps: float | None = None  # Overrides the calibration's.
    calibration: Calibration | None = None
    filter: FilterName | None = None  # Overrides the calibration's.
    # The reference frame's parts from the frame where they were marked: (frames, parts, 3) of
    # x_px, y_px and angle_deg, NaN where lost. See `follow_rig`.
    rig: NDArray[np.float64] | None = None
    widening: int = 1  # Of the default Vibration window, where the run allows it. See `find_widening`.

    def __post_init__(self) -> None:
        _ = self.effective  # Refuses a bad override before any work is done.

    @cached_property
    def effective(self) -> Calibration:
        """The calibration with the overrides in it."""
        calibration = self.calibration or Calibration()
        if self.capture_fps is not None:
            calibration = calibration.changed(capture_fps=self.capture_fps)
        if self.filter not in (None, calibration.filter):
            calibration = calibration.changed(filter=self.filter, window_s=None)
        return calibration
