"""The two kinds of truth that a project has, as pictures to score against."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Protocol, cast

from annotation.datasets.training import FrameVersion, frozen_frames
from annotation.formats import IGNORE, LabelledImage, Shape
from annotation.formats.identities import IdentityCheck
from annotation.models import Dataset, DatasetFrame, Video
from inference.engine.evaluate.pictures import Grain, Picture
from inference.engine.evaluate.sources import Tracked
from inference.engine.options import Covered, TrainOptions
from inference.engine.segment.targets import sort_labels
from inference.review.standing import standing_of
from inference.runs.models import Run
from inference.runs.tracks import tracks_of


class Truth(Protocol):
    frames: dict[Video, Sequence[int]]  # In order.
    notes: list[str]

    def pictures(self, video: Video, frames: Sequence[int]) -> Iterator[Picture]: ...


class FrozenTests:
    """Read by the dataset's own policy, as its training frames are."""

    def __init__(self, dataset: Dataset) -> None:
        self._policy = TrainOptions(
            covered=cast(Covered, dataset.covered), min_diameter_px=dataset.min_diameter_px
        )
        self._versions: dict[Video, dict[int, FrameVersion]] = {}
        for version in frozen_frames(dataset, DatasetFrame.Split.TEST):
            self._versions.setdefault(version.labelled.video, {})[version.labelled.frame] = version
        self.frames: dict[Video, Sequence[int]] = {
            video: sorted(own) for video, own in self._versions.items()
        }
        self.notes: list[str] = []

    def pictures(self, video: Video, frames: Sequence[int]) -> Iterator[Picture]:
        check, pictures = IdentityCheck(), []
        for frame in frames:
            version = self._versions[video][frame]
            shapes = replace(version, crop_px=None).shapes(ignore_proposals=True)
            check.add(frame, shapes)
            labels = sort_labels(LabelledImage("", version.rgb, shapes + _margins(version)), self._policy)
            picture = Picture(str(video.pk), frame, video.size_px, [], labels.ignored, labels.regions)
            left, top, right, bottom = version.box_px
            for grain in labels.grains:
                x_px, y_px = grain.centre_px
                if left <= x_px <= right and top <= y_px <= bottom:
                    picture.grains.append(Grain(grain))
                else:
                    picture.ignored.append(grain)
            pictures.append(picture)
        numbered = all(grain.instance.group_id is not None for one in pictures for grain in one.grains)
        return iter([replace(one, has_identities=numbered and check.is_plausible()) for one in pictures])


def _margins(version: FrameVersion) -> list[Shape]:
    """What lies outside the dataset's crop."""
    (left, top, right, bottom), (width, height) = version.box_px, version.labelled.video.size_px
    boxes = [(0, 0, left, height), (right, 0, width, height), (0, 0, width, top), (0, bottom, width, height)]
    return [Shape(IGNORE, "rectangle", [[a, b], [c, d]]) for a, b, c, d in boxes if a < c and b < d]


class ReviewedRun:
    """Its approved chains, with the reviewers' edits. The other chains count neither way."""

    def __init__(self, run: Run) -> None:
        self._approved = standing_of(run).approved
        self._tracked = Tracked(tracks_of(run), str(run.video_id))
        self.frames: dict[Video, Sequence[int]] = {run.video: range(run.frame_count or 0)}
        self.notes = [
            f"The truth began as the output of {run.method}, which it favours; "
            "a grain that it lacks counts as false when another method finds it."
        ]

    def pictures(self, video: Video, frames: Sequence[int]) -> Iterator[Picture]:
        for picture in self._tracked.pictures(frames):
            approved = [grain for grain in picture.grains if grain.instance.group_id in self._approved]
            others = [
                grain.instance for grain in picture.grains if grain.instance.group_id not in self._approved
            ]
            yield replace(picture, grains=approved, ignored=others)
