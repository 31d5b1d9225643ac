"""Whatever takes a pass over a run is computed by a job, and kept until its inputs change."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from pydantic import BaseModel

from granreview.jobs import JobContext, start_job
from granreview.models import Job, User
from inference.engine.measure.validation import Estimator
from inference.reports.calibrating import ensure_rig
from inference.reports.models import Simulation
from inference.reports.results import DemComparison, RunResults, compare_with, measure_run
from inference.reports.subject import Chains, Subject
from inference.reports.validating import Checks, truths_of, validate
from inference.runs.models import Run

KEPT_PER_RUN = 24


@dataclass(frozen=True)
class Computed[Data: BaseModel]:
    subject: Subject
    kind: type[Data]
    key: str
    title: str
    params: dict[str, Any]  # From which `compute_job` makes this again.
    compute: Callable[[], Data]

    @property
    def path(self) -> Path:
        return self.subject.run.folder / "measured" / f"{self.key}.json"

    def stored(self) -> Data | None:
        try:
            return self.kind.model_validate_json(self.path.read_bytes())
        except FileNotFoundError:
            return None

    def job(self) -> Job | None:
        run = self.subject.run
        return unsettled_jobs(run.project.jobs.filter(params__run=run.pk)).get((run.pk, self.key))

    @transaction.atomic
    def start(self, actor: User) -> None:
        subject = self.subject
        if not self.path.exists() and not ((job := self.job()) and job.is_active):
            where: dict[str, Any] = {
                "run": subject.run.pk,
                "video": subject.video.pk,
                "chains": subject.chains,
                "key": self.key,
            }
            title = f"{self.title} {subject.video.name}"
            start_job("measure", subject.run.project, actor, title=title, **where, **self.params)

    def obtain(self, scratch: Path) -> Data:
        """For jobs: computes it if it is not stored."""
        if (data := self.stored()) is None:
            data = self.compute()
            (scratch / self.key).write_text(data.model_dump_json(), "utf-8")
            self.path.parent.mkdir(exist_ok=True)
            (scratch / self.key).replace(self.path)
            for old in sorted(self.path.parent.iterdir(), key=lambda path: path.stat().st_mtime)[
                :-KEPT_PER_RUN
            ]:
                old.unlink(missing_ok=True)
        return data


def unsettled_jobs(jobs: QuerySet[Job]) -> dict[tuple[int, str], Job]:
    """The latest job for each run and key, unless it ended well: then the data speak for it."""
    measuring = jobs.filter(kind="measure").order_by("id")
    latest = {(job.params["run"], job.params["key"]): job for job in measuring}
    return {what: job for what, job in latest.items() if job.state != Job.State.DONE}


def results_of(subject: Subject) -> Computed[RunResults]:
    return Computed(
        subject, RunResults, subject.key(subject.chains), "Measuring", {}, lambda: measure_run(subject)
    )


def checks_of(subject: Subject, estimator: Estimator = "registration") -> Computed[Checks]:
    key = subject.key(estimator, truths_of(subject.video))
    return Computed(
        subject, Checks, key, "Validating", {"estimator": estimator}, lambda: validate(subject, estimator)
    )


def comparison_of(subject: Subject, simulation: Simulation) -> Computed[DemComparison]:
    def compute() -> DemComparison:
        return compare_with(results_of(subject).stored() or measure_run(subject), simulation)

    key = subject.key(subject.chains, simulation.pk, simulation.mapping)
    return Computed(subject, DemComparison, key, "Comparing DEM with", {"simulation": simulation.pk}, compute)


def subject_for(run: Run, chains: Chains, context: JobContext) -> Subject:
    ensure_rig(run.video, context)
    return Subject(run, chains, lambda done, total: context.progress("Measuring", done, total))


def compute_job(context: JobContext) -> None:
    """Computes from the run as it is now, which may be newer than when the job was asked for."""
    params = context.params
    subject = subject_for(Run.objects.get(pk=params["run"]), params["chains"], context)
    if "estimator" in params:
        checks_of(subject, params["estimator"]).obtain(context.scratch)
    elif "simulation" in params:
        simulation = subject.run.simulations.get(pk=params["simulation"])
        comparison_of(subject, simulation).obtain(context.scratch)
    else:
        results_of(subject).obtain(context.scratch)
