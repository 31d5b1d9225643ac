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
TILES_A_LIFE = 12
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
            picture = next(each for each in decoded if round(each.time * fps) >= frame)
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

    The right halves are turned to fit the left half that they most resemble, whichever row that is in.
    """
    tiles, reach = [], _STRIDE * TILES_A_SIDE
    for row, track in enumerate(tracks):
        rows = chains.rows(track, before - 60, after + 60)
        early, late = rows[rows["frame"] <= before][::-1], rows[rows["frame"] >= after]
        tiles += _tiles(early[:reach:_STRIDE], row, range(TILES_A_SIDE - 1, -1, -1))
        tiles += _tiles(late[:reach:_STRIDE], row, range(TILES_A_SIDE, 2 * TILES_A_SIDE))
    patches = _patches(chains, tracks, tiles, read)
    looks = {(tile.row, tile.column): at for at, tile in enumerate(tiles)}
    lefts = [at for (_, column), at in looks.items() if column == TILES_A_SIDE - 1]
    rights = [at for (_, column), at in looks.items() if column == TILES_A_SIDE]
    if lefts and rights:
        sizes_px = [chains.all[track].minor_axis_px for track in tracks]
        size_px = min(sizes_px) * TILE_PX / _side_px(chains, tracks)
        radii_px, middle = ring_radii_px([size_px]), np.array([complex(TILE_PX, TILE_PX)])
        seen = {at: take_looks(patches[at].mean(axis=2), middle, radii_px) for at in lefts + rights}
        candidates = np.concatenate([seen[at] for at in lefts])
        for at in rights:
            mine = np.repeat(seen[at], len(lefts), axis=0)
            likeness, turn_deg = compare(candidates, mine, np.full(len(lefts), size_px), radii_px)
            for tile in tiles:
                if tile.row == tiles[at].row and tile.column >= TILES_A_SIDE:
                    tile.angle_deg += turn_deg[likeness.argmax()]
    return _sheet(tiles, patches, len(tracks), 2 * TILES_A_SIDE)


def life_strip(chains: Chains, track: int, read: ReadPictures) -> Picture:
    """From its first frame to its last, turned back by its measured rotation: a right chain stands still."""
    rows = chains.rows(track)
    keyframes = rows["frame"] % _PROXY_GOP == 0
    keyframes[[0, -1]] = True
    rows = rows[keyframes] if keyframes.sum() >= TILES_A_LIFE else rows  # They cost one decode each.
    chosen = rows[np.unique(np.linspace(0, len(rows) - 1, TILES_A_LIFE).round().astype(int))]
    tiles = _tiles(chosen, 0, range(TILES_A_LIFE))
    for tile in tiles:
        tile.row, tile.column = divmod(tile.column, TILES_A_LIFE // 2)
    return _sheet(tiles, _patches(chains, [track], tiles, read), 2, TILES_A_LIFE // 2)


def _tiles(rows: Rows, row: int, columns: Iterable[int]) -> list[_Tile]:
    return [
        _Tile(row, column, int(each["frame"]), centres(each), float(each["angle_deg"] - rows["angle_deg"][0]))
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


def _sheet(tiles: list[_Tile], patches: list[Picture], rows: int, columns: int) -> Picture:
    sheet = np.full((rows, TILE_PX, columns, TILE_PX, 3), _BLANK, np.uint8)
    views = [
        _view(patch, complex(TILE_PX, TILE_PX), turned(1, tile.angle_deg), TILE_PX)
        for tile, patch in zip(tiles, patches, strict=True)
    ]
    # One stretch for all, so that dim footage shows its texture and brightness still tells grains apart.
    low, high = np.percentile(np.array(views)[:, ::4, ::4], [0.5, 99.5]) if views else (0, 255)
    for tile, view in zip(tiles, views, strict=True):
        sheet[tile.row, :, tile.column] = np.clip((view - low) * 255 / max(high - low, 64), 0, 255)
    return sheet.reshape(rows * TILE_PX, columns * TILE_PX, 3)
