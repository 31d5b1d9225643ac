"""Random, augmented crops of the examples."""

import cv2
import numpy as np

from annotation.media.frame import Pixels
from inference.engine.segment.layers import MAP_STRIDE
from inference.engine.segment.targets import Example

UPRIGHT_SHARE = 0.5  # A rig's lamp stays put, so these crops teach which side of a grain is in shadow.
NOISE_PX = 512
BORROWED_SHARE = 0.2
TONE_MEAN, TONE_SD, MARKING_SD = -0.1, 0.3, 0.08  # In log intensity.


class Cropper:
    def __init__(
        self, examples: list[Example], size_px: int, zoom_spread: float, seed: int, repainted_share: float = 0
    ) -> None:
        """`zoom_spread` is the largest change of size, as a natural logarithm."""
        self.examples, self.size_px, self.zoom_spread = examples, size_px, zoom_spread
        self.repainted_share = repainted_share
        self.rng = np.random.default_rng(seed)
        self.noise = self.rng.standard_normal((NOISE_PX + size_px, NOISE_PX + size_px, 1), np.float32)
        shares = np.array([len(example.centres_px) for example in examples], float)
        self.shares = shares / shares.sum()

    def batch(self, count: int) -> tuple[Pixels, Pixels]:
        """Pictures (N, S, S, 3) and their targets (N, S / 2, S / 2, 4)."""
        pictures, targets = zip(*(self._crop() for _ in range(count)), strict=True)
        return np.stack(pictures), np.stack(targets)

    def _crop(self) -> tuple[Pixels, Pixels]:
        rng, size = self.rng, self.size_px
        example = self.examples[rng.choice(len(self.examples), p=self.shares)]
        centre = example.centres_px[rng.integers(len(example.centres_px))] + rng.uniform(-0.2, 0.2, 2) * size
        upright = rng.random() < UPRIGHT_SHARE
        angle = rng.uniform(-0.2, 0.2) if upright else rng.uniform(0, 2 * np.pi)
        stretch = np.exp(rng.uniform(-1, 1) * self.zoom_spread + rng.uniform(-0.08, 0.08, 2))
        stretch[0] *= 1 if upright else rng.choice([-1, 1])
        linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * stretch
        back = np.c_[linear, centre - linear @ (size / 2, size / 2)]

        def warp(image: Pixels, flag: int) -> Pixels:
            return cv2.warpAffine(image, back, (size, size), flags=flag | cv2.WARP_INVERSE_MAP)

        cells = (size // MAP_STRIDE,) * 2
        targets = cv2.resize(warp(example.targets, cv2.INTER_LINEAR), cells, interpolation=cv2.INTER_AREA)
        picture = warp(example.rgb, cv2.INTER_LINEAR)
        if example.has_classes:  # Numbers cannot be averaged.
            targets[..., 3] = warp(example.targets, cv2.INTER_NEAREST)[::MAP_STRIDE, ::MAP_STRIDE, 3]
        elif self.repainted_share and rng.random() < self.repainted_share:
            picture = self._repaint(picture, warp(example.targets, cv2.INTER_NEAREST)[..., 3])
        return self._relight(picture), targets

    def _repaint(self, picture: Pixels, grains: Pixels) -> Pixels:
        """Give each grain another tone and new markings: a few labelled frames show few kinds of stone."""
        rng, size = self.rng, self.size_px
        tones, strengths = rng.normal(TONE_MEAN, TONE_SD, 256), rng.exponential(MARKING_SD, 256)
        tones[0] = strengths[0] = 0
        cells = size // rng.integers(2, 9, 2)
        top, left = rng.integers(NOISE_PX, size=2)
        markings = cv2.resize(
            self.noise[top : top + cells[0], left : left + cells[1]],
            (size, size),
            interpolation=cv2.INTER_CUBIC,
        )
        change = (
            cv2.LUT(grains, tones.astype(np.float32))
            + cv2.LUT(grains, strengths.astype(np.float32)) * markings
        )
        # Some stones look like the sand around them, and only their edge and shadow tell them from it.
        borrowed = (rng.random(256) < BORROWED_SHARE) * rng.uniform(0.3, 1, 256)
        borrowed[0] = 0
        change += cv2.LUT(grains, borrowed.astype(np.float32)) * self._texture()
        gain = cv2.exp(cv2.GaussianBlur(change, (3, 3), 0.6))
        return cv2.multiply(picture, cv2.merge([gain] * 3), dtype=cv2.CV_8U)

    def _texture(self) -> Pixels:
        """The fine detail of some other place, in log intensity."""
        rng = self.rng
        rgb = self.examples[rng.choice(len(self.examples), p=self.shares)].rgb
        centre = rng.uniform(0, 1, 2) * rgb.shape[1::-1]
        patch = cv2.getRectSubPix(rgb, (self.size_px, self.size_px), centre.tolist())
        levels = cv2.log(patch[..., 1].astype(np.float32) + 15)
        return np.rot90(levels - cv2.blur(levels, (11, 11)), int(rng.integers(4)))

    def _relight(self, picture: Pixels) -> Pixels:
        rng, size = self.rng, self.size_px
        if rng.random() < 0.15:
            picture = cv2.GaussianBlur(picture, (0, 0), rng.uniform(0.4, 1.4))
        # Grains in another clip have other colours, so the channels are mixed freely.
        hues = np.eye(3)[rng.permutation(3)] if rng.random() < 0.3 else np.eye(3)
        saturation = rng.uniform(0.5, 1.3)
        mix = (saturation * hues + (1 - saturation) / 3) * np.exp(rng.normal(0, 0.05, (3, 1)))
        curve = 255 * np.linspace(0, 1, 256) ** np.exp(rng.normal(0, 0.15)) * np.exp(rng.normal(0, 0.18))
        picture = cv2.transform(cv2.LUT(picture, curve.clip(0, 255).astype(np.uint8)), mix)
        if rng.random() < 0.3:
            top, left = rng.integers(NOISE_PX, size=2)
            noise = self.noise[top : top + size, left : left + size] * np.float32(rng.uniform(0, 5))
            picture = (picture + noise).clip(0, 255).astype(np.uint8)
        return picture
