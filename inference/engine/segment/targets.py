"""From labelled pictures to what a network should answer, and where its answer counts."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.formats import IGNORE, REGION, RESERVED_LABELS, Instance, LabelledImage, instances
from annotation.media.frame import Pixels
from inference.engine.options import TrainOptions
from inference.engine.segment.network_segmenter import zoomed

PLATEAU = 0.7  # Depth is full from this share of the way to a grain's middle.
UNIT_WEIGHT = 40  # Weights are stored as bytes.
SMALLEST_AREA_PX2 = 4

Box = tuple[slice, slice]


@dataclass(frozen=True)
class Labels:
    """One picture's shapes, sorted by what they mean for training."""

    image: LabelledImage
    grains: list[Instance]
    ignored: list[Instance]
    regions: list[Instance]  # With none, the whole picture is labelled.


@dataclass(frozen=True)
class Example:
    """A labelled picture at the network's scale."""

    rgb: NDArray[np.uint8]
    targets: NDArray[np.uint8]  # (H, W, 4): grain, depth, weight (0 where unlabelled), and a number.
    centres_px: NDArray[np.float64]  # (N, 2) places worth cropping around.
    has_classes: bool  # The number is then the class. Otherwise it tells neighbouring grains apart.


def sort_labels(image: LabelledImage, options: TrainOptions) -> Labels:
    labels = Labels(image, [], [], [])
    for found in instances(image.shapes):
        if found.label == REGION:
            labels.regions.append(found)
        elif found.label == IGNORE or (found.occluded and options.covered == "ignore"):
            labels.ignored.append(found)
        elif (
            found.label not in RESERVED_LABELS
            and not (found.occluded and options.covered == "background")
            and found.area_px2 >= SMALLEST_AREA_PX2
            and found.diameter_px >= options.min_diameter_px
        ):
            labels.grains.append(found)
    return labels


def coverage(shape: Instance, zoom: NDArray[np.float64], size: tuple[int, ...]) -> tuple[Box, Pixels]:
    """How much of each pixel the shape covers, 0 to 255, in a box within a picture of `size` (H, W)."""
    bounds = np.reshape(shape.bounds_px, (2, 2)) * zoom
    low, high = np.clip([np.floor(bounds[0]) - 1, np.ceil(bounds[1]) + 1], 0, size[1::-1]).astype(int)
    (width, height), box = high - low, (slice(low[1], high[1]), slice(low[0], high[0]))
    if not (width and height):
        return box, np.zeros((height, width), np.uint8)
    # fillPoly includes the outline, which would widen every grain by half a pixel without this.
    fine = int(np.clip(512 // max(width, height), 1, 8))
    canvas = np.zeros((height * fine, width * fine), np.uint8)
    for polygon in shape.polygons:
        cv2.fillPoly(canvas, [np.rint((polygon * zoom - low) * fine - 0.5).astype(np.int32)], 255)
    return box, cv2.resize(canvas, (width, height), interpolation=cv2.INTER_AREA)


def labelled_area(
    labels: Labels, zoom: NDArray[np.float64], size: tuple[int, ...], grain_px: float
) -> NDArray[np.bool_]:
    """Where a pixel outside every labelled grain is known to be background."""
    area = np.full(size[:2], not labels.regions)
    for region in labels.regions:
        box, cover = coverage(region, zoom, size)
        area[box] |= cover > 127
    if labels.regions:  # People skip grains that the region's edge cuts through.
        area = cv2.distanceTransform(area.astype(np.uint8), cv2.DIST_L2, 3) > 0.6 * grain_px
    for shape in labels.ignored:
        box, cover = coverage(shape, zoom, size)
        area[box] &= cover < 128
    return area


def make_example(labels: Labels, classes: list[str], zoom: float, grain_px: float) -> Example:
    rgb = labels.image.load_rgb()
    size_px = max(round(rgb.shape[1] * zoom), 1), max(round(rgb.shape[0] * zoom), 1)
    zooms = np.divide(size_px, rgb.shape[1::-1])
    rgb = zoomed(rgb, size_px)
    known = labelled_area(labels, zooms, rgb.shape, grain_px * zoom)
    grain, depth, weight = np.zeros((3, *known.shape), np.float32)
    numbers = np.zeros(known.shape, np.uint8)
    centres: list[tuple[float, float]] = []
    for shape in sorted(labels.grains, key=lambda shape: -shape.area_px2):  # Small ones lie on top.
        box, cover = coverage(shape, zooms, rgb.shape)
        inside = cover > 127
        if not inside.any():
            continue
        inward = cv2.distanceTransform(inside.astype(np.uint8), cv2.DIST_L2, 5).clip(0, max(inside.shape))
        grain[box] += cover
        depth[box][inside] = (255 * (inward[inside] - 0.5) / (PLATEAU * inward.max())).clip(0, 255)
        # Each grain should count about as much as any other, whatever its size.
        weight[box][inside] = np.clip(1.5 * grain_px / shape.diameter_px, 0.6, 3)
        numbers[box][inside] = classes.index(shape.label) if len(classes) > 1 else len(centres) % 255 + 1
        centres.append(((box[1].start + box[1].stop) / 2, (box[0].start + box[0].stop) / 2))
    weight = np.maximum(cv2.dilate(weight, np.ones((5, 5))), known) * UNIT_WEIGHT
    for shape in labels.ignored:
        box, cover = coverage(shape, zooms, rgb.shape)
        weight[box][(cover > 127) & (grain[box] < 128)] = 0
    # Empty parts of the rig must be learnt too.
    spots = np.argwhere(known[::8, ::8])[:, ::-1] * 8
    spots = spots[np.linspace(0, len(spots) - 1, min(len(spots), len(centres) // 3 + 4)).astype(int)]
    targets = np.dstack([grain.clip(0, 255), depth, weight, numbers]).astype(np.uint8)
    return Example(rgb, targets, np.r_[np.reshape(centres, (-1, 2)), spots], len(classes) > 1)
