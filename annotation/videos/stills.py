"""Single frames of the original, as the editor, the assistants and training see them."""

import numpy as np
from numpy.typing import NDArray

from annotation.media.cursors import frame_at
from annotation.media.frame import to_rgb
from annotation.models import Video
from granreview.errors import InputError


def still_rgb(
    video: Video, frame: int, black: int | None = None, white: int | None = None
) -> NDArray[np.uint8]:
    """`black` and `white` are in the source's levels. Deep footage is windowed before it is cut to 8 bits."""
    picture = frame_at(video.source_path, frame)
    black, white = black or 0, video.white_level if white is None else white
    if black >= white:
        raise InputError("The black level must be below the white level.")
    if (black, white) == (0, video.white_level):
        return picture.rgb()
    return to_rgb(picture.gray() if video.white_level > 255 else picture.rgb(), white, black)
