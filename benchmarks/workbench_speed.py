"""How quickly the workbench answers in Chromium, with 3,000 polygons on each frame.

    python -m benchmarks.workbench_speed [--polygons N] [--proposals]

Build the front end first. Each time runs from the input event's own timestamp to the start of the animation
frame after the one that drew the answer, so it includes the drawing and up to 17 ms of waiting.
"CPU" is the median time that the page's main thread worked, which a busy machine disturbs less.
"""

import argparse
import json
import math
import os
import shutil
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from playwright.sync_api import Page, expect, sync_playwright

from inference.engine.simulate import SimulateOptions, simulate
from tests.browser.lab import Lab
from tests.live import LiveSite

SIZE_PX = (1920, 1080)
VERTICES = 32
FRAMES = 10
REPEATS = 30

STOPWATCH = """() => {
  const frame = () => new Promise(requestAnimationFrame);
  const number = () => document.querySelector("[aria-label=Frame]").value;
  const counted = () => document.querySelector("aside").textContent;
  window.arm = (type, shown) => {
    const before = number();
    window.lap = new Promise((resolve) => addEventListener(type, async ({ timeStamp }) => {
      do await frame(); while (shown && (number() === before || !counted().includes(shown)));
      await frame();
      resolve(performance.now() - timeStamp);
    }, { once: true }));
  };
}"""


def polygons(count: int, frame: int, *, proposal: bool) -> list[dict[str, Any]]:
    """Irregular grains on a grid that fills the picture, with one in its very middle."""
    random = np.random.default_rng(frame)
    pitch_px = math.sqrt(SIZE_PX[0] * SIZE_PX[1] / count) * 0.97
    grid = np.mgrid[-100:101, -100:101].reshape(2, -1).T * pitch_px
    centres_px = grid[np.argsort(np.abs(grid / SIZE_PX).max(axis=1))[:count]] + np.divide(SIZE_PX, 2)
    angles = np.linspace(0, 2 * np.pi, VERTICES, endpoint=False)
    radii_px = pitch_px * random.uniform(0.4, 0.47, (count, VERTICES, 1))
    outlines_px = centres_px[:, None] + radii_px * np.column_stack([np.cos(angles), np.sin(angles)])
    return [
        {"label": "grain", "shape_type": "polygon", "points": outline.round(2).tolist(), "proposal": proposal}
        for outline in outlines_px
    ]


def timed(
    page: Page, event: str, action: Callable[[int], Any], repeats: int = REPEATS, shown: str = ""
) -> Any:
    laps_ms, busy_ms = [], []
    browser = page.context.new_cdp_session(page)
    browser.send("Performance.enable", {"timeDomain": "threadTicks"})

    def cpu_ms() -> float:
        metrics = browser.send("Performance.getMetrics")["metrics"]
        return 1000 * next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    for turn in range(repeats):
        page.evaluate("([type, shown]) => arm(type, shown)", [event, shown])
        before_ms = cpu_ms()
        action(turn)
        laps_ms.append(page.evaluate("() => lap"))
        busy_ms.append(cpu_ms() - before_ms)
        # People do not step through labelled frames faster than they can look at them.
        page.wait_for_timeout(700 if shown else 30)
    browser.detach()
    median_ms, p90_ms = np.percentile(laps_ms, [50, 90])
    return f"median {median_ms:.0f} ms, 90% within {p90_ms:.0f} ms, CPU {np.median(busy_ms):.0f} ms"


def measure(page: Page, count: int, vertex_px: list[float]) -> dict[str, Any]:
    box = page.get_by_test_id("stage").bounding_box()
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    scale = min((box["width"] - 16) / SIZE_PX[0], (box["height"] - 16) / SIZE_PX[1])
    pitch = math.sqrt(SIZE_PX[0] * SIZE_PX[1] / count) * 0.97 * scale
    mouse, results = page.mouse, {}

    def pan() -> Any:
        mouse.move(x, y)
        mouse.down(button="right")
        laps = timed(page, "pointermove", lambda turn: mouse.move(x + 10 * (turn + 1), y + 2 * turn))
        mouse.move(x, y)
        mouse.up(button="right")
        return laps

    results["select"] = timed(page, "pointerup", lambda turn: mouse.click(x + pitch * (turn % 7 - 1), y))
    expect(page.get_by_role("region", name="Selection")).to_contain_text("Area")
    results["pan, all in view"] = pan()
    mouse.click(x, y)
    for _ in range(3):  # Handles appear once a grain is large enough on screen to be edited.
        page.keyboard.press("+")
    results["pan, zoomed in"] = pan()
    vertex_x = x + (vertex_px[0] - SIZE_PX[0] / 2) * scale * 1.5**3
    mouse.move(vertex_x, y)
    mouse.down()
    results["drag a vertex"] = timed(page, "pointermove", lambda turn: mouse.move(vertex_x + 5 + turn % 2, y))
    results["let it go (once)"] = timed(page, "pointerup", lambda _: mouse.up(), repeats=1)
    page.keyboard.press("0")
    results["next frame"] = timed(
        page, "keydown", lambda _: page.keyboard.press("d"), FRAMES - 1, f"{count:,}"
    )
    return results


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--polygons", type=int, default=3000)
    parser.add_argument("--proposals", action="store_true", help="unaccepted proposals instead of outlines")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, LiveSite(Path(name)) as site, sync_playwright() as playwright:
        clip = Path(name, "clip")
        simulate(
            clip, SimulateOptions(width_px=SIZE_PX[0], height_px=SIZE_PX[1], frames=FRAMES, grain_px=100)
        )
        client = site.sign_in()
        lab = Lab.seeded(site, clip, truth=None)
        frames = [
            polygons(arguments.polygons, frame, proposal=arguments.proposals) for frame in range(FRAMES)
        ]
        for frame, shapes in enumerate(frames):
            edits = [{"id": f"s{at}", "base": None, "shape": shape} for at, shape in enumerate(shapes)]
            client.call("POST", f"videos/{lab.video}/frames/{frame}/edits/", batch="seed", edits=edits)
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        page = browser.new_page(viewport={"width": 1280, "height": 720})
        page.context.add_cookies(
            [{"name": k, "value": v, "url": site.url} for k, v in client.cookies.items()]
        )
        page.goto(site.url + lab.url("label"))
        expect(page.get_by_role("complementary")).to_contain_text(f"{arguments.polygons:,}", timeout=60_000)
        page.wait_for_load_state("networkidle")
        page.evaluate(STOPWATCH)
        results = measure(page, arguments.polygons, frames[0][0]["points"][0])
        assert client.call("GET", f"videos/{lab.video}/frames/0/history/")[0]["summary"] == "Moved a vertex"
        print(json.dumps({"chromium": browser.version, **vars(arguments), **results}, indent=1))


if __name__ == "__main__":
    main()
