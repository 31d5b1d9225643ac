"""Verdicts on chains, and the sign-off of a run."""

import random
from collections.abc import Sequence
from typing import Literal

from granreview.errors import Conflict, InputError
from granreview.models import User
from inference.engine.chains.edits import listed
from inference.engine.chains.sampling import upper_error_rate
from inference.review.ledger import Ledger, is_scanned, ledger_of
from inference.review.log import Turn, check_seen, taking_turn
from inference.review.state import Delta, SampleCheck, Verdict
from inference.review.table import Json
from inference.runs.models import Run


def _verdicts(
    turn: Turn, tracks: Sequence[int], state: Literal["approved", "rejected"], reason: str = ""
) -> Delta:
    stamp, versions = vars(turn.stamp()), turn.ledger.state.versions
    return Delta(
        verdicts={
            t: Verdict(**stamp, state=state, reason=reason, version=versions.get(t) or 0) for t in tracks
        }
    )


def _suspected(ledger: Ledger, calibration_revision: int) -> set[int]:
    return {track for suspect in ledger.open_suspects(calibration_revision) for track in suspect.tracks}


def judge(
    run: Run,
    actor: User,
    *,
    tracks: Sequence[int],
    state: Literal["approved", "rejected", "unreviewed"],
    revision: int,
    calibration_revision: int,
    reason: str = "",
    despite_suspects: bool = False,
) -> Json:
    tracks = sorted(set(tracks))
    with taking_turn(run, actor) as turn:
        check_seen(turn.ledger, tracks, revision)
        for track in tracks:
            turn.ledger.chains.get(track)
        if state == "unreviewed":
            return turn.commit(
                "verdict", f"Withdraw the verdict on {listed(tracks)}", Delta(verdicts=dict.fromkeys(tracks))
            )
        if state == "rejected":
            if not reason:
                raise InputError("Give a reason for the rejection.")
            return turn.commit(
                "verdict", f"Reject {listed(tracks)}: {reason}", _verdicts(turn, tracks, state, reason)
            )
        turn.check_calibration(calibration_revision)
        unscanned = despite_suspects and not is_scanned(run)
        suspected = [] if unscanned else sorted(_suspected(turn.ledger, calibration_revision) & set(tracks))
        if suspected and not despite_suspects:
            raise Conflict(f"There are open suspects in {listed(suspected)}; fix or dismiss them first.")
        summary = f"Approve {listed(tracks)}{', despite open suspects' if suspected else ''}"
        return turn.commit("verdict", summary, _verdicts(turn, tracks, state))


def clean_tracks(ledger: Ledger, calibration_revision: int) -> list[int]:
    """Those with neither a current verdict nor an open suspect. A stale rejection still needs a look."""
    rejected = {track for track, each in ledger.state.verdicts.items() if each and each.state == "rejected"}
    decided = ledger.current_verdicts(calibration_revision).keys()
    return sorted(ledger.chains.live.keys() - decided - rejected - _suspected(ledger, calibration_revision))


def _drawn(run: Run, population: Sequence[int], size: int) -> list[int]:
    """The same chains every time, so that nobody can draw again until a sample looks good."""
    order = list(population)
    random.Random(f"{run.pk}:{len(order)}").shuffle(order)
    return order[:size]


def draw_sample(run: Run, size: int) -> Json:
    ledger, calibration_revision = ledger_of(run), run.video.calibration_revision
    population = clean_tracks(ledger, calibration_revision)
    sample = _drawn(run, population, size)
    return {
        "revision": ledger.revision,
        "calibration_revision": calibration_revision,
        "population": population,
        "sample": sample,
        "upper_error_rates": [
            upper_error_rate(len(population), len(sample), k) for k in range(len(sample) + 1)
        ]
        if sample
        else [],
    }


def approve_clean(
    run: Run,
    actor: User,
    *,
    population: Sequence[int],
    checked: int,
    wrong: Sequence[int],
    revision: int,
    calibration_revision: int,
) -> Json:
    """Approves chains without suspects, of which a sample was `checked`. Its wrong ones are rejected."""
    population, wrong = sorted(set(population)), sorted(set(wrong))
    with taking_turn(run, actor) as turn:
        check_seen(turn.ledger, population, revision)
        turn.check_calibration(calibration_revision)
        if changed := sorted(set(population) - set(clean_tracks(turn.ledger, calibration_revision))):
            raise Conflict(
                f"There are suspects or verdicts for {listed(changed)} now; start the approval again."
            )
        sample = _drawn(run, population, checked)
        if not set(wrong) <= set(sample):
            raise InputError("Only a chain of the sample can be counted as wrong.")
        good = sorted(set(population) - set(wrong))
        delta = _verdicts(turn, good, "approved")
        delta.update(_verdicts(turn, wrong, "rejected", "Found wrong in a random sample."))
        summary = f"Approve {len(good):,} chains without open suspects"
        if sample:
            rate = upper_error_rate(len(population), len(sample), len(wrong))
            delta.samples[turn.ledger.revision + 1] = SampleCheck(
                len(population), len(sample), len(wrong), rate
            )
            summary += f"; {len(wrong)} of {len(sample)} sampled were wrong, so at most {rate:.1%} are"
        return turn.commit("verdict", summary, delta)


def sign_off(run: Run, actor: User, *, revision: int, calibration_revision: int) -> Json:
    with taking_turn(run, actor) as turn:
        turn.check_calibration(calibration_revision)
        if revision != turn.ledger.revision:
            raise Conflict("The review has changed meanwhile; look at it again before you sign it off.")
        return turn.commit("sign_off", "Sign the run off", Delta(sign_off={"run": turn.stamp()}))


def reopen(run: Run, actor: User) -> Json:
    with taking_turn(run, actor, even_if_signed=True) as turn:
        if not turn.ledger.sign_off:
            raise Conflict("This run is not signed off.")
        return turn.commit("reopen", "Reopen the run", Delta(sign_off={"run": None}))
