"""Train all three methods and the papers' ablations on the same simulated clips, and print the comparison.

    python -m benchmarks.methods DIR [--steps 800] [--rigid-steps 2000] [--preset quick]

DIR keeps the clips, the models and each row, so a second run does only what is missing.
Times are processor time on one thread, which other work on the machine changes little.
"""

import argparse
import json
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import asdict, replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numba
import torch

from annotation.formats.labelme import read_folder
from annotation.media import open_source
from inference.engine.analysis import analyse
from inference.engine.evaluate import evaluate
from inference.engine.model_file import read_info
from inference.engine.options import PRESETS, AnalyseOptions, TrainOptions, choose_tracker
from inference.engine.progress import ignore_progress
from inference.engine.published.detections import Detections
from inference.engine.published.detector import Detector, load_network
from inference.engine.published.settings import run_settings
from inference.engine.published.stream import track_published
from inference.engine.results import ResultWriter, Summary
from inference.engine.simulate import SimulateOptions, simulate
from inference.engine.training import train

CALM = SimulateOptions(width_px=320, height_px=240, grain_px=36)
ROUGH = replace(CALM, speed=5, exposure=0.8, noise=6, occluder=True)
TRAINING = {
    f"train-{seed}": replace(ROUGH if seed % 2 else CALM, seed=seed, frames=22, labelled_frames=8)
    for seed in range(1, 9)
}
TESTS = {
    "calm": replace(CALM, seed=21, frames=60, labelled_frames=60),
    "rough": replace(ROUGH, seed=22, frames=60, labelled_frames=60),
}
CLIPS = TRAINING | TESTS | {"tuning": replace(ROUGH, seed=11, frames=36, labelled_frames=36)}

MODELS: dict[str, tuple[str, dict[str, Any]]] = {
    "arcface": ("maskrcnn-deepsort", {}),
    "both": ("masktrack", {}),
    "rigid": ("rigid", {}),
    "softmax": ("maskrcnn-deepsort", {"loss": "softmax"}),
    "neither": ("masktrack", {"fusion": False, "memory": False}),
    "fusion": ("masktrack", {"memory": False}),
    "memory": ("masktrack", {"fusion": False}),
}
ROWS = {  # A model, and a tracker other than its own.
    "`rigid`": ("rigid", None),
    "`maskrcnn-deepsort`": ("arcface", None),
    "`masktrack`": ("both", None),
    "`maskrcnn-deepsort`, softmax": ("softmax", None),
    "Mask R-CNN, softmax, IoUTracker+": ("softmax", "iou"),
    "`masktrack`, neither module": ("neither", None),
    "`masktrack`, fusion alone": ("fusion", None),
    "`masktrack`, memory alone": ("memory", None),
}
# Tried one setting after another on the tuning clip. A value is kept only if it beats the paper's.
CHOICES: dict[str, dict[str, list[float]]] = {
    "deepsort": {"min_score": [0.3, 0.5, 0.9], "max_cosine": [0.4, 0.8], "motion_weight": [0.02, 0.2]},
    "masktrack": {"min_score": [0.3, 0.5, 0.9], "overlap_weight": [5, 10, 20]},
    "iou": {"min_score": [0.3, 0.5, 0.9], "min_overlap": [0.1, 0.2]},
}


class Replay(Detector):
    """Segments the tuning clip once for each confidence threshold, however many trackers are tried."""

    seen: list[Detections]
    at = 0

    def next_frame(self, rgb: Any) -> Detections:
        if self.at == len(self.seen):
            self.seen.append(super().next_frame(rgb))
        self.at += 1
        return self.seen[self.at - 1]


def kept(path: Path, work: Callable[[], dict[str, Any]]) -> dict[str, Any]:
    if not path.exists():
        print(f"Making {path.stem}", file=sys.stderr, flush=True)
        path.write_text(json.dumps(work()), "utf-8")
    return json.loads(path.read_text("utf-8"))


def make_clips(folder: Path) -> None:
    for name, options in CLIPS.items():
        if not (folder / name / "clip.mp4").exists():
            simulate(folder / name, options)


def timed_training(folder: Path, model: Path, options: TrainOptions) -> dict[str, Any]:
    images = [image for clip in TRAINING for image in read_folder(folder / clip / "labels")]
    started = time.process_time()
    train(images, model, options)
    return {"training_s": time.process_time() - started}


def scores_of(clip: Path, result: Path) -> dict[str, Any]:
    """Masks are scored against the labels, and tracks against the exact centres and angles."""
    masks, tracks = (asdict(evaluate(clip / truth, result).scores) for truth in ("labels", "truth.csv"))
    return tracks | {name: masks[name] for name in ("f1", "mask_ap", "video_ap")}


def tuned(clip: Path, model: Path, tracker: str) -> dict[str, float]:
    if tracker == "rigid":
        return {}
    info, source = read_info(model), open_source(clip / "clip.mp4")
    network, detections = load_network(model, info), {}

    def merit(changes: dict[str, float]) -> float:
        settings = run_settings(info.settings, changes)
        detector = Replay(network, info, settings=settings)
        detector.seen = detections.setdefault(settings.min_score, [])
        with TemporaryDirectory() as out:
            writer = ResultWriter(Path(out))
            frames, grains = track_published(
                source, detector, tracker, settings, writer, AnalyseOptions(), ignore_progress
            )
            writer.conclude(grains, Summary(tracker, source.width_px, source.height_px, frames, len(grains)))
            scores = evaluate(clip / "truth.csv", Path(out)).scores
        return (scores.idf1 or 0) + (scores.mota or 0)

    best, chosen = merit({}), {}
    for name, values in CHOICES[tracker].items():
        for value in values:
            if (now := merit(chosen | {name: value})) > best:
                best, chosen = now, chosen | {name: value}
    return chosen


def measured(folder: Path, model: Path, tracker: str | None) -> dict[str, Any]:
    tracker = choose_tracker(read_info(model).method, tracker)
    options = AnalyseOptions(tracker=tracker, settings=tuned(folder / "tuning", model, tracker))
    row: dict[str, Any] = {"settings": options.settings}
    with TemporaryDirectory() as out:
        if tracker == "rigid":  # Its first analysis compiles.
            analyse(open_source(folder / "tuning" / "clip.mp4"), model, Path(out), options)
        for clip in TESTS:
            started = time.process_time()
            summary = analyse(open_source(folder / clip / "clip.mp4"), model, Path(out), options)
            frames_s = summary.frame_count / (time.process_time() - started)
            row[clip] = scores_of(folder / clip, Path(out)) | {"frames_s": frames_s}
    return row


def table(rows: dict[str, dict[str, Any]]) -> Iterator[str]:
    def shown(value: float | None, factor: float = 1, digits: int = 1) -> str:
        return "–" if value is None else f"{value * factor:.{digits}f}"

    for clip in TESTS:
        yield f"\n{clip.capitalize()} clip:\n"
        yield "| Method | F1 | Mask AP | Video AP | MOTA | IDF1 | Switches | Off, px | Off, ° | Frames/s |"
        yield "|---|" + "--:|" * 9
        for name, row in rows.items():
            own = row[clip]
            cells = [shown(own[key], 100) for key in ("f1", "mask_ap", "video_ap", "mota", "idf1")]
            cells += [str(own["id_switches"]), shown(own["translation_error_px"], digits=2)]
            cells += [shown(own["rotation_error_deg"]), shown(own["frames_s"], digits=0)]
            yield f"| {name} | {' | '.join(cells)} |"
    yield "\n| Method | Steps | Training, s | Changed by tuning |\n|---|--:|--:|---|"
    for name, row in rows.items():
        changed = ", ".join(f"`{key}={value:g}`" for key, value in row["settings"].items()) or "–"
        yield f"| {name} | {row['steps']:,} | {row['training_s']:.0f} | {changed} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path, metavar="DIR")
    parser.add_argument("--steps", type=int, default=800)
    parser.add_argument("--rigid-steps", type=int, default=2000)
    parser.add_argument("--preset", choices=PRESETS, default="quick")
    arguments = parser.parse_args()
    for set_threads in (torch.set_num_threads, cv2.setNumThreads, numba.set_num_threads):
        set_threads(1)
    folder, rows = arguments.folder, {}
    make_clips(folder)
    for title, (name, tracker) in ROWS.items():
        method, settings = MODELS[name]
        options = TrainOptions(
            method, arguments.steps, preset=arguments.preset, settings=settings, allow_long=True
        )
        if method == "rigid":
            options = TrainOptions(steps=arguments.rigid_steps)
        stem = f"{name}-{options.preset}-{options.steps}"
        model = folder / f"{stem}.safetensors"
        rows[title] = {
            "steps": options.steps,
            **kept(folder / f"{stem}.json", partial(timed_training, folder, model, options)),
            **kept(folder / f"{stem}-{tracker or 'own'}.json", partial(measured, folder, model, tracker)),
        }
    print(*table(rows), sep="\n")


if __name__ == "__main__":
    main()
