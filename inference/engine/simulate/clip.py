"""Writes a simulated clip with its truth and its labels."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from granreview.errors import InputError
from inference.engine.encoding import write_h264
from inference.engine.progress import OnProgress, Progress
from inference.engine.simulate.camera import Camera
from inference.engine.simulate.grains import Grains, make_grains
from inference.engine.simulate.labels import write_labels
from inference.engine.simulate.motion import Scene, choose_diameters_px, scenes
from inference.engine.simulate.options import SimulateOptions
from inference.engine.simulate.render import Renderer, place

_TRUTH_HEADER = "frame,time_s,grain_id,label,x_px,y_px,rotation_deg,visible,diameter_px,x_mm,y_mm\n"


def write_clip(out: Path, options: SimulateOptions, on_progress: OnProgress) -> None:
    for name in ("clip.mp4", "truth.csv", "labels", "chessboards"):
        if (out / name).exists():
            raise InputError(f"{out / name} exists already; choose another folder.")
    grains = make_grains(choose_diameters_px(options), options)
    out.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=out) as partial:
        pictures = _film(Path(partial), grains, options, on_progress)
        write_h264(Path(partial) / "clip.mp4", pictures, options.stored_fps or options.fps)
        for path in Path(partial).iterdir():
            path.rename(out / path.name)


def _film(
    folder: Path, grains: Grains, options: SimulateOptions, on_progress: OnProgress
) -> Iterator[tuple[int, NDArray[np.uint8]]]:
    """Yields each stored frame with its exposure's number, having written its truth and any labels."""
    renderer = Renderer(grains, options)
    camera = Camera(options) if options.tilt_deg or options.distortion else None
    labelled = set(np.linspace(0, options.frames - 1, options.labelled_frames).round().astype(int))
    (folder / "labels").mkdir()
    if camera:
        (folder / "chessboards").mkdir()
        for number, board in enumerate(camera.chessboards(np.random.default_rng([options.seed, 4])), 1):
            Image.fromarray(board).save(folder / "chessboards" / f"board_{number:02d}.png")
    with (folder / "truth.csv").open("w", encoding="utf-8") as truth:
        truth.write(_TRUTH_HEADER)
        for frame, scene in _stored_scenes(grains, options):
            time_s = options.captured_index(frame) / options.fps
            seen = _shaken(scene, time_s, options)
            picture = renderer.render(seen, frame / options.frames)
            rgb = camera.photograph(picture.rgb) if camera else picture.rgb
            if frame in labelled:
                path = folder / "labels" / f"frame_{frame:06d}.json"
                write_labels(path, rgb, picture, place(grains, seen), grains.labels, camera)
            xy_px = camera.project(seen.xy_px) if camera else seen.xy_px
            xy_mm = scene.xy_px.conj() * options.mm_per_px
            columns = [xy_px.real, xy_px.imag, np.degrees(seen.turn_rad), picture.visible]
            values = np.column_stack([*columns, grains.diameters_px, xy_mm.real, xy_mm.imag]).tolist()
            line = f"{frame},{time_s:.6f},%d,%s" + ",%.4f" * 7 + "\n"
            truth.writelines(line % (at + 1, grains.labels[at], *row) for at, row in enumerate(values))
            yield options.captured_index(frame), rgb
            on_progress(Progress("Simulating", frame + 1, options.frames))


def _stored_scenes(grains: Grains, options: SimulateOptions) -> Iterator[tuple[int, Scene]]:
    frame = 0
    for index, scene in enumerate(scenes(grains, options)):
        if index == options.captured_index(frame):
            yield frame, scene
            frame += 1
            if frame == options.frames:
                return


def _shaken(scene: Scene, time_s: float, options: SimulateOptions) -> Scene:
    """The scene as a camera on an unsteady stand sees it."""
    sway = np.sin(2 * np.pi * time_s * np.array([1.3, 3.1, 1.7, 2.3]))
    shift = options.shake_px * complex(0.6 * sway[0] + 0.4 * sway[1], 0.6 * sway[2] + 0.4 * sway[3])
    return replace(scene, xy_px=scene.xy_px + shift, floor_shift_px=scene.floor_shift_px + shift)
