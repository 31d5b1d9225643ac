"""The one way to read a run, so that the viewer, the curves and every download agree."""

from collections.abc import Callable, Iterator
from typing import Protocol

lazy import pyarrow as pa

from inference.runs.models import Run
lazy from inference.engine.measure import MeasureSettings
lazy from inference.engine.results import Result, Summary


class Tracks(Protocol):
    """The reading methods of `inference.engine.results.Result`."""

    @property
    def finished(self) -> bool: ...
    def summary(self) -> Summary: ...
    def grains(self) -> pa.Table: ...
    def blocks(self) -> Iterator[pa.Table]: ...
    def track(self, track_id: int) -> pa.Table: ...
    def window(self, start: int, stop: int) -> tuple[pa.Table, pa.Table]: ...


# Set by the apps above this one, when they load.
_edit: Callable[[Run, Result], Tracks]
_settings: Callable[[Run], MeasureSettings]
_approved: Callable[[Run], bool]


def tracks_of(run: Run) -> Tracks:
    """A run's tracks with the reviewers' edits applied; while it is being analysed, those found so far."""
    return _edit(run, run.result()) if run.finished else run.result()


def settings_of(run: Run) -> MeasureSettings:
    return _settings(run)


def is_approved(run: Run) -> bool:
    """Whether every one of `tracks_of(run)` is approved as it is now."""
    return _approved(run)


def provide_tracks(edit: Callable[[Run, Result], Tracks], approved: Callable[[Run], bool]) -> None:
    """For the app that keeps edits and verdicts, when it loads."""
    global _edit, _approved
    _edit, _approved = edit, approved


def provide_settings(settings: Callable[[Run], MeasureSettings]) -> None:
    """For the app that keeps calibrations, when it loads."""
    global _settings
    _settings = settings
