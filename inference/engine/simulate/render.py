"""Turns a scene into a picture, and says which grain each pixel shows."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.simulate.grains import Grains, mottle
from inference.engine.simulate.motion import Scene, centre_px, table_radius_px
from inference.engine.simulate.options import SimulateOptions
from inference.engine.simulate.paint import expose, paint_grain

_NOISE_MARGIN_PX = 64


@dataclass(frozen=True)
class Picture:
    rgb: NDArray[np.uint8]
    ids: NDArray[np.int32]  # From 1; 0 where no grain shows.
    visible: NDArray[np.float64]  # The share of each grain that shows.


class Renderer:
    def __init__(self, grains: Grains, options: SimulateOptions) -> None:
        self.grains, self.options = grains, options
        self.rng = np.random.default_rng([options.seed, 3])
        self.shape = (options.height_px, options.width_px)
        rows, columns = np.indices(self.shape, np.float32)
        self.from_centre = columns + 0.5 + 1j * (rows + 0.5) - centre_px(options)
        from_lamp = np.abs(self.from_centre / abs(centre_px(options)) + 0.15 + 0.2j)
        self.lamp = (1.06 - 0.2 * from_lamp**2).astype(np.float32)
        self.floor = self._floor()
        margined = [side + _NOISE_MARGIN_PX for side in self.shape]
        self.noise = options.noise * self.rng.standard_normal(margined, np.float32)

    def render(self, scene: Scene, share_of_clip: float) -> Picture:
        grains, options = self.grains, self.options
        layer, ids = np.zeros((*self.shape, 4), np.float32), np.zeros(self.shape, np.int32)
        poses = np.column_stack([scene.xy_px.real, scene.xy_px.imag, scene.turn_rad])
        rates = np.column_stack([scene.velocity_px_s.real, scene.velocity_px_s.imag, scene.spin_rad_s])
        sweeps = rates * options.exposure / options.fps
        gloss = 110.0 if options.shape == "round" else 22.0
        taken = np.zeros(len(poses))
        for at, half in enumerate(grains.surface_halves):
            surface = grains.surfaces[grains.surface_starts[at] : grains.surface_starts[at + 1]]
            square = surface.reshape(2 * half + 1, 2 * half + 1, 4)
            taken[at] = paint_grain(
                layer, ids, at + 1, square, grains.colours[at], poses[at], sweeps[at], gloss
            )
        if options.occluder:
            self._pass_arm(layer, ids, share_of_clip)
        top, left = self.rng.integers(_NOISE_MARGIN_PX, size=2)
        noise = self.noise[top : top + self.shape[0], left : left + self.shape[1]].copy()
        rgb = expose(self._moved_floor(scene), self._shadow(layer), layer, self.lamp, noise)
        softened = np.asarray(cv2.GaussianBlur(rgb, (3, 3), 0.45), np.uint8)
        return Picture(softened, ids, self._visible(scene, ids, taken))

    def _visible(
        self, scene: Scene, ids: NDArray[np.int32], taken: NDArray[np.float64]
    ) -> NDArray[np.float64]:
        outlines = place(self.grains, scene) - centre_px(self.options)
        cut = (np.abs(outlines.real) > self.shape[1] / 2) | (np.abs(outlines.imag) > self.shape[0] / 2)
        whole = np.where(cut.any(axis=1), np.pi * self.grains.diameters_px**2 / 4, taken)
        return np.minimum(np.bincount(ids.ravel(), minlength=len(taken) + 1)[1:] / whole, 1)

    def _floor(self) -> NDArray[np.uint8]:
        """Dark sand; a turntable adds a steel rim with marks that show it turning."""
        grey = 62 + np.sum(
            [depth * mottle(self.rng, self.shape, px) for depth, px in ((3, 90), (3, 9), (7, 2.5))], axis=0
        )
        floor = grey[..., None] * np.array([1.04, 0.99, 0.94])
        if self.options.motion == "turntable":
            share = np.abs(self.from_centre) / table_radius_px(self.options)
            marks = np.clip(8 * np.cos(36 * np.angle(self.from_centre)) - 6.5, 0, 1)
            rim = (1.3 * grey + 50) * (1 - 0.6 * marks)
            for edge, beyond in ((0.92, rim), (1, np.full(self.shape, 26))):
                outside = np.clip((share - edge) * table_radius_px(self.options) + 0.5, 0, 1)[..., None]
                floor += (beyond[..., None] - floor) * outside
        return np.asarray(floor.clip(0, 255), np.uint8)

    def _moved_floor(self, scene: Scene) -> NDArray[np.uint8]:
        if not (scene.floor_shift_px or scene.floor_turn_rad):
            return self.floor
        centre = centre_px(self.options) - (0.5 + 0.5j)
        move = cv2.getRotationMatrix2D((centre.real, centre.imag), np.degrees(scene.floor_turn_rad), 1)
        move = move + np.array([[0, 0, scene.floor_shift_px.real], [0, 0, scene.floor_shift_px.imag]])
        border = cv2.BORDER_REPLICATE if self.options.motion == "turntable" else cv2.BORDER_REFLECT
        return np.asarray(cv2.warpAffine(self.floor, move, self.shape[::-1], borderMode=border), np.uint8)

    def _shadow(self, layer: NDArray[np.float32]) -> NDArray[np.float32]:
        cover = cv2.extractChannel(layer, 3)
        length = self.options.grain_px / 9
        softness = (2 * round(length / 2) + 1,) * 2
        away = np.array([[1, 0, round(0.6 * length)], [0, 1, round(0.8 * length)]], float)
        cast = cv2.warpAffine(cover, away, self.shape[::-1], flags=cv2.INTER_NEAREST)
        return np.asarray(cv2.blur(cv2.blur(cast, softness), softness), np.float32)

    def _pass_arm(self, layer: NDArray[np.float32], ids: NDArray[np.int32], share_of_clip: float) -> None:
        """A bar two grains wide crosses from left to right in the middle half of the clip."""
        width = 2.2 * self.options.grain_px
        middle = (2 * share_of_clip - 0.5) * (self.shape[1] + 2 * width) - width
        across = (np.arange(self.shape[1]) + 0.5 - middle) / (width / 2)
        hidden = np.abs(across) < 1
        layer[:, hidden, :3] = np.sqrt(1 - 0.8 * across[hidden, None] ** 2) * [70, 92, 124]
        layer[:, hidden, 3] = 1
        ids[:, hidden] = 0


def place(grains: Grains, scene: Scene) -> NDArray[np.complex128]:
    """Every whole outline, (N, DIRECTIONS), where it lies in the scene."""
    return scene.xy_px[:, None] + grains.outlines * np.exp(-1j * scene.turn_rad)[:, None]
