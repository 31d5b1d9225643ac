"""From poses in the picture to motion in the laboratory's units."""

from inference.engine.measure.calibration import Calibration, parse_calibration, read_calibration
from inference.engine.measure.files import write_measurements_csv
from inference.engine.measure.rig import follow_rig
from inference.engine.measure.rows import Measurer, measure_blocks
from inference.engine.measure.settings import MeasureSettings

__all__ = [
    "Calibration",
    "MeasureSettings",
    "Measurer",
    "follow_rig",
    "measure_blocks",
    "parse_calibration",
    "read_calibration",
    "write_measurements_csv",
]
