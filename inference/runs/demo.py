"""The demo project: a simulated clip with labelled frames, which trains and analyses by itself."""

from django.db import transaction

from annotation.models import Video
from granreview.jobs import JobContext, start_job
from granreview.models import Job, User
from granreview.projects import create_project
from inference.runs.actions import start_run, start_training

TRAINING_STEPS = 250  # Enough for these clean grains, and keeps the first visit short.


@transaction.atomic
def start_demo(actor: User) -> Job:
    description = "A simulated tray of shaken grains, with three frames labelled by the simulator."
    project = create_project(actor, name="Demo", description=description)
    return start_job("demo", project, actor, title="Preparing the demo clip")


def fill_demo_project(context: JobContext) -> None:
    from annotation.imports.actions import import_folder_now
    from annotation.videos.actions import set_calibration
    from annotation.videos.ingest import Footage, prepare, save
    from inference.engine.simulate import DEMO, simulate

    project, actor = context.job.project, context.job.created_by
    simulate(context.scratch, DEMO, lambda progress: context.progress(**vars(progress)))
    footage = Footage("Shaken tray", Video.Kind.VIDEO, [context.scratch / "clip.mp4"])
    video = prepare(footage, context.scratch / "video", context.progress)
    with context.finishing() as result:
        save(video, context.scratch / "video", project, actor)
        set_calibration(video, actor, {"capture_fps": DEMO.fps, "mm_per_px": DEMO.mm_per_px})
        import_folder_now(project, actor, context.scratch / "labels", video=video)
        model = start_training(project, actor, name="Demo model", steps=TRAINING_STEPS)
        result |= {"video": video.pk, "model": model.pk, "run": start_run(video, actor, model=model).pk}
