"""A run's errors against its video's truths, for raw, threshold-filtered and reviewed chains."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import partial
from itertools import product
from typing import Literal, get_args

from pydantic import BaseModel

from annotation.models import StoredShape, Video
from granreview.errors import InputError
from granreview.models import Project
from inference.assist.axes.matching import Axis, marked_axes, match_axes
from inference.engine.measure import Measurer
from inference.engine.measure.errors import Validation, pool
from inference.engine.measure.survey import survey_tracks
from inference.engine.measure.validation import (
    AxisMark,
    Estimator,
    Turntable,
    against_marks,
    against_turntable,
)
from inference.reports.charts import Chart, truth_charts
from inference.reports.models import TurntableTruth
from inference.reports.subject import Subject
from inference.reports.wording import TextTable, counted, figure
from inference.runs.tracks import Tracks

ChainSet = Literal["Raw", "Threshold-filtered", "Reviewed"]


class Check(BaseModel):
    """Against one truth."""

    truth: Literal["Marked long axes", "Turntable"]
    unit: str
    outcomes: dict[ChainSet, Validation]
    table: TextTable
    notes: list[str]
    charts: list[Chart]


class Checks(BaseModel):
    checks: list[Check]


class PooledErrors(BaseModel):
    tag: str | None  # None pools every video.
    truth: str
    table: TextTable


def turntable_of(video: Video) -> Turntable | None:
    stored = TurntableTruth.objects.filter(video=video).first()
    return Turntable(**stored.turntable) if stored else None


def truths_of(video: Video) -> list[object]:
    """Everything true that is known of the video, as JSON. Empty if nothing is."""
    turntable = turntable_of(video)
    marks = [[axis.frame, axis.grain, axis.points] for axis in _drawn_axes(video)]
    return [*marks, *([turntable.model_dump()] if turntable else [])]


def videos_worth_checking(project: Project) -> set[int]:
    """The ids of all that may have a truth, in two queries rather than two for each video."""
    lines = StoredShape.objects.filter(labelled_frame__video__project=project, kind=StoredShape.Kind.LINE)
    turntables = TurntableTruth.objects.filter(video__project=project)
    return {
        *lines.order_by().values_list("labelled_frame__video", flat=True).distinct(),
        *turntables.values_list("video", flat=True),
    }


def validate(subject: Subject, estimator: Estimator = "registration") -> Checks:
    marks, turntable = _marks(subject), turntable_of(subject.video)
    checks = []
    if marks:
        checks.append(
            _check(subject, "Marked long axes", partial(against_marks, marks=marks, estimator=estimator))
        )
    if turntable:
        compare = partial(against_turntable, turntable=turntable, estimator=estimator)
        checks.append(_check(subject, "Turntable", compare, turntable))
    return Checks(checks=checks)


def pooled_errors(videos: Iterable[tuple[list[str], list[Check]]]) -> list[PooledErrors]:
    """From each video's tags and checks. Errors in pixels are never pooled with those in millimetres."""
    pools = defaultdict(list)
    for tags, checks in videos:
        for check, tag in product(checks, [None, *tags]):
            pools[tag, check.truth, check.unit].append(check.outcomes)
    return [
        PooledErrors(tag=tag, truth=truth, table=_error_table(outcomes, unit))
        for (tag, truth, unit), outcomes in pools.items()
    ]


def _error_table(videos: Sequence[dict[ChainSet, Validation]], unit: str) -> TextTable:
    """One column for each set of chains that any of the videos has."""
    names: list[ChainSet] = [name for name in get_args(ChainSet) if any(name in video for video in videos)]
    columns = []
    for name in names:
        outcomes = [video[name] for video in videos if name in video]
        moved, turned = (
            pool([each.translation for each in outcomes]),
            pool([each.rotation for each in outcomes]),
        )
        column = {
            "Videos": str(len(outcomes)) if len(videos) > 1 else None,
            "Grains": f"{sum(each.grains for each in outcomes):,}",
            "δT, δR: relative error, mean of videos": _both(moved.delta_pct, "%", turned.delta_pct, "%"),
            "E_T, E_R: relative error, pooled": _both(moved.e_pct, "%", turned.e_pct, "%"),
            "Mean absolute error": _both(moved.mean_absolute, unit, turned.mean_absolute, "°"),
            "σ_T, σ_R: its standard deviation": _both(moved.sigma, unit, turned.sigma, "°"),
            "Values compared": f"{moved.compared:,}, {turned.compared:,}",
            "True zeros, left out of δ and E": f"{moved.zero_truth:,}, {turned.zero_truth:,}",
            "Not measured": f"{moved.missing:,}, {turned.missing:,}",
        }
        columns.append({row: text for row, text in column.items() if text})
    rows = [[row, *(column[row] for column in columns)] for row in columns[0]]
    return TextTable(headings=["Translation, rotation", *names], rows=rows)


def _both(translation: float | None, unit: str, rotation: float | None, rotation_unit: str) -> str:
    return f"{figure(translation, unit, 3)}, {figure(rotation, rotation_unit, 3)}"


def _drawn_axes(video: Video) -> list[Axis]:
    """An axis that the editor computed from an outline is no independent truth."""
    return [axis for axis in marked_axes(video) if not axis.from_outline]


def _marks(subject: Subject) -> list[AxisMark]:
    """An axis without a group id has no identity of its own, so it takes that of the chain under it."""
    axes = _drawn_axes(subject.video)
    match_axes([axis for axis in axes if axis.grain is None], subject.tracks)
    return [
        AxisMark(
            f"track {axis.track_id}" if axis.grain is None else f"group {axis.grain}", axis.frame, axis.points
        )
        for axis in axes
        if axis.grain is not None or axis.track_id is not None
    ]


def _check(
    subject: Subject,
    truth: Literal["Marked long axes", "Turntable"],
    compare: Callable[[Measurer], Validation],
    turntable: Turntable | None = None,
) -> Check:
    def measurer(tracks: Tracks, only: Collection[int] | None = None) -> Measurer:
        return Measurer(subject.watched(tracks.blocks()), tracks.grains(), subject.settings, only)

    raw = subject.run.result()
    survey, unedited = survey_tracks(raw.blocks(), raw.grains(), subject.settings), measurer(raw)
    timed, jumping = unedited.filter is not None, survey.track_ids[~survey.within_threshold]
    if turntable and not timed:
        raise InputError("A turntable's speed can be checked only once the capture rate is set.")
    outcomes: dict[ChainSet, Validation] = {"Raw": compare(unedited)}
    passing = survey.track_ids[survey.within_threshold].tolist()
    outcomes["Threshold-filtered"] = compare(measurer(raw, passing)) if len(jumping) else outcomes["Raw"]
    if approved := subject.standing.approved:
        outcomes["Reviewed"] = compare(measurer(subject.tracks, approved))
    shown: ChainSet = "Reviewed" if approved and outcomes["Reviewed"].curves else "Raw"
    best = outcomes[shown]
    notes = [
        f"The threshold leaves out {counted(len(jumping), 'chain')} that moved more than "
        f"the mean minor axis in one frame. The curves are of {shown.lower()} chains."
    ]
    if unmatched := outcomes["Raw"].unmatched_grains:
        notes.append(f"{counted(unmatched, 'marked grain')} had no chain under the first mark.")
    if turntable:
        notes.insert(0, _speeds(turntable, best))
    return Check(
        truth=truth,
        unit=unedited.unit,
        outcomes={name: outcome.model_copy(update={"curves": []}) for name, outcome in outcomes.items()},
        table=_error_table([outcomes], unedited.unit),
        notes=notes,
        charts=truth_charts("turntable" if turntable else "marks", best.curves, unedited.unit, timed),
    )


def _speeds(turntable: Turntable, found: Validation) -> str:
    def against_truth(deg_s: float | None) -> str:
        off = (
            f" ({figure(100 * (deg_s / turntable.deg_s - 1), '%', 2)} off)"
            if deg_s and turntable.deg_s
            else ""
        )
        return figure(deg_s, "°/s", 5) + off

    return (
        f"The table turns at {figure(turntable.deg_s, '°/s', 5)}. The grains' own rotation gives "
        f"{against_truth(found.spin_deg_s)}, and their paths round the centre "
        f"{against_truth(found.orbit_deg_s)}."
    )
