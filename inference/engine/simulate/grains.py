"""Makes the grains: an outline each, and a small picture of its surface."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.simulate.options import SimulateOptions

DIRECTIONS = 128
_ANGLES = np.linspace(0, 2 * np.pi, DIRECTIONS, endpoint=False)
_UNIT: NDArray[np.complex128] = np.exp(1j * _ANGLES)

# The darkest and lightest colour of each kind of rock. Even rows are dark rocks, odd rows pale.
_ROCKS = np.array(
    [
        [[48, 52, 60], [150, 158, 168]],  # Basalt
        [[150, 132, 108], [250, 240, 218]],  # Limestone
        [[88, 46, 36], [208, 138, 104]],  # Jasper
        [[112, 108, 112], [244, 238, 236]],  # Granite
        [[52, 68, 62], [156, 176, 150]],  # Greenstone
        [[150, 104, 58], [248, 208, 146]],  # Sandstone
    ],
    np.float32,
)


@dataclass(frozen=True)
class Grains:
    """Points are complex numbers, x + iy with y down, about each grain's centroid at rotation 0."""

    outlines: NDArray[np.complex128]  # (N, DIRECTIONS), at evenly spaced directions.
    diameters_px: NDArray[np.float64]
    labels: list[str]
    colours: NDArray[np.float32]  # (N, 2, 3): the colours at tone 0 and 1.
    surfaces: NDArray[np.float32]  # Every grain's square of (depth inside, tone, slope x, slope y), joined.
    surface_starts: NDArray[np.int64]
    surface_halves: NDArray[np.int64]  # A square is 2 * half + 1 wide.


def make_grains(diameters_px: NDArray[np.float64], options: SimulateOptions) -> Grains:
    rng = np.random.default_rng([options.seed, 1])
    count = len(diameters_px)
    radii = np.ones((count, DIRECTIONS))
    if options.shape == "irregular":
        radii = np.array([_pebble_radii(rng) for _ in range(count)]).reshape(count, DIRECTIONS)
    radii *= (diameters_px / 2 / np.sqrt(np.mean(radii**2, axis=1)))[:, None]
    rocks = rng.integers(len(_ROCKS), size=count)
    labels = [("dark", "pale")[rock % 2] if options.classes == 2 else "grain" for rock in rocks]
    colours = _ROCKS[rocks] * rng.uniform(0.9, 1.08, (count, 1, 1)) + rng.normal(0, 3, (count, 1, 3))
    squares = [_surface(grain, options.textured, rng) for grain in radii]
    return Grains(
        outlines=_UNIT * radii,
        diameters_px=diameters_px,
        labels=labels,
        colours=colours.astype(np.float32),
        surfaces=np.concatenate([np.empty((0, 4), np.float32), *(each.reshape(-1, 4) for each in squares)]),
        surface_starts=np.cumsum([0, *(len(each) ** 2 for each in squares)]),
        surface_halves=np.array([len(each) // 2 for each in squares], np.int64),
    )


def mottle(rng: np.random.Generator, shape: tuple[int, int], cell_px: float) -> NDArray[np.float32]:
    """Smooth noise of about unit spread, with blobs about `cell_px` wide."""
    coarse = rng.standard_normal([int(side / cell_px) + 2 for side in shape], np.float32)
    return np.asarray(cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC), np.float32)


def _pebble_radii(rng: np.random.Generator) -> NDArray[np.float64]:
    """A worn polygon: the soft minimum of the distances to a few facets, stretched and centred."""
    facets = int(rng.integers(5, 9))
    normals = (np.arange(facets) + rng.uniform(-0.3, 0.3, facets)) * 2 * np.pi / facets
    nearness = np.maximum(np.cos(_ANGLES[:, None] - normals), 0) / rng.uniform(0.8, 1.15, facets)
    sharpness = rng.uniform(5, 11)
    points = _UNIT / np.sum(nearness**sharpness, axis=1) ** (1 / sharpness)
    points = (points.real * rng.uniform(1.1, 1.55) + 1j * points.imag) * np.exp(2j * np.pi * rng.random())
    following = np.roll(points, -1)
    wedges = (points.conj() * following).imag
    points -= np.sum((points + following) * wedges) / (3 * wedges.sum())
    return np.interp(_ANGLES, np.angle(points), np.abs(points), period=2 * np.pi)


def _surface(radii: NDArray[np.float64], textured: bool, rng: np.random.Generator) -> NDArray[np.float32]:
    half = int(radii.max()) + 4
    y, x = np.mgrid[-half : half + 1, -half : half + 1].astype(np.float32)
    edge = np.interp(np.arctan2(y, x), _ANGLES, radii, period=2 * np.pi)
    distance = np.hypot(x, y)
    size = radii.mean()
    # A dome, rounder in the middle than the outline so that its corners leave no creases.
    share = distance / (size + (edge - size) * np.minimum(distance / edge, 1))
    height = -size * (0.22 * share**2 + 0.1 * share**8)
    tone = np.full(x.shape, 0.45)
    if textured:
        blotches, flecks, grit = (mottle(rng, x.shape, max(size / n, 1.8)) for n in (1.6, 5, 12))
        across = (x + 1j * y) * np.exp(2j * np.pi * rng.random())
        bands = np.sin(across.real / size * rng.uniform(3, 8) + 1.2 * blotches + rng.uniform(0, 6))
        veins = np.exp(-(((across.imag / size + 0.14 * blotches + rng.uniform(-0.6, 0.6)) / 0.07) ** 2))
        tone += 0.08 * blotches + rng.uniform(0.07, 0.14) * flecks + 0.07 * grit
        tone += rng.uniform(0, 0.13) * bands + rng.choice([0, 0, 0.45]) * veins
        height += size * (0.02 * blotches + 0.004 * flecks)
    slope_y, slope_x = np.clip(np.gradient(-height), -3, 3)
    return np.stack([edge - distance, np.clip(tone, -0.1, 1.1), slope_x, slope_y], -1).astype(np.float32)
