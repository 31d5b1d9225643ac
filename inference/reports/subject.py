"""A run as it is reported: which chains, under which calibration, and where it all came from."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Any, Literal

import pyarrow as pa
from pydantic import BaseModel

from granreview import __version__
from granreview.errors import InputError
from inference.engine.measure import Measurer, MeasureSettings
from inference.engine.measure.chunks import only_tracks
from inference.engine.measure.filters import Filter
from inference.engine.measure.survey import Survey, survey_tracks
from inference.reports.calibrating import run_settings
from inference.reports.keys import key_of
from inference.reports.wording import Facts, calibration_facts, counted, filter_facts
from inference.review.standing import standing_of
from inference.runs.models import Run
from inference.runs.tracks import tracks_of

Chains = Literal["approved", "all"]
OnFrames = Callable[[int, int | None], None]


class Provenance(BaseModel):
    run: int
    video: int
    video_name: str
    tags: list[str]
    draft: bool
    review_revision: str
    calibration_revision: int
    calibration: dict[str, Any]
    filter: Filter | None
    filter_caption: str
    length_unit: Literal["mm", "px"]
    chains: int
    left_out: dict[str, int]  # Chains, by reason.
    warnings: list[str]
    setup: Facts
    origin: Facts


class Subject:
    def __init__(self, run: Run, chains: Chains, on_frames: OnFrames = lambda done, total: None) -> None:
        self.run, self.video, self.on_frames = run, run.video, on_frames
        self.chains: Chains = chains
        # Read again until no edit came in between, so that the approvals are of exactly these tracks.
        self.standing, self.tracks = standing_of(run), tracks_of(run)
        while (latest := standing_of(run)).revision != self.standing.revision:
            self.standing, self.tracks = latest, tracks_of(run)
        self.revision = self.standing.revision

    def key(self, *more: object) -> str:
        """Changes whenever a measurement of the run could. Reads no poses."""
        video = self.video
        return key_of(__version__, video.name, video.tags, video.calibration_revision, self.revision, *more)

    @cached_property
    def settings(self) -> MeasureSettings:
        return run_settings(self.run)

    @cached_property
    def grains(self) -> pa.Table:
        return self.tracks.grains()

    @cached_property
    def wanted(self) -> set[int]:
        if self.chains == "approved":
            return set(self.standing.approved)
        return set(self.grains["track_id"].to_pylist()) - self.standing.rejected

    @cached_property
    def survey(self) -> Survey:
        survey = survey_tracks(self.blocks(), self.grains, self.settings)
        if not len(survey.rows):
            which = "approved chain" if self.chains == "approved" else "chain"
            raise InputError(f"{self.video.name} has no {which} within its frame range and region.")
        return survey

    def blocks(self) -> Iterable[pa.Table]:
        return self.only_wanted(self.watched(self.tracks.blocks()))

    def only_wanted(self, blocks: Iterable[pa.Table]) -> Iterable[pa.Table]:
        return only_tracks(blocks, self.wanted)

    def watched(self, blocks: Iterable[pa.Table]) -> Iterator[pa.Table]:
        for block in blocks:
            if block.num_rows:
                self.on_frames(block["frame"][0].as_py(), self.run.frame_count)
            yield block

    def measurer(self) -> Measurer:
        return Measurer(self.watched(self.tracks.blocks()), self.grains, self.settings, self.wanted)

    @cached_property
    def provenance(self) -> Provenance:
        run, video, measurer = self.run, self.video, self.measurer()
        included = set(self.survey.track_ids.tolist())
        unapproved = len(included - self.standing.approved)
        left_out = self._left_out(included)
        return Provenance(
            run=run.pk,
            video=video.pk,
            video_name=video.name,
            tags=video.tags,
            draft=unapproved > 0,
            review_revision=str(self.standing.revision),
            calibration_revision=video.calibration_revision,
            calibration=measurer.calibration.as_json(),
            filter=measurer.filter,
            filter_caption=measurer.filter.caption if measurer.filter else "No filter",
            length_unit=measurer.unit,
            chains=len(included),
            left_out=left_out,
            warnings=self._warnings(measurer),
            setup=calibration_facts(measurer.calibration, measurer.clock) | filter_facts(measurer.filter),
            origin=self._origin(len(included), unapproved, left_out),
        )

    def _left_out(self, included: set[int]) -> dict[str, int]:
        known = set(self.grains["track_id"].to_pylist()) | self.standing.rejected
        reasons = Counter(
            "Outside the frame range or the region"
            if track in self.wanted
            else self.standing.left_out.get(track, "Not reviewed")
            for track in sorted(known - included)
        )
        return dict(reasons.most_common())

    def _warnings(self, measurer: Measurer) -> list[str]:
        warnings = []
        if measurer.unit == "px":
            warnings.append("There is no scale, so every length is in pixels.")
        if measurer.filter and measurer.calibration.capture_fps is None:
            warnings.append(
                "Nobody confirmed the capture rate. If the file is slow motion, all speeds are too low."
            )
        notices = [notice["message"] for notice in self.run.notices]
        return warnings + self.video.notes + measurer.warnings + notices

    def _origin(self, included: int, unapproved: int, left_out: dict[str, int]) -> Facts:
        run, video, standing = self.run, self.video, self.standing
        approvers = [f"{name} ({counted(count, 'chain')})" for name, count in standing.approvers.items()]
        facts = {
            "Footage": f"{video.name}, {video.width_px}×{video.height_px} px, "
            f"{counted(video.frame_count, 'frame')}",
            "Tags": ", ".join(video.tags),
            "Method": run.method,
            "Model": run.model_name + (" (from model-made labels)" if run.model_made_labels else ""),
            "Software": f"GranReview {__version__}"
            + (
                "" if run.software_version in ("", __version__) else f"; analysed with {run.software_version}"
            ),
            "Chains included": f"{included:,}"
            + (f", of which {unapproved:,} not approved" if unapproved else ""),
            "Chains left out": "; ".join(f"{reason}: {count:,}" for reason, count in left_out.items())
            or "None",
            "Approved by": ", ".join(approvers) or "Nobody",
            "Spot checks": "; ".join(
                f"{each.wrong} wrong of {each.checked} drawn from {each.population:,}, so at most "
                f"{each.upper_error_rate:.1%} wrong with 95% confidence"
                for each in standing.samples
            ),
            "Signed off by": standing.signed_off_by,
            "Revisions": f"Run {run.pk}, review {standing.revision}, "
            f"calibration {video.calibration_revision}",
        }
        return {name: text for name, text in facts.items() if text}


class Glance(Subject):
    """Enough to find what is stored of a run, or to start its job, but not to measure it.

    A list of runs must not open each one's review: that would push out those that people are working on.
    """

    def __init__(self, run: Run, chains: Chains) -> None:
        self.run, self.video, self.chains, self.revision = run, run.video, chains, run.review_log.count()
