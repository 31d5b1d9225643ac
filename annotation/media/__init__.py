"""Frames and their times, from videos, TIFF stacks and images. Knows nothing of Django."""

from pathlib import Path

from annotation.media.frame import Frame, FrameSource
from annotation.media.images import IMAGE_SUFFIXES, ImageSequence, images_in
from annotation.media.tiff import TIFF_SUFFIXES
from annotation.media.tiff_stack import TiffStack
from annotation.media.video import VideoFile
from granreview.errors import InputError

__all__ = ["Frame", "FrameSource", "open_source"]

# What people do bring, and what to tell them.
UNREAD_SUFFIXES = {
    ".zip": "a zip archive; unpack it, and give the folder that holds the images or the video",
    **dict.fromkeys([".heic", ".heif"], "a HEIC photograph, which is not read; export it as JPEG or PNG"),
    **dict.fromkeys([".cine", ".mraw"], "in the camera's own format; export it as a TIFF stack or an AVI"),
    **dict.fromkeys([".m3u8", ".m3u"], "a playlist, which is never followed; add the video itself"),
    **dict.fromkeys(
        [".wmv", ".mpg", ".mpeg", ".flv", ".gif"], "in a format that is not read; convert it to MP4 or MKV"
    ),
}


def open_source(path: Path) -> FrameSource:
    """A video, a TIFF stack, a folder of images in natural order, or one image."""
    if path.is_dir():
        images = images_in(path)
        if not images:
            raise InputError(
                f"The folder {path.name} holds no images (JPEG, PNG, TIFF, BMP, PGM or WebP); "
                "for a video or a folder inside it, name that."
            )
        return ImageSequence(images)
    if not path.is_file():
        raise InputError(f"There is no file or folder at {path}.")
    if path.stat().st_size == 0:
        raise InputError(f"{path.name} is empty.")
    if path.suffix.lower() in TIFF_SUFFIXES:
        return TiffStack(path)
    if path.suffix.lower() in IMAGE_SUFFIXES:
        return ImageSequence([path])
    if advice := UNREAD_SUFFIXES.get(path.suffix.lower()):
        raise InputError(f"{path.name} is {advice}.")
    return VideoFile(path)
