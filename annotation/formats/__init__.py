"""Label files in and out: LabelMe, COCO, YouTube-VIS and MOT. Knows nothing of Django."""

from annotation.formats.geometry import Instance, instances
from annotation.formats.shapes import BACKGROUND, IGNORE, REGION, RESERVED_LABELS, LabelledImage, Shape

__all__ = [
    "BACKGROUND",
    "IGNORE",
    "REGION",
    "RESERVED_LABELS",
    "Instance",
    "LabelledImage",
    "Shape",
    "instances",
]
