"""Times the review screen in Chromium on 500 tracks by 9,000 frames: `python -m benchmarks.review_speed`.

To be made in a minute, the footage is 150 simulated frames of 1280 x 720 played forth and back 30 times.
50 swaps and 50 breaks are planted in its tracks. Build the front end first.
"""

import json
import shutil
import statistics
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import av
import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from annotation.media import open_source
from annotation.media.index import FrameIndex
from inference.engine.simulate import SimulateOptions, simulate
from tests.browser.lab import Lab
from tests.inference.engine.chains.planting import Tables, plant
from tests.live import ADMINISTRATOR, Client, LiveSite

OPTIONS = SimulateOptions(
    width_px=1280, height_px=720, frames=150, grains=500, grain_px=36, labelled_frames=0
)
CYCLE, CYCLES = 2 * OPTIONS.frames, 30

# Timed inside the page, since each call from outside costs milliseconds.
HELPERS = """
const refresh = () => new Promise(requestAnimationFrame);
const sleep = (ms) => new Promise((done) => setTimeout(done, ms));
const find = (selector) => document.querySelector(selector);
const frame = () => Number(find("[aria-label=Frame]")?.value);
const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
const until = async (holds, deadline = performance.now() + 60_000) => {
  do await refresh(); while (!holds() && performance.now() < deadline);
  if (performance.now() > deadline) throw new Error(`Gave up waiting for ${holds}`);
  return performance.now();
};
const outlines = () => {
  const canvas = find("canvas[data-order='1']");
  const middle = canvas && [canvas.width / 2 - 60, canvas.height / 2 - 60, 120, 120];
  const pixels = canvas?.getContext("2d").getImageData(...middle).data;
  return pixels?.reduce((sum, value, at) => sum + value * (at % 251), 0);
};
const status = () => [...document.querySelectorAll("[role=status]")].map((each) => each.textContent).join();
"""
OPENING = "return until(() => /\\d+\\sopen suspects/.test(document.body.textContent) && outlines());"
NEXT_SUSPECT = """
await sleep(1500);
const [earlier, start] = [find("[data-testid=reason]")?.textContent, performance.now()];
press("]");
const reason = () => find("[data-testid=reason]")?.textContent;
const there = () => reason() !== earlier && Math.abs(frame() - /frame (\\d+)/.exec(reason())[1]) < 20;
const shown = () => find("aside img")?.naturalWidth && find("figure") && outlines();
return (await until(() => there() && shown())) - start;
"""
ACCEPTING = """
await sleep(1500);
const [earlier, start] = [status(), performance.now()];
press("Enter");
return (await until(() => status() !== earlier)) - start;
"""
EDITING = """
press("]");
await sleep(1000);
for (const key of ["x", "Escape", "Escape", "x"]) { press(key); await sleep(200); }
await until(() => /Changes frame/.test(document.body.textContent));
await sleep(1000);
const [earlier, start] = [outlines(), performance.now()];
press("Enter");
const taken = (await until(() => outlines() !== earlier)) - start;
await sleep(1000);
return taken;
"""
PLAYING = """
for (const key of ["Escape", "Escape", "0", "Home"]) { press(key); await sleep(300); }
press(" ");
await until(() => frame() > 30);
const [shown, start] = [new Set(), performance.now()];
await until(() => shown.add(frame()) && frame() > 630);
return (1000 * shown.size) / (performance.now() - start);
"""


def repeat_video(path: Path) -> None:
    """By copying its packets, which takes a second where encoding takes minutes."""
    once = path.rename(path.with_name("once.mp4"))
    with av.open(path, "w", options={"movflags": "+faststart"}) as out, av.open(once) as first:
        stream, length = out.add_stream_from_template(first.streams.video[0]), first.streams.video[0].duration
        for cycle in range(CYCLES):
            with av.open(once) as source:
                for packet in (each for each in source.demux(video=0) if each.size):
                    packet.pts, packet.dts = packet.pts + cycle * length, packet.dts + cycle * length
                    packet.stream = stream
                    out.mux(packet)
    once.unlink()


def repeat_index(path: Path) -> None:
    once, frames = FrameIndex.beside(path), np.arange(CYCLE * CYCLES)
    keyframes = frames[np.isin(frames % CYCLE, once.keyframes)]
    stamps = once.stamps[0] + frames * (once.stamps[1] - once.stamps[0])
    FrameIndex(stamps.tolist(), (frames / 30).tolist(), keyframes.tolist()).save_beside(path)


def seed(folder: Path) -> None:
    """Runs in the server's Django, and prints the ids of what it made."""
    from annotation.videos.ingest import add_video_now
    from granreview.models import User
    from granreview.projects import create_project
    from tests.inference.review.desk import sealed_run

    simulate(folder, OPTIONS)
    pictures = [frame.rgb() for frame in open_source(folder / "clip.mp4").frames()]
    with av.open(folder / "cycle.mp4", "w") as out:
        stream = out.add_stream("libx264", 30, {"preset": "superfast", "crf": "18"})
        stream.cctx.width, stream.cctx.height = OPTIONS.width_px, OPTIONS.height_px
        for picture in pictures + pictures[::-1]:
            out.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        out.mux(stream.encode())
    user = User.objects.get(username=ADMINISTRATOR)
    video = add_video_now(create_project(user, name="Long run", description=""), user, folder / "cycle.mp4")
    repeat_video(video.source_path)
    repeat_index(video.source_path)
    repeat_video(video.folder / "proxy.mp4")
    video.frame_count = CYCLE * CYCLES
    video.save()

    short = Tables.of_truth(folder, OPTIONS)
    cycle = pd.concat([short.poses, short.poses.assign(frame=CYCLE - 1 - short.poses.frame)])
    poses = pd.concat([cycle.assign(frame=cycle.frame + n * CYCLE) for n in range(CYCLES)])
    poses = poses.iloc[np.argsort(poses.frame, kind="stable")].reset_index(drop=True)
    long = Tables(
        poses.assign(time_s=poses.frame / 30),
        short.outlines,
        replace(short.summary, frame_count=video.frame_count),
    )
    run = sealed_run(video, plant(long, 50, 50)[0])
    print(json.dumps([video.project_id, video.pk, run.pk]))


def measure(page: Page, lab: Lab) -> None:
    def run(script: str) -> float:
        return float(page.evaluate(f"async () => {{{HELPERS}{script}}}"))

    def report(name: str, times_ms: list[float]) -> None:
        print(
            f"{name}: median {statistics.median(times_ms):.0f} ms, slowest {max(times_ms):.0f} ms", flush=True
        )

    openings_ms = []
    for _ in range(5):
        page.goto(lab.url("review"), wait_until="commit")
        openings_ms.append(run(OPENING))
    report("Usable after (the slowest is the first, with nothing cached)", openings_ms)
    report(
        "Next suspect, with its picture, outlines, strip and curves", [run(NEXT_SUSPECT) for _ in range(12)]
    )
    report("A proposal is stored and acknowledged", [run(ACCEPTING) for _ in range(12)])
    page.get_by_label("Kind of suspect").select_option("swap")
    run("press('Escape'); await sleep(1000); return 0;")
    report("A swap by hand shows in the outlines", [run(EDITING) for _ in range(8)])
    print(f"Playback of the whole picture: {run(PLAYING):.1f} frames/s")


def browse(url: str, client: Client, lab: Lab) -> None:
    with sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=url, viewport={"width": 1280, "height": 720})
        page.context.add_cookies([{"name": k, "value": v, "url": url} for k, v in client.cookies.items()])
        measure(page, lab)


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch, LiveSite(Path(scratch)) as site:
        client = site.sign_in()
        code = f"from benchmarks.review_speed import Path, seed; seed(Path({scratch!r}) / 'scene')"
        lab = Lab(*json.loads(site.python(code)))
        began_s = time.monotonic()
        client.finished(client.call("GET", f"projects/{lab.project}/jobs/")[0])
        print(f"Finding the suspects, once: {time.monotonic() - began_s:.0f} s", flush=True)
        browse(site.url, client, lab)


if __name__ == "__main__":
    main()
