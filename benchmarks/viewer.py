"""How fast the viewer opens, steps and plays in Chromium: `python -m benchmarks.viewer`.

The footage is a still 1280 x 720 picture, and the tracks are a grid of grains moving in circles.
"""

import shutil
import statistics
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Page, sync_playwright

from tests.annotation.clips import write_clip
from tests.browser.lab import Lab
from tests.live import LiveSite

SIZES = [(100, 300), (500, 300), (2000, 300), (500, 3000)]  # Grains, frames.
WIDTH_PX, HEIGHT_PX = 1280, 720

# Timed inside the page, since each call from outside costs milliseconds.
MEASURE = """async () => {
  const refresh = () => new Promise(requestAnimationFrame);
  const frame = () => Number(document.querySelector("[aria-label=Frame]").value);
  const press = (key) => document.body.dispatchEvent(new KeyboardEvent("keydown", { key, bubbles: true }));
  while (!/In this frame\\d/.test(document.body.textContent)) await refresh();
  const openMs = performance.now();
  const stepsMs = [];
  for (let to = 1; to <= 15; to++) {
    await new Promise((done) => setTimeout(done, 200));
    const startMs = performance.now();
    press("d");
    do await refresh(); while (frame() !== to);
    await new Promise(setTimeout);
    stepsMs.push(performance.now() - startMs);
  }
  press(" ");
  while (frame() < 30) await refresh();
  const [shown, startMs] = [new Set(), performance.now()];
  for (; frame() < 270; await refresh()) shown.add(frame());
  return [openMs, stepsMs, (1000 * shown.size) / (performance.now() - startMs)];
}"""


def write_scene(folder: Path, grains: int, frames: int) -> None:
    picture = np.full((HEIGHT_PX, WIDTH_PX, 3), 90, np.uint8)
    write_clip(folder / "clip.mp4", frames, options={"preset": "ultrafast"}, store=lambda _: picture)
    pitch_px = (WIDTH_PX * HEIGHT_PX / grains) ** 0.5
    frame, grain = np.divmod(np.arange(frames * grains), grains)
    row, column = np.divmod(grain, int(WIDTH_PX / pitch_px))
    centre = pitch_px * (column + 1j * row + 0.5 + 0.5j + 0.2 * np.exp(1j * (grain + frame / 10)))
    columns = {"frame": frame, "time_s": frame / 30, "grain_id": grain + 1, "rotation_deg": frame}
    columns |= {"x_px": centre.real, "y_px": centre.imag, "diameter_px": 0.8 * pitch_px}
    pd.DataFrame(columns).assign(label="grain", visible=1).to_csv(folder / "truth.csv", float_format="%.3f")


def measure(page: Page, lab: Lab) -> str:
    page.goto(lab.url(), wait_until="commit")
    page.get_by_label("Frame", exact=True).wait_for()
    open_ms, steps_ms, shown_per_s = page.evaluate(MEASURE)
    step_ms = statistics.median(steps_ms)
    return f"opens in {open_ms:.0f} ms, steps in {step_ms:.0f} ms, {shown_per_s:.1f} frames/s"


def main() -> None:
    with (
        tempfile.TemporaryDirectory() as scratch,
        LiveSite(Path(scratch)) as site,
        sync_playwright() as driver,
    ):
        client = site.sign_in()
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(base_url=site.url, viewport={"width": WIDTH_PX, "height": HEIGHT_PX})
        page.context.add_cookies(
            [{"name": k, "value": v, "url": site.url} for k, v in client.cookies.items()]
        )
        for grains, frames in SIZES:
            write_scene(Path(scratch), grains, frames)
            lab = Lab.seeded(site, Path(scratch))
            while not all(job["finished_at"] for job in client.call("GET", f"projects/{lab.project}/jobs/")):
                time.sleep(0.5)
            print(f"{grains} grains, {frames} frames: {measure(page, lab)}", flush=True)


if __name__ == "__main__":
    main()
