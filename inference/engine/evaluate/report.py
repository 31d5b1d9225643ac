"""What an evaluation answers. Shares are fractions; a score that the data cannot give is None."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Scores:
    frames: int
    true_grains: int
    found_grains: int
    missed: int
    false: int
    precision: float | None
    recall: float | None
    f1: float | None
    pixel_accuracy: float | None
    mask_ap: float | None
    mask_ap50: float | None
    mask_ap75: float | None
    box_ap: float | None
    box_ap50: float | None
    box_ap75: float | None
    video_ap: float | None
    video_ap50: float | None
    video_ap75: float | None
    id_switches: int | None
    id_switch_rate: float | None
    mota: float | None
    idf1: float | None
    translation_error_px: float | None
    rotation_error_deg: float | None
    rotation_measured: float | None  # The share of the compared rows that have a rotation.


@dataclass(frozen=True)
class Mark:
    kind: str  # "right", "missed", "false" or "switched".
    points_px: list[list[float]]


@dataclass(frozen=True)
class WorstFrame:
    video: str
    frame: int
    missed: int
    false: int
    id_switches: int
    drawing: list[Mark]


@dataclass(frozen=True)
class Report:
    scores: Scores
    worst: list[WorstFrame]  # Most errors first; only frames that have any.
    notes: list[str]
