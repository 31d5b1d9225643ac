"""Making a finished result ready for review."""

from collections import defaultdict
from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from annotation.media.frame import FrameSource
from annotation.media.playback import read_frames
from granreview.errors import InputError
from inference.engine.chains.chains import Chains
from inference.engine.chains.digest import stored_digests
from inference.engine.chains.edits import Editor
from inference.engine.chains.registration import Question, register
from inference.engine.chains.scan import Scan, scan_result
from inference.engine.chains.suspects import find_suspects
from inference.engine.chains.tracklets import Tracklets
from inference.engine.progress import OnProgress, Progress, ignore_progress

MOST_PREPARED_FIXES = 1000


def prepare(tracklets: Tracklets, source: FrameSource, on_progress: OnProgress = ignore_progress) -> Scan:
    stored_digests(tracklets)
    scan = scan_result(tracklets, source, on_progress)
    _register_fixes(scan, source, on_progress)
    scan.save()
    return scan


def _register_fixes(scan: Scan, source: FrameSource, on_progress: OnProgress) -> None:
    """Tries each proposed fix to learn which joins it makes, then registers them in one pass."""
    chains = Chains(scan.tracklets)
    questions: list[Question] = []
    fixes = [suspect.lead.fix for suspect in find_suspects(chains, scan)]
    joining = [fix for fix in fixes if fix and fix.kind in ("relink", "merge", "reanchor", "trim")]
    for fix in joining[:MOST_PREPARED_FIXES]:
        with suppress(InputError):
            Editor(chains, questions.append).apply(fix)
    starting, ending = defaultdict(list), defaultdict(list)
    for question in {question.key: question for question in questions}.values():
        starting[question.before].append(question)
        ending[question.after].append(question)
    crops = {}
    for frame in read_frames(source, [*starting, *ending]):
        for question in starting[frame.index]:
            crops[question.key] = _crop(frame.gray(), question, question.point)
        for question in ending[frame.index]:
            (before, corner), (after, far_corner) = (
                crops.pop(question.key),
                _crop(frame.gray(), question, question.near),
            )
            scan.findings.registrations[question.key] = register(
                question, before, after, (corner, far_corner)
            )
        on_progress(Progress("Preparing fixes", frame.index + 1, scan.tracklets.summary.frame_count))


def _crop(gray: NDArray[Any], question: Question, centre: complex) -> tuple[NDArray[Any], complex]:
    reach_px = int(4 * np.abs(question.outline - question.point).max()) + 16
    top, left = np.clip(
        [int(centre.imag) - reach_px, int(centre.real) - reach_px], 0, np.array(gray.shape) - 1
    )
    return gray[top : top + 2 * reach_px, left : left + 2 * reach_px].copy(), complex(left, top)
