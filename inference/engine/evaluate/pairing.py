"""Which predicted picture belongs to which true one."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from granreview.errors import InputError
from inference.engine.evaluate.pictures import Picture
from inference.engine.evaluate.sources import Listed, Tracked

Pair = tuple[Picture, Picture]  # True and found.


def pair_pictures(truth: Listed | Tracked, result: Listed | Tracked) -> Iterator[Pair]:
    """The truth says which frames are scored. Where the predictions lack one, nothing was found."""
    if isinstance(truth, Tracked):
        frames = range(truth.tracks.summary().frame_count)
        if isinstance(result, Tracked):
            return zip(truth.pictures(frames), _tracked(result, frames), strict=True)
        return _by_frame(truth.pictures(frames), _one_video(result))
    true, videos = truth.pictures, {picture.video for picture in truth.pictures}
    if isinstance(result, Tracked):
        if len(true) == 1 == result.tracks.summary().frame_count:  # A photograph's number is no frame.
            return zip(true, result.pictures([0]), strict=True)
        true = _one_video(truth)
        if truth.every_frame:
            true = _filled(true, range(result.tracks.summary().frame_count))
        return zip(true, _tracked(result, [picture.frame for picture in true]), strict=True)
    if len(videos) == 1 and len({picture.video for picture in result.pictures}) <= 1:
        frames_found = [picture.frame for picture in result.pictures]
        if truth.every_frame:
            return _by_frame(_filled(true, frames_found), result.pictures)
        if not frames_found or {picture.frame for picture in true}.intersection(frames_found):
            return _by_frame(true, result.pictures)
    return _by_name(truth, result.pictures)


def _one_video(source: Listed) -> list[Picture]:
    videos = sorted({picture.video for picture in source.pictures})
    if len(videos) > 1:
        raise InputError(
            f"An analysis is of one video, but the labels are of {len(videos):,}, such as {videos[0]} and "
            f"{videos[1]}; give those of its own."
        )
    return source.pictures


def _tracked(result: Tracked, frames: range | list[int]) -> Iterator[Picture]:
    count = result.tracks.summary().frame_count
    if frames and frames[-1] >= count:
        raise InputError(f"The truth has frame {frames[-1]:,}, but the result ends at frame {count - 1:,}.")
    return result.pictures(frames)


def _nothing_in(picture: Picture, frame: int) -> Picture:
    return replace(picture, frame=frame, grains=[], ignored=[], regions=[], has_identities=True, name="")


def _filled(true: list[Picture], frames: Iterable[int]) -> list[Picture]:
    lacking = set(frames) - {picture.frame for picture in true}
    return sorted(
        true + [_nothing_in(true[0], frame) for frame in lacking], key=lambda picture: picture.frame
    )


def _by_frame(true: Iterable[Picture], found: list[Picture]) -> Iterator[Pair]:
    by_frame = {picture.frame: picture for picture in found}
    if len(by_frame) < len(found):
        raise InputError("The predictions give one frame of a video twice.")
    return ((picture, by_frame.get(picture.frame) or _nothing_in(picture, picture.frame)) for picture in true)


def _by_name(truth: Listed, found: list[Picture]) -> Iterator[Pair]:
    """By video and frame where the videos have the same names, and else by the pictures' names."""
    videos = sorted({picture.video for picture in truth.pictures})
    if set(videos).intersection(picture.video for picture in found):
        for video in videos:
            true, own = ([one for one in side if one.video == video] for side in (truth.pictures, found))
            yield from _by_frame(_filled(true, [one.frame for one in own] * truth.every_frame), own)
        return
    by_name = {picture.name: picture for picture in found}
    if len(by_name) < len(found) or not any(picture.name in by_name for picture in truth.pictures):
        raise InputError(
            f"The predictions cannot be paired with the truth: none is for a picture such as "
            f"{truth.pictures[0].name}, or several have one name."
        )
    for picture in truth.pictures:
        yield picture, by_name.get(picture.name) or _nothing_in(picture, picture.frame)
