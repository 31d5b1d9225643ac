"""Figures and settings in words. The pages, the PDF and the workbook all show these same tables."""

import math

import numpy as np
from pydantic import BaseModel

from inference.engine.measure import Calibration
from inference.engine.measure.bed.records import Bed
from inference.engine.measure.clock import Clock
from inference.engine.measure.filters import Filter
from inference.engine.measure.geometry import Geometry, upright

Facts = dict[str, str]


class TextTable(BaseModel):
    headings: list[str]
    rows: list[list[str]]


def figure(value: float | None, unit: str = "", digits: int = 4) -> str:
    """To so many significant digits, with its unit; a dash for what is unknown."""
    if value is None or not math.isfinite(value):
        return "–"
    decimals = min(max(digits - 1 - math.floor(math.log10(abs(value) or 1)), 0), 8)
    text = f"{round(value, decimals) + 0.0:,.{decimals}f}"
    text = (text.rstrip("0").rstrip(".") if decimals else text).replace("-", "−")
    return text + (unit if unit[:1] in "°%" else f" {unit}")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def calibration_facts(calibration: Calibration, clock: Clock) -> Facts:
    geometry, last = Geometry(calibration), calibration.last_frame
    facts = {
        "Capture rate": _rate(calibration, clock),
        "Frames": f"{calibration.first_frame:,} to {'the end' if last is None else f'{last:,}'}",
        "Time zero": calibration.time_zero_s
        and f"{figure(calibration.time_zero_s, 's')} after the first frame",
        "Region": f"A polygon of {len(calibration.region_px)} corners"
        if calibration.region_px
        else "Whole picture",
        "Scale": _scale(calibration, geometry),
        "Lens": calibration.lens
        and f"Corrected; chessboard residual {figure(calibration.lens.rms_px, 'px', 2)}",
        "Grain height": calibration.grain_height_mm
        and f"{figure(calibration.grain_height_mm, 'mm')} up, so lengths × {figure(geometry.shrink)}",
        "Origin": calibration.origin_px
        and "At ({:.1f}, {:.1f}) px; ".format(*calibration.origin_px)
        + f"x axis turned by {figure(float(np.angle(geometry.heading, deg=True)), '°', 3)}",
        "Reference frame": calibration.reference
        and f"{counted(len(calibration.reference.outlines_px), 'part')} of the rig, "
        f"marked on frame {calibration.reference.frame:,}",
        "Drive": calibration.drive_hz and figure(calibration.drive_hz, "Hz"),
    }
    return {name: text for name, text in facts.items() if isinstance(text, str)}


def filter_facts(design: Filter | None) -> Facts:
    if design is None:
        return {"Filter": "None: without a capture rate there are no times or speeds"}
    return {
        "Filter": f"{design.name.title()}: Savitzky–Golay of order {design.order} over "
        f"{figure(design.window_s, 's', 3)} ({design.window_frames} frames)"
        + ("; widened, since no faster motion rises above the noise" if design.widened else ""),
        "Cut-off": f"{figure(design.cutoff_hz, 'Hz', 3)} (velocity at half power); "
        f"within 5% up to {figure(design.faithful_hz, 'Hz', 3)}",
    }


def bed_facts(bed: Bed) -> Facts:
    u, means, spectrum = bed.unit, bed.means, bed.spectrum
    fractions = [value for value in bed.history.area_fraction if value is not None]
    facts = {
        "Chains": f"{bed.chains:,}, with {counted(bed.rows, 'row')} ({bed.suspect_rows:,} in doubt)",
        "D10, D50, D90 by number": ", ".join(figure(size) for size in bed.sizes.by_number) + f" {u}",
        "D10, D50, D90 by volume": ", ".join(figure(size) for size in bed.sizes.by_volume) + f" {u}",
        f"Area fraction of the {bed.history.area_fraction_of}": figure(
            float(np.mean(fractions or np.nan)), "", 3
        ),
    }
    if not bed.timed:
        return facts
    return facts | {
        "Mean speed": figure(means.speed, f"{u}/s"),
        "Mean angular velocity": figure(means.omega_deg_s, "°/s"),
        "Mean acceleration, x and y (up)": f"{figure(means.ax)}, {figure(means.ay, f'{u}/s²')}",
        "Granular temperature": figure(means.granular_temperature, f"{u}²/s²", 3),
        "Vibration": f"{figure(spectrum.peak_hz, 'Hz', 3)}, amplitude {figure(spectrum.peak_amplitude, u, 3)}"
        if spectrum.peak_hz
        else "No clear peak",
        "Uncertainty of one row": f"{figure(means.velocity_sd, f'{u}/s', 2)}, "
        f"{figure(means.acceleration_sd, f'{u}/s²', 2)}, {figure(means.omega_sd_deg_s, '°/s', 2)}",
    }


def _rate(calibration: Calibration, clock: Clock) -> str:
    if np.isnan(clock.capture_fps):
        return "Unknown"
    rate = figure(clock.capture_fps, "frames/s")
    if calibration.capture_fps is None:
        return f"{rate}, not confirmed: taken from the file"
    differs = abs(clock.stored_fps / clock.capture_fps - 1) > 1e-3
    return f"{rate}, confirmed" + (f"; stored at {figure(clock.stored_fps)}" if differs else "")


def _scale(calibration: Calibration, geometry: Geometry) -> str:
    if calibration.plane:
        middle = upright(calibration.plane.points_px).mean(keepdims=True)
        mm_per_px = float(np.sqrt(geometry.patch(middle).area_scale[0]) / geometry.shrink)
        return f"Perspective from four points; {figure(mm_per_px, 'mm/px')} between them"
    if ruler := calibration.ruler:
        length_px = figure(ruler.length_mm / geometry.scale, "px")
        return f"{figure(geometry.scale, 'mm/px')}, from {figure(ruler.length_mm, 'mm')} over {length_px}"
    return figure(geometry.scale, "mm/px") if calibration.mm_per_px else "None: lengths are in pixels"
