"""Labelled pictures grouped into videos, and the augmented crops that a training step learns from."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache

import cv2
import numpy as np
import torch
from numpy.typing import NDArray
from scipy import ndimage
from torch import Tensor

from annotation.formats.identities import IdentityCheck
from inference.engine.segment.network_segmenter import zoomed
from inference.engine.segment.targets import Labels, coverage, labelled_area

MEAN_RGB = (124, 116, 104)  # ImageNet's.
SD_RGB = (58.4, 57.1, 57.4)
FINE = 2  # Masks are kept this much finer than the picture.
CACHED_PIXELS = 150e6  # 11 bytes each.
SLIVER_SHARE = 0.1  # Of a grain that a crop's edge cuts, less than this is background.


@dataclass(frozen=True)
class Crop:
    rgb: NDArray[np.uint8]
    numbers: Tensor  # (FINE·H, FINE·W): grain i is i + 1.
    boxes: Tensor  # (N, 4) left, top, right, bottom.
    classes: Tensor  # From 1.
    identities: Tensor


@dataclass(frozen=True)
class _Picture:
    rgb: NDArray[np.uint8]
    numbers: NDArray[np.uint16]
    areas: NDArray[np.intp]  # In `numbers`, for each grain.
    classes: NDArray[np.int64]
    spots_px: NDArray[np.float64]  # Places worth cropping around.


def as_input(rgbs: Sequence[NDArray[np.uint8]], device: torch.device) -> Tensor:
    pixels = torch.from_numpy(np.stack(rgbs)).to(device).float()
    return ((pixels - pixels.new_tensor(MEAN_RGB)) / pixels.new_tensor(SD_RGB)).permute(0, 3, 1, 2)


def group_videos(pictures: Sequence[Labels]) -> list[list[int]]:
    """Pictures whose group ids follow the grains, by video. Every other picture is a video of its own."""
    named: dict[str | int, list[int]] = defaultdict(list)
    for at, labels in enumerate(pictures):
        has_ids = all(grain.group_id is not None for grain in labels.grains)
        named[labels.image.video if labels.image.video and has_ids else at].append(at)
    videos = []
    for members in named.values():
        check = IdentityCheck()
        for at in members:
            check.add(at, pictures[at].image.shapes)
        videos += [members] if check.is_plausible() else [[at] for at in members]
    return videos


class Sampler:
    def __init__(
        self, pictures: Sequence[Labels], classes: list[str], zoom: float, grain_px: float, crop_px: int
    ) -> None:
        self._pictures, self._classes, self._zoom, self._grain_px = pictures, classes, zoom, grain_px
        self.videos = group_videos(pictures)
        self._video_of = {at: video for video in self.videos for at in video}
        numbering: dict[object, int] = {}
        self._identities = [
            np.array([numbering.setdefault(key, len(numbering)) for key in self._keys(at)], np.int64)
            for at in range(len(pictures))
        ]
        height, width = self._prepare(0).rgb.shape[:2]
        self._prepared = lru_cache(max(int(CACHED_PIXELS / (height * width)), 1))(self._prepare)
        self.crop_px = -(-min(crop_px, max(height, width)) // 32) * 32

    def _keys(self, at: int) -> list[object]:
        video, grains = self._video_of[at], self._pictures[at].grains
        return [(video[0], grain.label, grain.group_id if video[1:] else n) for n, grain in enumerate(grains)]

    @property
    def follows_grains(self) -> bool:
        """Whether any grain is labelled in two frames."""
        identities = np.concatenate(self._identities)
        return len(np.unique(identities)) < len(identities)

    def clip(self, rng: np.random.Generator, frames: int) -> list[Crop]:
        """One place in several frames of one video. A video with too few gives some of them again."""
        video = self._video_of[int(rng.integers(len(self._pictures)))]
        chosen = np.resize(rng.permutation(video), frames).tolist()
        spot_px = rng.choice(self._prepared(chosen[0]).spots_px)
        turn = rng.uniform(-np.pi, np.pi) if rng.random() < 0.3 else rng.normal(0, 0.05)
        shared = _rotation(turn) @ (
            np.exp(rng.uniform(-0.15, 0.15)) * np.eye(2) + rng.normal(0, 0.04, (2, 2))
        )
        return [
            self._crop(
                at,
                _rotation(rng.normal(0, 0.05)) @ shared,
                spot_px + rng.uniform(-0.12, 0.12, 2) * self.crop_px,
                rng.uniform(0.9, 1.1),
            )
            for at in chosen
        ]

    def _crop(
        self, at: int, linear: NDArray[np.float64], centre_px: NDArray[np.float64], gain: float
    ) -> Crop:
        picture, side = self._prepared(at), self.crop_px
        shift_px = side / 2 - linear @ centre_px

        def matrix(fine: int) -> NDArray[np.float64]:  # OpenCV counts from pixel centres.
            return np.column_stack([linear, fine * shift_px + linear.sum(axis=1) / 2 - 0.5])

        rgb = cv2.warpAffine(picture.rgb, matrix(1), (side, side), borderValue=MEAN_RGB)
        numbers = cv2.warpAffine(picture.numbers, matrix(FINE), (FINE * side,) * 2, flags=cv2.INTER_NEAREST)
        areas = np.bincount(numbers.ravel().astype(np.intp), minlength=len(picture.areas) + 1)[1:]
        kept = np.flatnonzero(areas > np.maximum(SLIVER_SHARE * picture.areas, 4 * FINE**2))
        renumbered = np.zeros(len(areas) + 1, np.int32)
        renumbered[kept + 1] = np.arange(1, len(kept) + 1)
        numbers = renumbered[numbers.astype(np.intp)]
        boxes = [(x.start, y.start, x.stop, y.stop) for y, x in ndimage.find_objects(numbers)]
        return Crop(
            np.asarray(cv2.convertScaleAbs(rgb, alpha=gain), np.uint8),
            torch.from_numpy(numbers),
            torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4) / FINE,
            torch.from_numpy(picture.classes[kept]),
            torch.from_numpy(self._identities[at][kept]),
        )

    def _prepare(self, at: int) -> _Picture:
        labels = self._pictures[at]
        rgb = labels.image.load_rgb()
        width, height = (max(round(side * self._zoom), 1) for side in rgb.shape[1::-1])
        zooms = np.divide((width, height), rgb.shape[1::-1])
        rgb = zoomed(rgb, (width, height)).copy()
        numbers = np.zeros((FINE * height, FINE * width), np.uint16)
        for number, grain in sorted(enumerate(labels.grains, 1), key=lambda pair: -pair[1].area_px2):
            box, cover = coverage(grain, FINE * zooms, numbers.shape)
            numbers[box][cover > 127] = number  # Small ones lie on top.
        near_grain = cv2.dilate((numbers[::FINE, ::FINE] > 0).astype(np.uint8), np.ones((5, 5))) > 0
        known = labelled_area(labels, zooms, rgb.shape, self._grain_px * self._zoom) | near_grain
        rgb[~known] = MEAN_RGB  # Grains that nobody labelled must not be taught as background.
        # Mostly on grains, and some on the empty parts of the rig.
        spots = np.concatenate([np.argwhere(near_grain[::4, ::4]) * 4, np.argwhere(known[::8, ::8]) * 8])
        return _Picture(
            rgb,
            numbers,
            np.bincount(numbers.ravel(), minlength=len(labels.grains) + 1)[1:],
            np.array([self._classes.index(grain.label) + 1 for grain in labels.grains], np.int64),
            spots[:, ::-1].astype(float) if len(spots) else np.zeros((1, 2)),
        )


def _rotation(angle: float) -> NDArray[np.float64]:
    return np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
