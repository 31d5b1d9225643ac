"""The default engine across grain sizes, counts and lengths: accuracy, time and peak memory.

python -m benchmarks.engine_range WORK [CASE ...]

One model, trained on grains of 40 pixels, serves every case through --grain-px.
What is in WORK is used again.
"""

import json
import os
import subprocess
import sys
import time
from argparse import ArgumentParser
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from inference.engine.simulate import SimulateOptions, simulate

CASES = {
    "12px": SimulateOptions(width_px=320, height_px=240, grain_px=12, frames=60),
    "400px": SimulateOptions(width_px=2400, height_px=1800, grain_px=400, frames=30),
    "4k": SimulateOptions(width_px=3840, height_px=2160, grain_px=38, grains=3000, frames=60),
    "900": SimulateOptions(width_px=400, height_px=300, grain_px=40, frames=900),
    "9000": SimulateOptions(width_px=400, height_px=300, grain_px=40, frames=9000),
}
SHOWN = "f1", "id_switches", "translation_error_px", "rotation_error_deg"


def granreview(*words):
    """Its output, the seconds that it took, and its peak memory in MB."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, "manage.py", *map(str, words)], stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"granreview {words[0]} failed")
    return output, time.perf_counter() - began, usage.ru_maxrss / 1024


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("cases", nargs="*", default=list(CASES), help=", ".join(CASES))
    arguments = parser.parse_args()
    work, model = arguments.work, arguments.work / "model"
    if not model.exists():
        simulate(work / "train", SimulateOptions(width_px=800, height_px=600, grain_px=40, frames=9, seed=99))
        granreview("train", work / "train" / "labels", "--out", model, "--steps", 600)
    for name in arguments.cases:
        folder, options = work / name, CASES[name]
        if not folder.exists():
            # Elsewhere, since a child's peak memory starts from its parent's.
            with ProcessPoolExecutor(1) as pool:
                pool.submit(simulate, folder, options).result()
        more = "--model", model, "--grain-px", options.grain_px, "--out", folder / "result", "--force"
        _, seconds, peak_mb = granreview("analyze", folder / "clip.mp4", *more)
        scores = json.loads(
            granreview("evaluate", "--truth", folder / "truth.csv", "--result", folder / "result")[0]
        )
        print(name, f"{seconds:.1f} s, {peak_mb:.0f} MB", {key: scores[key] for key in SHOWN}, flush=True)


if __name__ == "__main__":
    main()
