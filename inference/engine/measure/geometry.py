"""From the picture to the plane in which the grains move.

Plane points are complex numbers, x + iy with y up, in mm (or pixels without a scale), so a positive
angle is counter-clockwise on screen.
"""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from granreview.errors import InputError
from inference.engine.measure.calibration import Calibration, Lens
from inference.engine.measure.deferred import kernel

Points = NDArray[np.complex128]


def upright(points_px: ArrayLike) -> Points:
    """Picture points (..., 2), y down, as complex numbers with y up."""
    points = np.asarray(points_px, np.float64)
    return np.asarray(points[..., 0] - 1j * points[..., 1])


def enclosed_area(polygons: Points) -> NDArray[np.float64]:
    return np.abs(np.sum((polygons.conj() * np.roll(polygons, -1, axis=-1)).imag, axis=-1)) / 2


@dataclass(frozen=True)
class Patch:
    """Where points lie, and how their surroundings map: a step d becomes `turn * d + skew * conj(d)`."""

    at: Points
    turn: Points
    skew: Points

    def carry(self, steps: Points) -> Points:
        return self.turn * steps + self.skew * steps.conj()

    @property
    def area_scale(self) -> NDArray[np.float64]:
        return np.abs(self.turn) ** 2 - np.abs(self.skew) ** 2


class Geometry:
    def __init__(self, calibration: Calibration) -> None:
        self.lens = calibration.lens
        self.scale = calibration.mm_per_px or 1.0
        self.homography: NDArray[Any] | None = None
        self.origin, self.heading = 0j, 1 + 0j
        if ruler := calibration.ruler:
            start, end = self.on_plane(upright(ruler.points_px))
            self.scale = ruler.length_mm / abs(end - start)
        if plane := calibration.plane:
            seen = self.on_plane(upright(plane.points_px))
            self.homography = cv2.getPerspectiveTransform(
                np.column_stack([seen.real, seen.imag]).astype(np.float32),
                np.array(plane.points_mm, np.float32),
            )
            self.homography *= np.sign(self.homography[2] @ [seen[0].real, seen[0].imag, 1])
        self.nadir, self.shrink = 0j, 1.0
        if calibration.grain_height_mm:
            self.nadir, distance_mm = self._camera(calibration)
            self.shrink = 1 - calibration.grain_height_mm / distance_mm
        if calibration.origin_px:
            origin, toward = self.on_plane(
                upright([calibration.origin_px, calibration.x_axis_px or calibration.origin_px])
            )
            self.origin = origin
            self.heading = np.exp(1j * np.angle(toward - origin))
            self.nadir = (self.nadir - origin) * self.heading.conjugate()
        if not np.isfinite([self.scale, self.origin, self.heading, self.nadir]).all():
            raise InputError(
                "A calibration point lies beyond the horizon or outside what the lens model covers."
            )
        if self.shrink <= 0:
            raise InputError("The grains' height puts them behind the camera.")

    def on_plane(self, points: Points) -> Points:
        """For things in the calibrated plane. NaN where no such point can be seen."""
        if self.lens:
            points = _undistort(points, self.lens)
        if self.homography is not None:
            x, y, w = (row[0] * points.real + row[1] * points.imag + row[2] for row in self.homography)
            points = (x + 1j * y) * (1 / np.where(w > 0, w, np.nan))
        return (points * self.scale - self.origin) * self.heading.conjugate()

    def at_grain_height(self, points: Points) -> Points:
        return self.nadir + (self.on_plane(points) - self.nadir) * self.shrink

    def patch(self, points: Points) -> Patch:
        at = self.at_grain_height(points)
        if self.lens is None and self.homography is None:
            turn = self.scale * self.shrink / self.heading
            return Patch(at, np.full(len(at), turn), np.zeros(len(at), complex))
        across, up = ((self.at_grain_height(points + 0.01 * way) - at) / 0.01 for way in (1, 1j))
        return Patch(at, (across - 1j * up) / 2, (across + 1j * up) / 2)

    def _camera(self, calibration: Calibration) -> tuple[complex, float]:
        """The point of the plane right under the camera, and the camera's distance from it."""
        lens, distance_mm = calibration.lens, calibration.camera_distance_mm
        if lens is None or self.homography is None:
            middle = np.array(lens.centre_px) if lens else np.divide(calibration.picture_px or (0, 0), 2)
            return self.on_plane(upright(middle[None]))[0], distance_mm or np.nan
        (focal_x, focal_y), (centre_x, centre_y) = lens.focal_px, lens.centre_px
        ray_to_point = np.array([[focal_x, 0, centre_x], [0, -focal_y, -centre_y], [0, 0, 1]])
        pose = np.linalg.inv(self.homography @ ray_to_point)
        x_axis, y_axis, shift = (pose / np.linalg.norm(pose[:, :2], axis=0).mean()).T
        camera = np.linalg.solve(np.column_stack([x_axis, y_axis, np.cross(x_axis, y_axis)]), -shift)
        return complex(camera[0], camera[1]), distance_mm or abs(camera[2])


def _undistort(points: Points, lens: Lens) -> Points:
    (focal_x, focal_y), (centre_x, centre_y) = lens.focal_px, lens.centre_px
    bent = (points.real - centre_x) / focal_x + 1j * (-points.imag - centre_y) / focal_y
    rays = _straighten(bent.astype(complex), np.array(lens.distortion, np.float64))
    return rays.real * focal_x + centre_x - 1j * (rays.imag * focal_y + centre_y)


@kernel
def _straighten(bent: Points, distortion: NDArray[np.float64]) -> Points:
    """Inverts the lens model to convergence; OpenCV's own stops early, and says nothing when it fails."""
    k1, k2, p1, p2, k3 = distortion
    rays = np.full(len(bent), complex(np.nan, np.nan))
    for at, seen in enumerate(bent):
        ray = seen
        for _ in range(200):
            x, y = ray.real, ray.imag
            r2 = x * x + y * y
            shift = complex(2 * p1 * x * y + p2 * (r2 + 2 * x * x), p1 * (r2 + 2 * y * y) + 2 * p2 * x * y)
            ray = (seen - shift) * (1 / (1 + r2 * (k1 + r2 * (k2 + r2 * k3))))
            if abs(ray.real - x) + abs(ray.imag - y) < 1e-11:
                rays[at] = ray
                break
    return rays


@kernel
def inside(points: Points, polygon: Points) -> NDArray[np.bool_]:
    found = np.zeros(len(points), np.bool_)
    for at, point in enumerate(points):
        for corner in range(len(polygon)):
            a, b = polygon[corner - 1] - point, polygon[corner] - point
            if (a.imag > 0) != (b.imag > 0) and a.real - a.imag * (b.real - a.real) / (b.imag - a.imag) > 0:
                found[at] = not found[at]
    return found
