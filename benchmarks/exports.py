"""Times the reports of a long run on a real server, and how the site answers meanwhile.

python -m benchmarks.exports [--grains 500] [--frames 9000] [FORMAT ...]

The poses are a random walk, and the footage under them is blank.
"""

import json
import time
from argparse import ArgumentParser
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from tests.live import ADMINISTRATOR, LiveSite

SIZE_PX = (320, 240)
BLOCK_FRAMES = 100


def blocks(grains, frames):
    import pyarrow as pa

    from tests.inference.engine.measure.made_up import poses_of

    rng = np.random.default_rng(0)
    pose = rng.uniform(0, [*SIZE_PX, 0], (1, grains, 3))
    for first in range(0, frames, BLOCK_FRAMES):
        numbers = np.arange(first, min(first + BLOCK_FRAMES, frames))
        pose = pose[-1] + rng.normal(0, 0.1, (len(numbers), grains, 3)).cumsum(axis=0)
        shaken = pose[..., 0] + 1j * (pose[..., 1] + np.sin(2 * np.pi * 7 * numbers[:, None] / 30))
        poses = poses_of(shaken, numbers / 30, pose[..., 2])
        yield poses.set_column(0, "frame", pa.array(poses["frame"].to_numpy() + np.int32(first)))


def seed(folder, grains, frames):
    """Runs in the server's Django."""
    from annotation.videos.actions import set_calibration
    from annotation.videos.ingest import add_video_now
    from granreview.models import User
    from granreview.projects import create_project
    from inference.engine.encoding import write_h264
    from inference.engine.results import ResultWriter, Summary
    from inference.runs.models import Run
    from tests.inference.engine.measure.made_up import ellipses

    clip, blank = Path(folder) / "long.mp4", np.zeros((*SIZE_PX[::-1], 3), np.uint8)
    write_h264(clip, ((frame, blank) for frame in range(frames)), 30)
    user = User.objects.get(username=ADMINISTRATOR)
    project = create_project(user, name="Long run", description="")
    video = add_video_now(project, user, clip)
    set_calibration(video, user, {"mm_per_px": 0.5, "capture_fps": 30})
    counts = {"frame_count": frames, "track_count": grains}
    run = Run.objects.create(project=project, video=video, method="rigid", finished=True, **counts)
    sizes = np.linspace(8, 14, grains)
    shapes, summary = ellipses(grains, sizes, 0.7 * sizes), Summary("rigid", *SIZE_PX, **counts)
    ResultWriter(run.folder).finish(blocks(grains, frames), shapes, summary)
    print(json.dumps([project.pk, run.pk]))


def time_report(site, client, project, run, format):
    began_s, answers_s, peak_bytes, cpu_s = time.perf_counter(), [], 0, 0
    report = client.call("POST", f"projects/{project}/reports/", runs=[run], formats=[format], chains="all")
    before, job = {each.pid for each in site.processes()}, report["job"]
    while not job["finished_at"]:
        asked_s = time.perf_counter()
        job = client.call("GET", f"jobs/{job['id']}/")
        answers_s.append(time.perf_counter() - asked_s)
        for process in site.processes():
            try:
                peak_bytes = max(peak_bytes, process.memory_info().rss)
                cpu_s = cpu_s if process.pid in before else max(cpu_s, sum(process.cpu_times()[:2]))
            except psutil.NoSuchProcess:
                continue
        time.sleep(0.2)
    took_s = time.perf_counter() - began_s
    assert job["state"] == "done", job["error"]
    size_bytes = client.call("GET", f"projects/{project}/reports/")[0]["size_bytes"]
    client.call("DELETE", f"reports/{report['id']}/")
    print(
        f"{format:<8}{took_s:6.1f} s ({cpu_s:.1f} s of CPU), peak {peak_bytes / 1e6:.0f} MB, "
        f"file {size_bytes / 1e6:.0f} MB; the site answered in {1000 * np.median(answers_s):.0f} ms "
        f"(slowest {1000 * max(answers_s):.0f} ms)",
        flush=True,
    )


if __name__ == "__main__":
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("formats", nargs="*", default=["csv", "parquet", "pdf"])
    parser.add_argument("--grains", type=int, default=500)
    parser.add_argument("--frames", type=int, default=9000)
    options = parser.parse_args()
    with TemporaryDirectory() as folder, LiveSite(Path(folder)) as site:
        client, arguments = site.sign_in(), (folder, options.grains, options.frames)
        project, run = json.loads(site.python(f"from benchmarks.exports import seed; seed(*{arguments!r})"))
        print(f"{options.grains * options.frames:,} rows; load average {psutil.getloadavg()[0]:.1f}")
        for format in options.formats:
            time_report(site, client, project, run, format)
