"""Where each grain is at each moment. Points are x + iy, y down; turns are counter-clockwise on screen."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, islice

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree

from granreview.errors import InputError
from inference.engine.simulate.grains import DIRECTIONS, Grains
from inference.engine.simulate.options import SimulateOptions

GRAVITY_MM_S2 = 9810.0
_FILLED = {"tray": 0.56, "turntable": 0.52, "vibration": 0.56, "fall": 0.25}
_MOST_FILLED = 0.8
_TRAY_STEPS_S = 120  # Contacts are solved at least this often.


@dataclass(frozen=True)
class Scene:
    xy_px: NDArray[np.complex128]
    turn_rad: NDArray[np.float64]
    velocity_px_s: NDArray[np.complex128]
    spin_rad_s: NDArray[np.float64]
    floor_shift_px: complex = 0
    floor_turn_rad: float = 0  # About the picture's centre.


def centre_px(options: SimulateOptions) -> complex:
    return complex(options.width_px, options.height_px) / 2


def table_radius_px(options: SimulateOptions) -> float:
    return 0.48 * min(options.width_px, options.height_px)


def choose_diameters_px(options: SimulateOptions) -> NDArray[np.float64]:
    """Evenly spread on a log scale, so that both ends of the range are present."""
    low, high = _box_px(options)
    room = (high - low).real * (high - low).imag
    if options.motion == "turntable":
        room = np.pi * (0.9 * table_radius_px(options)) ** 2
    sizes = options.grain_px * options.size_ratio ** np.linspace(-0.5, 0.5, 101)
    fitting = room / np.mean(np.pi * sizes**2 / 4)
    wanted = max(round(_FILLED[options.motion] * fitting), 1) if options.grains is None else options.grains
    if wanted > max(_MOST_FILLED * fitting, 1):
        raise InputError(f"Only about {int(_MOST_FILLED * fitting)} grains of this size fit, not {wanted}.")
    spread = np.linspace(-0.5, 0.5, wanted) if wanted > 1 else np.zeros(wanted)
    return np.random.default_rng([options.seed, 0]).permutation(options.grain_px * options.size_ratio**spread)


def scenes(grains: Grains, options: SimulateOptions) -> Iterator[Scene]:
    """One scene for each exposure, without end."""
    rng = np.random.default_rng([options.seed, 2])
    contacts = _Contacts(grains, options)
    start = contacts.scatter(rng)
    if options.motion == "tray":
        yield from islice(_agitate(start, contacts, options, rng), 0, None, _tray_steps(options))
    still, centre = np.zeros(len(start)), centre_px(options)
    tumble = rng.uniform(-6, 6, len(start))
    for time_s in (index / options.fps for index in count()):
        if options.motion == "turntable":
            spin = np.radians(options.turn_deg_s)
            arm = (start - centre) * np.exp(-1j * spin * time_s)
            yield Scene(
                centre + arm,
                still + spin * time_s,
                (-1j * spin * arm).astype(np.complex128),
                still + spin,
                0,
                spin * time_s,
            )
        elif options.motion == "vibration":
            rate = 2 * np.pi * options.frequency_hz
            lift = -1j * options.amplitude_px * np.sin(rate * time_s)
            velocity = still - 1j * options.amplitude_px * rate * np.cos(rate * time_s)
            yield Scene(start + lift, still, velocity.astype(np.complex128), still, lift)
        else:
            gravity = 1j * GRAVITY_MM_S2 / options.mm_per_px
            yield Scene(
                start + gravity * time_s**2 / 2,
                tumble * time_s,
                np.full(len(start), gravity * time_s, np.complex128),
                tumble,
            )


def _box_px(options: SimulateOptions) -> tuple[complex, complex]:
    """The corners between which the grains start."""
    margin = 2 + options.shake_px + (options.amplitude_px if options.motion == "vibration" else 0)
    bottom = options.height_px * (0.5 if options.motion == "fall" else 1)
    return complex(margin, margin), complex(options.width_px - margin, bottom - margin)


def _tray_steps(options: SimulateOptions) -> int:
    return int(np.ceil(_TRAY_STEPS_S * max(options.speed, 1) / options.fps))


class _Contacts:
    """Pushes overlapping grains apart along the line between their centres, and off the walls."""

    def __init__(self, grains: Grains, options: SimulateOptions) -> None:
        self.options = options
        self.sizes = grains.diameters_px
        radii = np.abs(grains.outlines)
        directions = np.exp(-2j * np.pi * np.arange(DIRECTIONS) / DIRECTIONS)
        self.extent = np.array(
            [(outline[:, None] * directions).real.max(axis=0) for outline in grains.outlines]
        ).reshape(radii.shape)
        # Radii alone let corners overlap, and extents alone leave gaps.
        self.reach = 0.3 * radii + 0.7 * self.extent
        self.farthest = 2 * radii.max(initial=1)

    def scatter(self, rng: np.random.Generator) -> NDArray[np.complex128]:
        low, high = _box_px(self.options)
        across, down = rng.random((2, len(self.sizes)))
        xy = low + across * (high - low).real + 1j * down * (high - low).imag
        if self.options.motion == "turntable":
            arm = np.sqrt(across) * np.exp(2j * np.pi * down)
            xy = centre_px(self.options) + 0.8 * table_radius_px(self.options) * arm
        for _ in range(150):
            xy = xy + self.push(xy, np.zeros(len(xy)))
        return xy

    def push(self, xy: NDArray[np.complex128], turn: NDArray[np.float64]) -> NDArray[np.complex128]:
        tree = cKDTree(np.column_stack([xy.real, xy.imag]))
        a, b = tree.query_pairs(self.farthest, output_type="ndarray").T
        between = xy[b] - xy[a]
        toward = np.angle(between)
        touching = _along(self.reach, a, toward + turn[a]) + _along(self.reach, b, toward + np.pi + turn[b])
        overlap = np.maximum(touching - np.abs(between), 0) * np.exp(1j * toward)
        yielding = self.sizes[b] ** 2 / (self.sizes[a] ** 2 + self.sizes[b] ** 2)
        push = self._off_walls(xy, turn)
        np.add.at(push, a, -overlap * yielding)
        np.add.at(push, b, overlap * (1 - yielding))
        return 0.6 * push

    def _off_walls(self, xy: NDArray[np.complex128], turn: NDArray[np.float64]) -> NDArray[np.complex128]:
        low, high = _box_px(self.options)
        walls: list[tuple[NDArray[np.complex128], complex | NDArray[np.complexfloating]]]
        walls = [(np.full(len(xy), 1j**side), at) for side, at in enumerate([high, high, low, low])]
        if self.options.motion == "turntable":
            outward = np.exp(1j * np.angle(xy - centre_px(self.options)))
            walls = [(outward, centre_px(self.options) + 0.9 * table_radius_px(self.options) * outward)]
        push = np.zeros(len(xy), complex)
        for outward, at in walls:
            extent = _along(self.extent, np.arange(len(xy)), np.angle(outward) + turn)
            push -= outward * np.maximum(((xy - at) * outward.conj()).real + extent, 0)
        return push


def _along(
    table: NDArray[np.float64], grain: NDArray[np.integer], angle_rad: NDArray[np.float64]
) -> NDArray[np.float64]:
    column, share = np.divmod(angle_rad * DIRECTIONS / (2 * np.pi), 1)
    first = column.astype(int) % DIRECTIONS
    return np.asarray(table[grain, first] * (1 - share) + table[grain, (first + 1) % DIRECTIONS] * share)


def _agitate(
    xy: NDArray[np.complex128], contacts: _Contacts, options: SimulateOptions, rng: np.random.Generator
) -> Iterator[Scene]:
    """Two slow rolls of convection, in which each grain also wanders and spins by itself."""
    step_s = 1 / (options.fps * _tray_steps(options))
    pace = options.speed * options.grain_px
    memory = np.exp(-step_s / 0.6)
    turn, urge = np.zeros(len(xy)), rng.standard_normal((3, len(xy)))
    smooth_urge = urge.copy()
    while True:
        urge = memory * urge + np.sqrt(1 - memory**2) * rng.standard_normal(urge.shape)
        smooth_urge += (urge - smooth_urge) * min(step_s / 0.15, 1)
        across, down = 2 * np.pi * xy.real / options.width_px, np.pi * xy.imag / options.height_px
        rolls = np.sin(across) * np.cos(down) - 1.3j * np.cos(across) * np.sin(down)
        velocity = pace * (0.7 * rolls + 0.45 * (smooth_urge[0] + 1j * smooth_urge[1]))
        velocity += contacts.push(xy, turn) * _TRAY_STEPS_S * max(options.speed, 1)
        spin = options.speed * (0.6 * smooth_urge[2] - 0.35 * np.sin(across) * np.sin(down))
        yield Scene(xy, turn, velocity, spin)
        xy, turn = xy + velocity * step_s, turn + spin * step_s
