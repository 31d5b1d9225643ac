"""A project at a glance: who has done what, and its runs side by side."""

from collections import Counter

from django.db.models import Count, Q
from pydantic import BaseModel

from annotation.models import Change, LabelledFrame, Video
from granreview.models import Project, User
from inference.engine.measure.bed.records import Means
from inference.reports.charts import Chart
from inference.reports.computing import Computed, checks_of, results_of, unsettled_jobs
from inference.reports.results import RunResults
from inference.reports.subject import Chains, Glance
from inference.reports.validating import PooledErrors, pooled_errors, truths_of, videos_worth_checking
from inference.review.standing import Tally, tallies_of
from inference.runs.models import Run


class VideoProgress(BaseModel):
    video: int
    name: str
    labelled_frames: int
    accepted_frames: int
    run: int | None
    chains: int
    approved: int
    rejected: int
    signed_off_by: str | None


class PersonProgress(BaseModel):
    name: str
    frames_edited: int = 0
    frames_assigned: int = 0
    frames_waiting: int = 0  # Assigned, and not yet submitted.
    chains_approved: int = 0


class ProjectProgress(BaseModel):
    videos: list[VideoProgress]
    people: list[PersonProgress]


class ComparedRun(BaseModel):
    run: int
    video: int
    name: str
    tags: list[str]
    draft: bool
    unit: str
    filter_caption: str
    chains: int
    d50: float | None
    peak_hz: float | None
    means: Means
    charts: list[Chart]


class RunComparison(BaseModel):
    runs: list[ComparedRun]
    errors: list[PooledErrors]
    waiting: int  # Results that must be computed first.
    left_out: list[str]


def newest_runs(project: Project) -> dict[int, Run]:
    """By video id."""
    runs = project.runs.filter(finished=True, video__binned_at=None).select_related(
        "video__project", "project"
    )
    return {run.video_id: run for run in runs.order_by("id")}


def project_progress(project: Project) -> ProjectProgress:
    finished = project.runs.filter(finished=True).order_by("id")
    newest = {
        video: Tally(run, tracks or 0)
        for video, run, tracks in finished.values_list("video", "pk", "track_count")
    }
    tallies, videos, approvals = tallies_of(finished), [], Counter[str]()
    people = {user.pk: PersonProgress(name=user.display_name) for user in _people(project)}
    labelled = Q(frames__outline_count__gt=0)
    accepted = Count("frames", filter=Q(frames__status=LabelledFrame.Status.ACCEPTED))
    named = Video.objects.filter(project=project).values_list("pk", "name")
    for video, name, done, ok in named.annotate(done=Count("frames", filter=labelled), ok=accepted):
        unreviewed = newest.get(video, Tally(0, 0))
        tally = tallies.get(unreviewed.run, unreviewed)
        videos.append(
            VideoProgress(
                video=video,
                name=name,
                labelled_frames=done,
                accepted_frames=ok,
                run=tally.run or None,
                chains=tally.tracks,
                approved=tally.approved,
                rejected=tally.rejected,
                signed_off_by=tally.signed_off_by or None,
            )
        )
        approvals.update(tally.approvers)
    for person in people.values():
        person.chains_approved = approvals[person.name]
    frames = LabelledFrame.objects.filter(video__project=project, video__binned_at=None).order_by()
    edits = (
        Change.objects.filter(labelled_frame__in=frames, author__in=people).order_by().values_list("author")
    )
    for author, count in edits.annotate(Count("labelled_frame", distinct=True)):
        people[author].frames_edited = count
    waiting = Count("id", filter=Q(status__in=[LabelledFrame.Status.OPEN, LabelledFrame.Status.RETURNED]))
    assigned = frames.filter(assignee__in=people).values_list("assignee")
    for assignee, count, left in assigned.annotate(count=Count("id"), left=waiting):
        people[assignee].frames_assigned, people[assignee].frames_waiting = count, left
    return ProjectProgress(videos=sorted(videos, key=lambda video: video.video), people=list(people.values()))


def compare_runs(project: Project, chains: Chains, start_as: User | None = None) -> RunComparison:
    """Each video's newest run. With `start_as`, starts the jobs for whatever is not computed yet."""
    comparison = RunComparison(runs=[], errors=[], waiting=0, left_out=[])
    checked, jobs = [], unsettled_jobs(project.jobs.all())
    with_approvals = {run for run, tally in tallies_of(project.runs.all()).items() if tally.approved}

    worth_checking = videos_worth_checking(project)

    def fetch[Data: BaseModel](computed: Computed[Data]) -> Data | None:
        if data := computed.stored():
            return data
        job = jobs.get((computed.subject.run.pk, computed.key))
        if job and not job.is_active:
            comparison.left_out.append(job.error or f"Measuring {computed.subject.video.name} was cancelled.")
            return None
        if start_as and not job:
            computed.start(start_as)
        comparison.waiting += 1
        return None

    for run in newest_runs(project).values():
        has_truth = run.video_id in worth_checking and truths_of(run.video)
        if has_truth and (checks := fetch(checks_of(Glance(run, chains)))):
            checked.append((run.video.tags, checks.checks))
        if chains == "approved" and run.pk not in with_approvals:
            comparison.left_out.append(f"{run.video.name} has no approved chain.")
        elif results := fetch(results_of(Glance(run, chains))):
            comparison.runs.append(_compared(results))
    comparison.errors = pooled_errors(checked)
    return comparison


def _compared(results: RunResults) -> ComparedRun:
    source, bed = results.provenance, results.bed
    return ComparedRun(
        run=source.run,
        video=source.video,
        name=source.video_name,
        tags=source.tags,
        draft=source.draft,
        unit=bed.unit,
        filter_caption=source.filter_caption,
        chains=bed.chains,
        d50=bed.sizes.by_number[1],
        peak_hz=bed.spectrum.peak_hz,
        means=bed.means,
        charts=[
            chart
            for chart in results.charts
            if chart.grouping == "all" or chart.name in ("temperature", "msd")
        ],
    )


def _people(project: Project) -> list[User]:
    """The members, and anyone else who has worked here, such as an administrator."""
    edited = Change.objects.filter(labelled_frame__video__project=project).values("author")
    return list(
        User.objects.filter(Q(pk__in=project.memberships.values("user")) | Q(pk__in=edited)).order_by("id")
    )
