"""The demo project: a simulated clip with labelled frames, which trains and analyses by itself."""

from django.db import transaction
lazy import numpy as np
lazy import pyarrow as pa

from annotation.models import Video
from granreview.jobs import JobContext, start_job
from granreview.models import Job, User
from granreview.projects import create_project
from inference.runs.actions import start_run, start_training
from inference.runs.progress import reporter
lazy from annotation.imports.actions import import_folder_now
lazy from annotation.videos.actions import set_calibration
lazy from annotation.videos.ingest import Footage, prepare, save
lazy from inference.engine.measure import MeasureSettings, write_measurements_csv
lazy from inference.engine.results import OUTLINE_POINTS, POSES, grains_table
lazy from inference.engine.simulate import DEMO, simulate

TRAINING_STEPS = 250  # Enough for these clean grains, and keeps the first visit short.


@transaction.atomic
def start_demo(actor: User) -> Job:
    description = "A simulated tray of shaken grains, with three frames labelled by the simulator."
    project = create_project(actor, name="Demo", description=description)
    start_job("compile", project, actor, title="Preparing the measuring code")
    return start_job("demo", project, actor, title="Preparing the demo clip")


def fill_demo_project(context: JobContext) -> None:
    project, actor = context.job.project, context.job.created_by
    simulate(context.scratch, DEMO, reporter(context))
    footage = Footage("Shaken tray", Video.Kind.VIDEO, [context.scratch / "clip.mp4"])
    video = prepare(footage, context.scratch / "video", context.progress)
    with context.finishing() as result:
        save(video, context.scratch / "video", project, actor)
        set_calibration(video, actor, {"capture_fps": DEMO.fps, "mm_per_px": DEMO.mm_per_px})
        import_folder_now(project, actor, context.scratch / "labels", video=video)
        model = start_training(project, actor, name="Demo model", steps=TRAINING_STEPS)
        result |= {"video": video.pk, "model": model.pk, "run": start_run(video, actor, model=model).pk}


def compile_measuring(context: JobContext) -> None:
    """Measures one made-up grain on the core that simulating leaves idle.

    The compiled code is cached on disk, so the first curve and download need not wait for it.
    """
    frames = np.arange(30)
    columns = dict.fromkeys(POSES.names, np.ones_like(frames)) | {"frame": frames, "time_s": frames / 30}
    turn = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    grain = grains_table(np.array([1]), ["grain"], np.column_stack([9 * np.cos(turn), 6 * np.sin(turn)]))
    poses = pa.table(columns, schema=POSES)
    write_measurements_csv([poses], grain, MeasureSettings(), context.scratch / "rows.csv")
