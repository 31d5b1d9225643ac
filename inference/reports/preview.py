"""What a calibration would mean for a video, shown before it is saved."""

import numpy as np
from contourpy import contour_generator
from pydantic import BaseModel

from annotation.media.index import FrameIndex
from annotation.models import Video
from granreview.errors import InputError
from inference.engine.measure import Calibration
from inference.engine.measure.bed.records import Number
from inference.engine.measure.clock import Clock
from inference.engine.measure.filters import Filter, design_filter, drive_warnings
from inference.engine.measure.geometry import Geometry, upright
from inference.reports.wording import Facts, calibration_facts, filter_facts


class CalibrationPreview(BaseModel):
    facts: Facts
    warnings: list[str]
    stored_fps: Number
    filters: list[Filter]  # Both presets; none without a clock.
    unit_per_px: Number  # At the picture's centre.
    grid_step: float
    grid_px: list[list[list[float]]]  # Lines of equal x and of equal y in the calibrated plane.


def preview_calibration(video: Video, calibration: Calibration) -> CalibrationPreview:
    """Also refuses what only this video, or the whole geometry, shows to be wrong."""
    if calibration.first_frame >= video.frame_count:
        raise InputError(f"The first frame is past this video's last, which is {video.frame_count - 1}.")
    timed = video.kind == Video.Kind.VIDEO
    times_s = np.array(FrameIndex.beside(video.source_path).times_s if timed else [], np.float64)
    clock = Clock.fit(np.arange(len(times_s)), times_s, calibration.capture_fps)
    chosen = design_filter(calibration, clock.mean_fps)
    other = calibration.changed(
        filter="trend" if calibration.filter == "vibration" else "vibration", window_s=None
    )
    geometry = Geometry(calibration)
    unit_per_px = float(np.sqrt(np.abs(geometry.patch(upright([video.size_px]) / 2).area_scale[0])))
    step = _round_step(np.nan_to_num(unit_per_px, nan=1) * max(video.size_px) / 12)
    return CalibrationPreview(
        facts=calibration_facts(calibration, clock) | filter_facts(chosen),
        warnings=drive_warnings(calibration, clock.capture_fps, chosen),
        stored_fps=clock.stored_fps,
        filters=[design for design in (chosen, design_filter(other, clock.mean_fps)) if design],
        unit_per_px=unit_per_px,
        grid_step=step,
        grid_px=_grid(geometry, video.size_px, step) if calibration.unit == "mm" else [],
    )


def _round_step(about: float) -> float:
    steps = 10 ** np.floor(np.log10(about)) * np.array([1, 2, 5, 10])
    return float(steps[np.argmin(np.abs(np.log(steps / about)))])


def _grid(geometry: Geometry, size_px: tuple[int, int], step: float) -> list[list[list[float]]]:
    x, y = np.meshgrid(*(np.linspace(0, side, 33) for side in size_px))
    on_plane = geometry.on_plane((x - 1j * y).ravel()).reshape(x.shape)
    lines = []
    for values in (on_plane.real, on_plane.imag):
        contours = contour_generator(x, y, np.ma.masked_invalid(values))
        for level in np.rint(np.nanmedian(values) / step) + np.arange(-20, 21):
            lines += [np.asarray(line).round(1).tolist() for line in contours.lines(level * step)]
    return lines
