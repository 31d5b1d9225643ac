"""What a simulated clip shows, and how it is filmed."""

import math
from dataclasses import dataclass, fields
from typing import Literal

from granreview.errors import InputError

Motion = Literal["tray", "turntable", "vibration", "fall"]
Shape = Literal["irregular", "round"]

_LIMITS: dict[str, tuple[float, float]] = {
    "width_px": (64, 8192),
    "height_px": (64, 8192),
    "frames": (1, 1_000_000),
    "grains": (0, 20_000),
    "grain_px": (6, 1000),
    "size_ratio": (1, 40),
    "classes": (1, 2),
    "seed": (0, 2**63),
    "speed": (0, 20),
    "turn_deg_s": (-36_000, 36_000),
    "frequency_hz": (0, 10_000),
    "amplitude_px": (0, 1000),
    "fps": (1, 100_000),
    "stored_fps": (1, 1000),
    "drop_every": (0, 1_000_000),
    "exposure": (0, 1),
    "noise": (0, 50),
    "shake_px": (0, 100),
    "tilt_deg": (0, 45),
    "distortion": (-0.3, 0.3),
    "mm_per_px": (1e-4, 1e3),
    "labelled_frames": (0, 1000),
}


@dataclass(frozen=True)
class SimulateOptions:
    motion: Motion = "tray"
    width_px: int = 640
    height_px: int = 480
    frames: int = 90  # As stored, after any are dropped.
    grains: int | None = None  # None fills the scene.
    grain_px: float = 48  # Equivalent diameter of the middle-sized grain.
    size_ratio: float = 1.5  # Largest diameter over smallest.
    shape: Shape = "irregular"
    textured: bool = True
    classes: int = 1  # One is "grain"; two are "dark" and "pale".
    seed: int = 1
    speed: float = 1  # How hard the tray is agitated.
    turn_deg_s: float = 12  # The turntable, counter-clockwise on screen.
    frequency_hz: float = 7
    amplitude_px: float = 4
    fps: float = 30  # The capture rate.
    stored_fps: float | None = None  # The rate that the file claims; None is the capture rate.
    drop_every: int = 0  # 5 drops every fifth frame and keeps the others' timestamps.
    exposure: float = 0.25  # The share of a frame's time that the shutter is open.
    noise: float = 2  # Standard deviation, in grey levels of 255.
    occluder: bool = False
    shake_px: float = 0
    tilt_deg: float = 0
    distortion: float = 0  # The lens's first radial coefficient; negative is barrel.
    mm_per_px: float = 0.5
    labelled_frames: int = 3

    def __post_init__(self) -> None:
        for name in (field.name for field in fields(self) if field.name in _LIMITS):
            value, (low, high) = getattr(self, name), _LIMITS[name]
            if value is not None and not low <= value <= high:
                raise InputError(f"{name} must be between {low:g} and {high:g}, not {value:g}.")
        if self.width_px % 2 or self.height_px % 2:
            raise InputError("H.264 video needs an even width and height.")
        if self.drop_every == 1:
            raise InputError("drop_every 1 would drop every frame; give 2 or more.")
        if self.grain_px * math.sqrt(self.size_ratio) > 0.7 * min(self.width_px, self.height_px):
            raise InputError("The largest grain does not fit the picture; lower grain_px or size_ratio.")

    def captured_index(self, frame: int) -> int:
        """Which exposure a stored frame is, counting the dropped ones."""
        return frame + frame // (self.drop_every - 1) if self.drop_every else frame


DEMO = SimulateOptions(width_px=960, height_px=640, frames=150, grain_px=56, size_ratio=1.7, seed=7)
