"""Finding the frame or photograph that a label file is about."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import PurePosixPath

import cv2
import numpy as np
from numpy.typing import NDArray

from annotation.formats.documents import Document, folded, name_before_number
from annotation.media.archives import safe_name
from annotation.media.images import images_in, number_in
from annotation.models import Video
from annotation.videos.stills import still_rgb
from granreview.errors import InputError
from granreview.models import Project

_COMPARED_PX = 512


@dataclass(frozen=True)
class Target:
    video: Video | None  # None for a new photograph.
    frame: int = 0
    by_number: bool = False  # `frame` is the number in the name, which may count from 1.


def _key(name: str) -> str:
    return folded(safe_name(name))


class Matcher:
    def __init__(self, project: Project, chosen: Video | None) -> None:
        self._chosen = chosen
        self._by_name: dict[str, list[Video]] = defaultdict(list)
        self._sequence_frames: dict[str, list[Target]] = defaultdict(list)
        for video in [chosen] if chosen else Video.objects.filter(project=project).select_related("project"):
            self._by_name[_key(video.stem)].append(video)
            if video.kind == Video.Kind.SEQUENCE:
                for frame, path in enumerate(images_in(video.source_path)):
                    self._sequence_frames[_key(path.stem)].append(Target(video, frame))

    def match(self, document: Document) -> Target:
        names = [document.output_name(), document.image_name]
        stems = [PurePosixPath(name).stem for name in names if name]
        target = self._own_image(document, stems) or self._numbered_frame(document, names)
        if target and target.video:
            document.check_size(target.video.size_px, target.video.name)
            return target
        if document.image is None:
            raise InputError(
                f"{document.file} is for {document.image_name or 'an image'}, which is not among the files "
                "or in this project; add the image, or choose the video that it belongs to."
            )
        return Target(None)

    def _own_image(self, document: Document, stems: list[str]) -> Target | None:
        """A photograph, or one image of a sequence, that has the same name."""
        if self._chosen and self._chosen.kind == Video.Kind.PHOTO:
            return Target(self._chosen)
        for key in map(_key, stems if document.frame is None else []):
            photos = [Target(video) for video in self._by_name.get(key, []) if video.kind == Video.Kind.PHOTO]
            targets = photos + self._sequence_frames.get(key, [])
            if document.image is not None and not self._chosen:  # Every camera makes an IMG_0001.
                targets = [one for one in targets if one.video and shows(document, one.video, one.frame)][:1]
            if len(targets) > 1:
                raise InputError(f"{document.file} fits several pictures named {key}; choose the video.")
            if targets:
                return targets[0]
        return None

    def _numbered_frame(self, document: Document, names: list[str]) -> Target | None:
        video = self._chosen or self._named_video(document, names)
        if video is None:
            return None
        if document.frame is not None:
            return Target(video, document.frame)
        number = next((number for name in names if (number := number_in(name)) is not None), None)
        if number is None:
            raise InputError(f"{document.file} has no frame number in its name, as clip_000030.json has.")
        return Target(video, number, by_number=True)

    def _named_video(self, document: Document, names: list[str]) -> Video | None:
        paths = [PurePosixPath(name) for name in names]
        guesses = [
            document.sequence,
            *(name_before_number(path.stem) for path in paths),
            paths[0].parent.name,
        ]
        for guess in filter(None, guesses):
            videos = [video for video in self._by_name.get(_key(guess), []) if video.kind != Video.Kind.PHOTO]
            if len(videos) > 1:
                raise InputError(f"{document.file} fits several videos named {guess}; choose one.")
            if videos:
                return videos[0]
        return None


def _small_gray(rgb: NDArray[np.uint8]) -> NDArray[np.float32]:
    scale = min(1, _COMPARED_PX / max(rgb.shape))
    size_px = max(1, round(rgb.shape[1] * scale)), max(1, round(rgb.shape[0] * scale))
    small = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size_px, interpolation=cv2.INTER_AREA)
    return (small.astype(np.float32) - small.mean()) / max(float(small.std()), 1)


def difference(document: Document, video: Video, frame: int) -> float:
    """Between the labels' image and a frame, brightness aside: 0 if alike, about 2 if unrelated."""
    if not 0 <= frame < video.frame_count or document.size_px != video.size_px:
        return np.inf
    own = document.load_rgb()
    return float(np.mean((_small_gray(own) - _small_gray(still_rgb(video, frame))) ** 2))


def shows(document: Document, video: Video, frame: int) -> bool:
    return difference(document, video, frame) < 0.02
