"""A project with something in it, made in a second or two without training."""

import json
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
from playwright.sync_api import expect

from inference.engine.results import (
    OUTLINE_POINTS,
    POSES,
    Notice,
    ResultWriter,
    Summary,
    grains_table,
)


@dataclass(frozen=True)
class Lab:
    project: int
    video: int
    run: int | None

    @classmethod
    def seeded(cls, site, folder, *, truth="truth.csv", labels=False, calibration=None, notices=()):
        """`folder` is as `simulate` writes it. `truth` holds a finished run's tracks, or is None."""
        arguments = (str(folder), truth, labels, calibration, notices)
        return cls(*json.loads(site.python(f"from tests.browser.lab import seed; seed(*{arguments!r})")))

    def url(self, screen=""):
        """One of the video's screens, such as "review?frame=3"; the default is the viewer."""
        return f"/projects/{self.project}/videos/{self.video}/{screen}"


def wait_for_picture(page):
    """Until the frame asked for is on screen with its shapes or tracks, and takes clicks and keys."""
    expect(page.get_by_test_id("stage").locator("> div")).to_have_attribute("aria-busy", "false")


def stage_box(page):
    wait_for_picture(page)
    # The picture follows a change of the stage's size only with the next screen refresh.
    return page.get_by_test_id("stage").evaluate(
        "async (stage) => (await new Promise(requestAnimationFrame), stage.getBoundingClientRect().toJSON())"
    )


def opened_dialog(page):
    """A dialog takes the focus by a timer, which would otherwise fire in the middle of typing."""
    dialog = page.locator("[role=dialog]:focus-within")
    dialog.evaluate("() => new Promise((done) => setTimeout(done))")
    return page.get_by_role("dialog")


def choose(page, label, option):
    page.get_by_role("combobox", name=label, exact=True).click()
    page.get_by_role("option", name=option).click()


def picture_point(page, x_px, y_px, size_px=(320, 240)):
    """Where a point of the fitted picture is on the page, for `page.mouse`, once the picture is drawn."""
    box = stage_box(page)
    scale = min((box["width"] - 16) / size_px[0], (box["height"] - 16) / size_px[1])
    return (
        box["x"] + box["width"] / 2 + (x_px - size_px[0] / 2) * scale,
        box["y"] + box["height"] / 2 + (y_px - size_px[1] / 2) * scale,
    )


def write_truth_as_result(truth, folder, video, notices):
    """Tracks are the truth's grains, each outlined by an ellipse of its size."""
    truth = truth[truth.visible > 0.5].sort_values(["frame", "grain_id"])
    turned_deg = truth.rotation_deg - truth.groupby("grain_id").rotation_deg.transform("first")
    poses = truth.assign(track_id=truth.grain_id, angle_deg=turned_deg, score=1.0, match=1.0, doubt=0)
    poses = poses.assign(position_sd_px=0.05, rotation_sd_deg=truth.get("rotation_sd_deg", 0.2))
    poses = poses[POSES.names]
    grains = truth.groupby("grain_id").first()
    around = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    ellipse = np.column_stack([0.55 * np.cos(around), 0.45 * np.sin(around)])
    outlines_px = grains.diameter_px.to_numpy()[:, None, None] * ellipse
    summary = Summary("rigid", video.width_px, video.height_px, video.frame_count, len(grains), notices)
    blocks = (block for _, block in poses.groupby(poses.frame // 100))
    ResultWriter(folder).finish(
        (pa.Table.from_pandas(block, POSES, preserve_index=False) for block in blocks),
        grains_table(grains.index.to_numpy(), list(grains.label), outlines_px),
        summary,
    )
    return summary


def seed(folder, truth, labels, calibration, notices):
    """Runs in the server's Django, and prints the ids of what it made."""
    from pathlib import Path

    from django.db import transaction

    from annotation.imports.actions import import_folder_now
    from annotation.videos.actions import set_calibration
    from annotation.videos.ingest import add_video_now
    from granreview.models import User
    from granreview.projects import create_project
    from inference.runs.models import Run
    from inference.runs.signals import run_finished
    from tests.live import ADMINISTRATOR

    folder, run = Path(folder), None
    user = User.objects.get(username=ADMINISTRATOR)
    project = create_project(user, name="Shaken bed", description="")
    video = add_video_now(project, user, folder / "clip.mp4")
    if calibration:
        set_calibration(video, user, calibration)
    if labels:
        import_folder_now(project, user, folder / "labels", video=video)
    if truth:
        run = Run.objects.create(project=project, video=video, method="rigid", model_name="Truth")
        found = [Notice(**notice) for notice in notices]
        summary = write_truth_as_result(pd.read_csv(folder / truth), run.folder, video, found)
        run.finished, run.notices = True, list(notices)
        run.frame_count, run.track_count = summary.frame_count, summary.track_count
        with transaction.atomic():
            run.save()
            run_finished.send(Run, run=run)
    print(json.dumps([project.pk, video.pk, run and run.pk]))
