"""Asking for reports, and the rule that an issued one stays."""

from typing import Any

from django.db import transaction

from granreview.bin import move_to_bin
from granreview.errors import Conflict, InputError
from granreview.events import record_event
from granreview.jobs import start_job
from granreview.models import Job, Project, User
from inference.reports.models import Report
from inference.runs.models import Run


@transaction.atomic
def start_report(
    project: Project, actor: User, *, runs: list[int], formats: list[str], chains: str
) -> Report:
    usable = project.runs.filter(finished=True, video__binned_at=None).select_related("video").in_bulk(runs)
    runs, formats = list(dict.fromkeys(runs)), [name for name in Report.Format.values if name in formats]
    for run_id in runs:
        if run_id not in usable:
            raise InputError(f"This project has no finished run {run_id}.")
        _check(usable[run_id], formats, chains)
    title = usable[runs[0]].video.stem if len(runs) == 1 else f"{project.name}, {len(runs)} videos"
    report = Report.objects.create(project=project, title=title, formats=formats, created_by=actor)
    params: dict[str, Any] = {"report": report.pk, "runs": runs, "chains": chains}
    report.job = start_job("report", project, actor, title=f"Writing the report on {title}", **params)
    report.save()
    record_event("report.changed", project, actor, report=report.pk)
    return report


@transaction.atomic
def delete_report(report: Report, actor: User) -> None:
    report = Report.objects.select_for_update().get(pk=report.pk)
    if report.issued:
        raise Conflict("An issued report is kept; only drafts can be deleted.")
    move_to_bin(report, actor)


def discard_unfinished(job: Job) -> None:
    """A failed report stays in the list with its message; a cancelled one goes."""
    if job.state == Job.State.CANCELLED:
        Report.objects.filter(pk=job.params["report"], file_name="").delete()


def _check(run: Run, formats: list[str], chains: str) -> None:
    # Imported here, because every process loads this module for `discard_unfinished`.
    from inference.engine.measure import parse_calibration
    from inference.review.standing import standing_of

    if chains == "approved" and not standing_of(run).approved:
        raise InputError(
            f"No chain of {run.video.name} is approved yet; review it, or ask for a draft of all chains."
        )
    if Report.Format.DEM in formats and parse_calibration(run.video.calibration).unit != "mm":
        raise InputError(f"DEM files are in metres, and {run.video.name} has no scale yet.")
