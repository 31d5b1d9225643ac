"""A lens's distortion, from pictures of a chessboard."""

from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from granreview.errors import InputError
from inference.engine.measure.calibration import Lens

FEWEST_PICTURES = 3
_DETECTION_SIDE_PX = 1280  # Finding a board is slow on large pictures; its corners are refined at full size.
_REFINE_UNTIL = (cv2.TERM_CRITERIA_EPS | cv2.TERM_CRITERIA_COUNT, 40, 0.001)


@dataclass(frozen=True)
class BoardResidual:
    name: str
    rms_px: float | None  # None where no board was found.


@dataclass(frozen=True)
class LensFit:
    lens: Lens
    pictures: list[BoardResidual]
    covered: float  # The share of the picture that lies within the corners seen; beyond it the model guesses.


def fit_lens(pictures: Iterable[tuple[str, NDArray[np.uint8]]], corners: tuple[int, int]) -> LensFit:
    """From named grey pictures. `corners` counts the inner corners along the board's two sides."""
    boards: list[tuple[str, NDArray[np.float32] | None]] = []
    size = (0, 0)
    for name, grey in pictures:
        if boards and grey.shape[::-1] != size:
            raise InputError(f"{name} is not the same size as {boards[0][0]}; use one camera and one zoom.")
        size = (grey.shape[1], grey.shape[0])
        boards.append((name, _find_corners(grey, corners)))
    found = [points for _, points in boards if points is not None]
    if len(found) < FEWEST_PICTURES:
        raise InputError(
            f"A board with {corners[0]}×{corners[1]} inner corners was found in {len(found)} of "
            f"{len(boards)} pictures, and {FEWEST_PICTURES} are needed; count where four squares meet."
        )
    grid = np.array([(x, y, 0) for y in range(corners[1]) for x in range(corners[0])], np.float32)
    # Boards seldom reach the picture's corners, where a third radial term would run wild.
    rms_px, matrix, distortion, *_, residuals = cv2.calibrateCameraExtended(
        [grid] * len(found), found, size, np.eye(3), np.zeros(5), flags=cv2.CALIB_FIX_K3
    )
    if not (
        0.1 < matrix[0, 0] / max(size) < 100 and 0 < matrix[0, 2] < size[0] and 0 < matrix[1, 2] < size[1]
    ):
        raise InputError("These pictures do not fix the lens; tilt the board differently in each.")
    k1, k2, p1, p2, k3 = distortion.ravel().tolist()
    lens = Lens(
        picture_px=size,
        focal_px=(matrix[0, 0], matrix[1, 1]),
        centre_px=(matrix[0, 2], matrix[1, 2]),
        distortion=(k1, k2, p1, p2, k3),
        rms_px=rms_px,
    )
    each = iter(residuals.ravel().tolist())
    return LensFit(
        lens,
        [BoardResidual(name, None if points is None else next(each)) for name, points in boards],
        cv2.contourArea(cv2.convexHull(np.concatenate(found))) / (size[0] * size[1]),
    )


def _find_corners(grey: NDArray[np.uint8], corners: tuple[int, int]) -> NDArray[np.float32] | None:
    shrink = min(_DETECTION_SIDE_PX / max(grey.shape), 1)
    small = cv2.resize(grey, None, fx=shrink, fy=shrink, interpolation=cv2.INTER_AREA)
    found, points = cv2.findChessboardCornersSB(small, corners, flags=cv2.CALIB_CB_NORMALIZE_IMAGE)
    if not found:
        return None
    rough = ((points.reshape(-1, 2) + 0.5) / shrink - 0.5).astype(np.float32)
    reach = max(int(np.linalg.norm(np.diff(rough, axis=0), axis=1).min() / 3), 2)
    return np.asarray(
        cv2.cornerSubPix(grey, rough, (reach, reach), (-1, -1), _REFINE_UNTIL) + 0.5, np.float32
    )
