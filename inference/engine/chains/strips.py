"""Small pictures of grains side by side, each turned so that one grain always looks the same."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import av
import cv2
import numpy as np
from numpy.typing import NDArray

from inference.engine.chains.chain import centres, turned
from inference.engine.chains.chains import Chains
from inference.engine.chains.looks import compare, ring_radii_px, take_looks
from inference.engine.chains.tracklets import Rows

TILE_PX = 96
TILES_A_SIDE = 3
TILES_ACROSS = 2 * TILES_A_SIDE
_STRIDE = 2
_BLANK = 24
_PROXY_GOP = 10

Picture = NDArray[np.uint8]
# Gives the frames asked for, in rising order, as BGR pictures that may be smaller than the footage.
ReadPictures = Callable[[Iterable[int]], Iterator[tuple[int, Picture]]]


def read_proxy(path: Path, fps: int, frames: Iterable[int]) -> Iterator[tuple[int, Picture]]:
    """The proxy has a constant rate and frequent keyframes, so any frame is quick to reach."""
    with av.open(path) as container:
        stream, position = container.streams.video[0], -2 * _PROXY_GOP
        assert stream.time_base
        decoded: Iterator[av.VideoFrame] = iter(())
        for frame in sorted(set(frames)):
            if frame // _PROXY_GOP > (position + 1) // _PROXY_GOP:
                container.seek(int((frame + 0.5) / fps / stream.time_base), stream=stream)
                decoded = container.decode(stream)
            picture = next(each for each in decoded if round((each.time or 0) * fps) >= frame)
            position = frame
            yield frame, np.asarray(picture.to_ndarray(format="bgr24"), np.uint8)


@dataclass
class _Tile:
    row: int
    column: int
    frame: int
    point: complex
    angle_deg: float


def moment_strip(
    chains: Chains, tracks: Sequence[int], before: int, after: int, read: ReadPictures
) -> Picture:
    """A row for each track: up to frame `before` on the left, and from frame `after` on the right.

    A lone track gets a second row, with the frames between or else with its whole life.
    """
    tiles, reach, lone = [], _STRIDE * TILES_A_SIDE, len(tracks) == 1
    for row, track in enumerate(tracks):
        rows = chains.rows(track)
        early, late = rows[rows["frame"] <= before][::-1], rows[rows["frame"] >= after]
        tiles += _tiles(early[:reach:_STRIDE], row, range(TILES_A_SIDE - 1, -1, -1))
        tiles += _tiles(late[:reach:_STRIDE], row, range(TILES_A_SIDE, TILES_ACROSS))
    if lone:
        between = chains.rows(tracks[0], before + 1, after - 1)
        tiles += _tiles(_spread(between if len(between) else rows, TILES_ACROSS), 1, range(TILES_ACROSS))
    patches = _patches(chains, tracks, tiles, read)
    if not lone:
        size_px = min(chains.all[track].minor_axis_px for track in tracks)
        _turn_alike(tiles, patches, size_px * TILE_PX / _side_px(chains, tracks))
    return _sheet(tiles, patches, max(len(tracks), 2))


def life_strip(chains: Chains, track: int, read: ReadPictures) -> Picture:
    """From its first frame to its last, turned back by its measured rotation: a right chain stands still."""
    tiles = _tiles(_spread(chains.rows(track), 2 * TILES_ACROSS), 0, range(2 * TILES_ACROSS))
    for tile in tiles:
        tile.row, tile.column = divmod(tile.column, TILES_ACROSS)
    return _sheet(tiles, _patches(chains, [track], tiles, read), 2)


def _turn_alike(tiles: list[_Tile], patches: list[Picture], size_px: float) -> None:
    """Turns each right half to fit the left half that it most resembles, whichever row that is in."""
    radii_px, middle = ring_radii_px([size_px]), np.array([complex(TILE_PX, TILE_PX)])
    lefts, rights = (
        [
            (tile, take_looks(patch.mean(axis=2), middle, radii_px))
            for tile, patch in zip(tiles, patches, strict=True)
            if tile.column == column
        ]
        for column in (TILES_A_SIDE - 1, TILES_A_SIDE)
    )
    for right, look in rights if lefts else []:
        rivals = np.concatenate([rival for _, rival in lefts])
        likeness, turn_deg = compare(
            rivals, look.repeat(len(lefts), 0), np.full(len(lefts), size_px), radii_px
        )
        best = likeness.argmax()
        correction_deg = lefts[best][0].angle_deg + turn_deg[best] - right.angle_deg
        for tile in tiles:
            tile.angle_deg += correction_deg * (tile.row == right.row and tile.column >= TILES_A_SIDE)


def _spread(rows: Rows, count: int) -> Rows:
    keyframes = rows["frame"] % _PROXY_GOP == 0
    keyframes[[0, -1]] = True
    rows = rows[keyframes] if keyframes.sum() >= count else rows  # They cost one decode each.
    return rows[np.unique(np.linspace(0, len(rows) - 1, count).round().astype(int))]


def _tiles(rows: Rows, row: int, columns: Iterable[int]) -> list[_Tile]:
    return [
        _Tile(row, column, int(each["frame"]), centres(each), float(each["angle_deg"]))
        for column, each in zip(columns, rows, strict=False)
    ]


def _side_px(chains: Chains, tracks: Sequence[int]) -> float:
    return 2.25 * max(2.0, *(float(np.abs(chains.all[track].outline).max()) for track in tracks))


def _patches(chains: Chains, tracks: Sequence[int], tiles: list[_Tile], read: ReadPictures) -> list[Picture]:
    """Upright and twice a tile wide, so that they can be turned afterwards and no frame need be kept."""
    patches, step_px = {}, _side_px(chains, tracks) / TILE_PX
    for frame, picture in read(tile.frame for tile in tiles):
        scale = picture.shape[1] / chains.tracklets.summary.width_px
        for at, tile in enumerate(tiles):
            if tile.frame == frame:
                patches[at] = _view(picture, tile.point * scale, step_px * scale, 2 * TILE_PX)
    return [patches[at] for at in range(len(tiles))]


def _view(picture: Picture, centre: complex, step: complex, side_px: int) -> Picture:
    """`step` is where one pixel to the right in the view goes in the picture."""
    corner = centre - (0.5 + 0.5j) - step * (1 + 1j) * (side_px - 1) / 2
    matrix = np.array([[step.real, -step.imag, corner.real], [step.imag, step.real, corner.imag]])
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    view = cv2.warpAffine(picture, matrix, (side_px, side_px), flags=flags, borderValue=(_BLANK,) * 3)
    return np.asarray(view, np.uint8)


def _sheet(tiles: list[_Tile], patches: list[Picture], rows: int) -> Picture:
    sheet = np.full((rows, TILE_PX, TILES_ACROSS, TILE_PX, 3), _BLANK, np.uint8)
    views = [
        _view(patch, complex(TILE_PX, TILE_PX), turned(1, tile.angle_deg), TILE_PX)
        for tile, patch in zip(tiles, patches, strict=True)
    ]
    # One stretch for all, so that dim footage shows its texture and brightness still tells grains apart.
    low, high = np.percentile(np.array(views)[:, ::4, ::4], [0.5, 99.5]) if views else (0, 255)
    for tile, view in zip(tiles, views, strict=True):
        gray = view.mean(axis=2, keepdims=True)
        stretched = view - gray + (gray - low) * 255 / max(high - low, 64)
        sheet[tile.row, :, tile.column] = np.clip(stretched, 0, 255)
    return sheet.reshape(rows * TILE_PX, TILES_ACROSS * TILE_PX, 3)
