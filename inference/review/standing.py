"""Where a run's review stands, for reports."""

from collections import Counter
from dataclasses import dataclass, field

from django.db.models import F, QuerySet

from inference.review.ledger import ledger_of
from inference.review.models import Review
from inference.review.state import SampleCheck
from inference.runs.models import Run

_STALE = {
    "track": "The track was edited after its verdict",
    "calibration": "The calibration changed after its approval",
}


@dataclass(frozen=True)
class Standing:
    revision: int
    chains: int
    approved: frozenset[int] = frozenset()  # Not those whose approval is stale.
    rejected: frozenset[int] = frozenset()
    left_out: dict[int, str] = field(default_factory=dict)  # Why, for rejected and stale chains.
    approvers: dict[str, int] = field(default_factory=dict)  # How many chains each approved.
    signed_off_by: str | None = None  # None also once the calibration has changed since.
    samples: tuple[SampleCheck, ...] = ()


@dataclass
class Tally:
    """The counts of a `Standing`, as the last step of the review left them in the database."""

    run: int
    tracks: int
    approved: int = 0
    rejected: int = 0
    stale: int = 0
    signed_off: bool = False
    signed_off_by: str = ""  # Empty also once the calibration has changed since.
    approvers: dict[str, int] = field(default_factory=dict)


def tallies_of(runs: QuerySet[Run]) -> dict[int, Tally]:
    """By run, for those that have a review. Opens no file, so it suits lists."""
    reviews = Review.objects.filter(run__in=runs).annotate(now=F("run__video__calibration_revision"))
    found = {}
    for row in reviews.values(*Tally.__dataclass_fields__, "calibration_revision", "now"):
        found[row["run"]] = tally = Tally(**{name: row[name] for name in Tally.__dataclass_fields__})
        if row["calibration_revision"] != row["now"]:
            tally.stale += tally.approved
            tally.approved, tally.approvers, tally.signed_off_by = 0, {}, ""
    return found


def standing_of(run: Run) -> Standing:
    """Reads no poses."""
    if not run.review_log.exists():
        return Standing(0, run.track_count or 0)
    ledger, calibration_revision = ledger_of(run), run.video.calibration_revision
    verdicts, signed = ledger.current_verdicts(calibration_revision), ledger.sign_off
    approvers = {track: each.by for track, each in verdicts.items() if each.state == "approved"}
    rejected = {
        track: f"Rejected: {each.reason}" for track, each in verdicts.items() if each.state == "rejected"
    }
    staleness = {track: ledger.staleness(track, calibration_revision) for track in ledger.chains.live}
    return Standing(
        revision=ledger.revision,
        chains=len(ledger.chains.live),
        approved=frozenset(approvers),
        rejected=frozenset(rejected),
        left_out=rejected | {track: _STALE[why] for track, why in staleness.items() if why},
        approvers=dict(Counter(approvers.values())),
        signed_off_by=signed.by if signed and signed.calibration_revision == calibration_revision else None,
        samples=tuple(sample for sample in ledger.state.samples.values() if sample),
    )
