"""The measurement table's columns, in order."""

import pyarrow as pa

_TEXT = pa.dictionary(pa.int32(), pa.string())
_TYPES = {
    "frame": pa.int32(),
    "time_s": pa.float64(),
    "track_id": pa.int32(),
    "particle": pa.int32(),
    "label": _TEXT,
    "filter": _TEXT,
    "origin": _TEXT,
    "suspect": pa.int8(),
    "filter_edge": pa.int8(),
}
# {u} is the unit of length.
_COLUMNS = """
    frame time_s track_id label score x_px y_px rotation_deg omega_deg_s
    position_sd_px rotation_sd_deg suspect
    x_{u} y_{u} dx_{u} dy_{u} vx_{u}_s vy_{u}_s ax_{u}_s2 ay_{u}_s2
    speed_{u}_s step_{u} translation_{u} path_{u} rotation_step_deg
    x_smooth_{u} y_smooth_{u} translation_smooth_{u} rotation_smooth_deg
    velocity_sd_{u}_s acceleration_sd_{u}_s2 omega_sd_deg_s filter filter_window_s filter_edge
    area_{u}2 diameter_{u} major_{u} minor_{u} axis_angle_deg
    ellipse_x_{u} ellipse_y_{u} bisect_x_{u} bisect_y_{u} axis_rotation_deg
    origin particle x y
"""


def measurement_schema(unit: str) -> pa.Schema:
    names = dict.fromkeys(_COLUMNS.format(u=unit).split())
    return pa.schema([(name, _TYPES.get(name, pa.float32())) for name in names])


def significant_digits(name: str) -> int:
    """Enough that rounding in a text file stays far below the measurement's own noise."""
    if name == "time_s":
        return 10
    if name == "score" or "_sd_" in name or name.startswith("filter"):
        return 4
    is_position = {"x", "y"} & set(name.split("_")) or name in ("rotation_deg", "rotation_smooth_deg")
    return 7 if is_position else 6
