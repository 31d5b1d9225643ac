"""One row for each parameter in the URL table, so that a 404 means "refused" and never "missing"."""

from django.utils import timezone

from annotation import models as annotation
from annotation.datasets.actions import freeze
from annotation.videos.ingest import add_video_now
from granreview.accounts import add_api_token
from granreview.jobs import start_job
from granreview.models import Membership, Project
from inference.runs.models import TrainedModel
from tests.annotation.clips import write_clip
from tests.inference.runs.fixtures import finished_run


def make_rows(project, owner, tmp_path):
    """Returns a function from a route to the values of its parameters."""
    mine = {"project": project, "created_by": owner}
    video, binned_video = (add_video_now(project, owner, write_clip(tmp_path / f"{n}.mp4")) for n in (1, 2))
    annotation.Video.objects.filter(pk=binned_video.pk).update(binned_at=timezone.now())
    binned_project = Project.objects.create(name="Binned", binned_at=timezone.now())
    for member in project.memberships.all():
        Membership.objects.create(project=binned_project, user=member.user, role=member.role)

    frame = annotation.LabelledFrame.objects.create(video=video, frame=0, outline_count=1)
    upload = annotation.Upload.objects.create(**mine)
    upload.files.create(index=0, name="clip.mp4", size=1)
    upload.folder.mkdir(parents=True)
    job = start_job("demo", project, owner, title="Any")
    export = annotation.Export.objects.create(job=job, file_name="labels.zip", **mine)
    model = TrainedModel.objects.create(name="Any", method="rigid", ready=True, **mine)
    report = project.reports.create(title="Any", formats=["pdf"], file_name="Any.pdf")
    for path in (export.folder / "labels.zip", model.path, report.path):
        path.parent.mkdir(parents=True)
        path.touch()
    run = finished_run(video, created_by=owner)

    marking = video.axis_sessions.create(marker=owner, frame=0, interval_frames=1)
    place = {"frame": 0, "centre_px": [1, 1], "radius_px": 1}
    marking.steps.create(index=0, grain=1, label="grain", lost=False, repeat=False, **place)

    rows = {
        "session_id": marking,
        "project_id": project,
        "user_id": owner,
        "token_id": add_api_token(owner, name="Any")[0],
        "job_id": job,
        "video_id": video,
        "upload_id": upload,
        "class_id": project.label_classes.create(name="grain", colour="#000000"),
        "comment_id": frame.comments.create(author=owner, x_px=1, y_px=1, text="Any"),
        "dataset_id": freeze(project, owner),
        "import_id": annotation.Import.objects.create(job=job, **mine),
        "export_id": export,
        "model_id": model,
        "run_id": run,
        "comparison_id": project.comparisons.create(truth="Any", created_by=owner),
        "report_id": report,
        "simulation_id": run.simulations.create(name="dem.csv", columns=[], sample=[]),
        "note_id": run.review_notes.create(author=owner, tracklet=1, frame=0, text="Any"),
    }
    values = {name: row.pk for name, row in rows.items()} | {"frame": 0, "index": 0, "track_id": 1}
    values |= {"kind": "video", "item_id": binned_video.pk}
    in_bin = {"project_id": binned_project.pk}
    return lambda route: values | in_bin if route.startswith("api/bin") else values
