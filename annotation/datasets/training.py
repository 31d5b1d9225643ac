"""Labelled frames as the engine takes them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from annotation.formats import IGNORE, REGION, LabelledImage, Shape
from annotation.formats.geometry import cropped, has_area
from annotation.formats.text import millions_of_points
from annotation.labels import store
from annotation.models import Dataset, DatasetFrame, LabelledFrame
from annotation.videos.stills import still_rgb


@dataclass(frozen=True)
class FrameVersion:
    """A labelled frame at one revision, perhaps cropped."""

    labelled: LabelledFrame
    revision: int
    crop_px: Sequence[int] | None = None

    @property
    def box_px(self) -> tuple[int, int, int, int]:
        width_px, height_px = self.labelled.video.size_px
        left, top, right, bottom = self.crop_px or (0, 0, width_px, height_px)
        return left, top, min(right, width_px), min(bottom, height_px)

    def rgb(self) -> NDArray[np.uint8]:
        left, top, right, bottom = self.box_px
        return still_rgb(self.labelled.video, self.labelled.frame)[top:bottom, left:right].copy()

    def shapes(self, *, ignore_proposals: bool = False) -> list[Shape]:
        """Settled shapes. To training, an open proposal is neither grain nor background, so it is ignored."""
        shapes = []
        for record in store.records(self.labelled, self.revision).values():
            shape = store.shape_of(record)
            if store.is_settled(record):
                shapes.append(shape)
            elif ignore_proposals and record["proposal"] and has_area(shape.shape_type, len(shape.points)):
                shapes.append(replace(shape, label=IGNORE, group_id=None))
        return cropped(shapes, self.box_px, always={REGION}) if self.crop_px else shapes


def frozen_frames(dataset: Dataset, split: str) -> list[FrameVersion]:
    rows = dataset.frames.filter(split=split).select_related("labelled_frame__video__project")
    return [FrameVersion(row.labelled_frame, row.revision, dataset.crop_px) for row in rows]


def _image_of(version: FrameVersion) -> LabelledImage:
    name = f"{version.labelled.video.name}, frame {version.labelled.frame}"
    return LabelledImage(
        name, version.rgb, version.shapes(ignore_proposals=True), str(version.labelled.video_id)
    )


@millions_of_points()
def dataset_images(dataset: Dataset, split: str = DatasetFrame.Split.TRAIN) -> list[LabelledImage]:
    return [_image_of(version) for version in frozen_frames(dataset, split)]
