"""Plants 50 swaps and 50 breaks in a result, then scores the queue and its proposals.

python -m benchmarks.review_planted                   # simulated runs, as each kind of method leaves them
python -m benchmarks.review_planted CLIP RESULT_DIR   # the folder that `granreview analyze CLIP` wrote

A chain is restored if one track again holds exactly its rows, with displacement and rotation as before.
"""

import sys
import tempfile
import time
from pathlib import Path

from annotation.media import open_source
from annotation.media.cursors import frame_at
from inference.engine.chains.chains import Chains
from inference.engine.chains.preparation import prepare
from inference.engine.chains.registration import Question, Registration, register
from inference.engine.chains.suspects import find_suspects
from inference.engine.chains.tracklets import Tracklets
from inference.engine.results import Result
from inference.engine.simulate import SimulateOptions, simulate
from tests.inference.engine.chains.planting import Tables, accept_proposals, errors_of, found_by, plant

SWAPS = BREAKS = 50


def score(
    name: str, clip: Path, clean: Tables, folder: Path, most_px: float = 1.5, most_deg: float = 3
) -> None:
    tables, planted = plant(clean, SWAPS, BREAKS)
    began_s = time.perf_counter()
    scan = prepare(Tracklets(tables.write(folder)), open_source(clip))
    scan_s = time.perf_counter() - began_s

    def registered(question: Question) -> Registration | None:
        if question.key in scan.findings.registrations:
            return scan.findings.registrations[question.key]
        return register(
            question, frame_at(clip, question.before).gray(), frame_at(clip, question.after).gray()
        )

    suspects = find_suspects(Chains(scan.tracklets), scan)
    chains, accepted = accept_proposals(scan, registered)
    errors = errors_of(chains, clean, tables, planted)
    whole, restored = errors.px < float("inf"), (errors.px <= most_px) & (errors.deg <= most_deg)
    print(
        f"{name}: found {len(found_by(suspects, planted))} of {len(planted)} among {len(suspects)} suspects "
        f"in {scan_s:.1f} s; {accepted} proposals made {whole.sum()} of {len(errors)} chains whole, and "
        f"restored {restored.sum()} ({restored.mean():.1%}) to within {most_px} px and {most_deg}°; "
        f"median error {errors.px.median():.2f} px and {errors.deg.median():.2f}°"
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        if len(sys.argv) == 3:
            score(sys.argv[2], Path(sys.argv[1]), Tables.read(Result(Path(sys.argv[2]))), folder / "planted")
            return
        options = SimulateOptions(width_px=1280, height_px=960, frames=150, grain_px=48, speed=2, seed=11)
        simulate(folder, options)
        score("rigid", folder / "clip.mp4", Tables.of_truth(folder, options), folder / "rigid")
        # Its rows have 0.4 px and 1° of noise each, which a join cannot tell from motion.
        noisy = Tables.of_truth(folder, options, own_outlines=True)
        score("frame by frame", folder / "clip.mp4", noisy, folder / "fresh", most_px=2.5, most_deg=6)


if __name__ == "__main__":
    main()
