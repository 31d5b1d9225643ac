"""A review as its screen holds it. Events carry the same rows, so applying them equals fetching again."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from inference.engine.chains.digest import digest
from inference.review.ledger import Ledger

Json = dict[str, Any]


def track_rows(ledger: Ledger, tracks: Iterable[int], calibration_revision: int) -> list[Json]:
    return [
        _row(ledger, track, calibration_revision) for track in sorted(tracks) if track in ledger.chains.all
    ]


def _row(ledger: Ledger, track: int, calibration_revision: int) -> Json:
    chain, figures = ledger.chains.all[track], digest(ledger.chains, track)
    verdict = None
    if given := ledger.state.verdicts.get(track):
        verdict = {name: getattr(given, name) for name in ("state", "reason", "by", "at", "revision")}
        verdict["stale"] = ledger.staleness(track, calibration_revision)
    return {
        "id": track,
        "version": ledger.state.versions.get(track) or 0,
        "label": chain.label,
        "first": chain.first,
        "last": chain.last,
        "samples": figures.samples,
        "missing": figures.missing,
        "diameter_px": round(chain.diameter_px, 1),
        "translation_px": figures.translation_px,
        "rotation_deg": figures.rotation_deg,
        "edited": track in ledger.chains.edited,
        "deleted": chain.deleted,
        "verdict": verdict,
    }


def header(ledger: Ledger, calibration_revision: int) -> Json:
    signed = ledger.sign_off
    stale = bool(signed and signed.calibration_revision != calibration_revision)
    return {
        "revision": ledger.revision,
        "calibration_revision": calibration_revision,
        "sign_off": signed
        and {"by": signed.by, "at": signed.at, "revision": signed.revision, "stale": stale},
        "samples": [asdict(sample) for sample in ledger.state.samples.values() if sample],
    }
