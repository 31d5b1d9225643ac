"""A tilted camera with a distorting lens, looking at the picture that a perfect one would take."""

from collections.abc import Iterator

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.simulate.options import SimulateOptions

CHESSBOARD_CORNERS = (9, 6)


class Camera:
    def __init__(self, options: SimulateOptions) -> None:
        self.size = (options.width_px, options.height_px)
        self.centre = complex(*self.size) / 2
        self.focal_px = 1.2 * max(self.size)
        self.distortion = options.distortion
        # Far enough back to see the whole plane.
        self.distance_px = self.focal_px * (1.05 + max(self.distortion, 0) / 3 + options.tilt_deg / 170)
        self.plane_to_ray = self._homography(np.radians([-options.tilt_deg, 0, 0]), 0, self.distance_px)
        columns, rows = np.meshgrid(*(np.arange(side) + 0.5 for side in self.size))
        bent = (columns + 1j * rows - self.centre) / self.focal_px
        self.rays = bent
        for _ in range(20):
            self.rays = bent / (1 + self.distortion * np.abs(self.rays) ** 2)
        self.sources = self._sources(self.plane_to_ray, self.centre)

    def project(self, plane_px: NDArray[np.complex128]) -> NDArray[np.complex128]:
        ray = _through(self.plane_to_ray, plane_px - self.centre)
        return self.centre + self.focal_px * ray * (1 + self.distortion * np.abs(ray) ** 2)

    def photograph(self, plane: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return np.asarray(cv2.remap(plane, *self.sources, cv2.INTER_CUBIC, borderValue=(30,) * 3), np.uint8)

    def chessboards(self, rng: np.random.Generator, count: int = 12) -> Iterator[NDArray[np.uint8]]:
        """Grey pictures of a board held at various angles, all over the view."""
        square = min(self.size) // 14
        squares = np.indices([corners + 1 for corners in CHESSBOARD_CORNERS[::-1]]).sum(axis=0) % 2
        board = np.pad(np.kron(squares, np.ones((square, square))), square, constant_values=1) * 200 + 25
        board = cv2.GaussianBlur(board.astype(np.float32), (0, 0), 0.8)
        for around in np.exp(2j * np.pi * np.arange(count) / count):
            shift = complex(0.2 * around.real * self.size[0], 0.18 * around.imag * self.size[1])
            pose = self._homography(rng.uniform(-0.45, 0.45, 3) * [1, 1, 0.3], shift, self.focal_px)
            sources = self._sources(pose, complex(*board.shape[::-1]) / 2)
            yield (
                cv2.remap(board, *sources, cv2.INTER_CUBIC, borderValue=(120,)).clip(0, 255).astype(np.uint8)
            )

    @staticmethod
    def _homography(turn: NDArray[np.float64], shift: complex, distance: float) -> NDArray[np.float64]:
        return np.column_stack([cv2.Rodrigues(turn)[0][:, :2], [shift.real, shift.imag, distance]])

    def _sources(
        self, plane_to_ray: NDArray[np.float64], centre: complex
    ) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
        index = _through(np.linalg.inv(plane_to_ray), self.rays) + centre - (0.5 + 0.5j)
        return index.real.astype(np.float32), index.imag.astype(np.float32)


def _through(homography: NDArray[np.floating], points: NDArray[np.complex128]) -> NDArray[np.complex128]:
    x, y, w = (row[0] * points.real + row[1] * points.imag + row[2] for row in homography)
    return np.asarray((x + 1j * y) / w)
