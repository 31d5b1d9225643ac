"""Labels a photograph in Chromium the way the annotator's guide says, and counts the actions and the waiting.

    python -m benchmarks.label_photograph ../shared/real/pebbles/train/3_P1060343_3.json [--screenshots DIR]

The LabelMe file stands in for the annotator's eye: an outline is right at an IoU of 0.5 with a true one.
The script erases wrong proposals, accepts the rest, and gives each missing grain a click, then a box, then
a traced polygon, undoing what fails. No person is timed: their time is estimated from `PERSON_S`.
"""

import argparse
import os
import shutil
import tempfile
import time
from collections import Counter
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray
from playwright.sync_api import expect, sync_playwright

from annotation.formats import Instance, Shape, labelme
from annotation.formats.geometry import grains
from annotation.formats.segmentation import overlaps
from benchmarks.label_import import upload
from benchmarks.sam_assist import innermost_px
from tests.browser.bench import Bench
from tests.browser.lab import Lab
from tests.live import PATIENCE_S, LiveSite, wait_for

# Assumed, looking included.
PERSON_S = {"key": 0.5, "click": 1.5, "box": 2.5, "trace": 5}
RIGHT_IOU = 0.5


class Annotator:
    def __init__(self, bench: Bench, true: list[Instance], size_px: tuple[int, int]) -> None:
        self.bench, self.true, self.size_px = bench, true, size_px
        self.actions: Counter[str] = Counter()
        self.waits_s: dict[str, float] = {}

    def press(self, key: str) -> None:
        self.actions["key"] += 1
        self.bench.press(key)

    def point(self, action: str, *points_px: list[float]) -> None:
        self.actions[action] += 1
        self.bench.drag(*points_px)

    def wait(self, what: str, began_s: float) -> None:
        self.waits_s[what] = self.waits_s.get(what, 0) + time.perf_counter() - began_s

    def outlines(self) -> list[Instance]:
        return grains(Shape("grain", "polygon", shape["points"]) for shape in self.bench.saved())

    def ious(self) -> NDArray[np.float64]:
        """(outlines, true grains)."""
        return overlaps(self.outlines(), self.true, self.size_px)

    def missing(self) -> list[Instance]:
        best = self.ious().max(axis=0, initial=0)
        return [grain for grain, iou in zip(self.true, best, strict=True) if iou < RIGHT_IOU]

    def wrong(self) -> list[Instance]:
        """Those that match no grain, and a grain's second outline."""
        ious = self.ious()
        right = set(ious.argmax(axis=0)[ious.max(axis=0) >= RIGHT_IOU])
        return [outline for at, outline in enumerate(self.outlines()) if at not in right]

    def propose(self) -> None:
        began_s = time.perf_counter()
        self.press("Shift+S")
        expect(self.bench.section("Proposals")).to_contain_text("to check")
        self.wait("propose all", began_s)

    def erase_the_wrong(self) -> None:
        self.press("e")
        for outline in self.wrong():
            self.point("click", innermost_px(outline))
        self.press("Shift+Enter")

    def outline_the_missing(self, action: str) -> None:
        began_s = time.perf_counter()
        self.press("p" if action == "trace" else "s")
        url = f"{self.bench.path()}assist/prepare/"
        wait_for(lambda: self.bench.client.call("POST", url)["encoded"], "the encoder")
        self.wait("reading the picture", began_s)
        for grain in self.missing():
            before, (left, top, right, bottom) = len(self.outlines()), grain.bounds_px
            rim = grain.outline_px[:: max(1, len(grain.outline_px) // 12)].tolist()
            path = {
                "click": [innermost_px(grain)],
                "box": [[left, top], [right, bottom]],
                "trace": [*rim, rim[0]],
            }
            self.point(action, *path[action])
            if action == "trace":
                self.bench.press("Enter")
            added = self.outlines()[before:]
            if added and overlaps(added, self.true, self.size_px).max() < RIGHT_IOU:
                self.press("Control+z")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--screenshots", type=Path)
    arguments = parser.parse_args()
    image = next(
        one for one in labelme.read_folder(arguments.labels.parent) if arguments.labels.stem in one.name
    )
    rgb, true = image.load_rgb(), grains(image.shapes)
    expect.set_options(timeout=1000 * PATIENCE_S)
    with tempfile.TemporaryDirectory() as name, LiveSite(Path(name)) as site, sync_playwright() as playwright:
        client = site.sign_in()
        project = client.call("POST", "projects/", name="Pebbles")["id"]
        png = cv2.imencode(".png", rgb[..., ::-1])[1].tobytes()
        sent = upload(client, f"projects/{project}/", "pebbles.png", png)
        ingest = client.finished(client.call("POST", f"projects/{project}/videos/", upload=sent))
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        page = browser.new_page(base_url=site.url, viewport={"width": 1600, "height": 1000})
        page.context.add_cookies(
            [{"name": k, "value": v, "url": site.url} for k, v in client.cookies.items()]
        )
        size_px = rgb.shape[1], rgb.shape[0]
        bench = Bench(page, client, Lab(project, ingest["result"]["videos"][0], None), size_px=size_px).open()
        annotator = Annotator(bench, true, size_px)
        steps = {"propose": annotator.propose, "erase": annotator.erase_the_wrong} | {
            action: partial(annotator.outline_the_missing, action) for action in ("click", "box", "trace")
        }
        for step, take in steps.items():
            take()
            person_s = sum(PERSON_S[action] * count for action, count in annotator.actions.items())
            print(
                f"After {step}: {len(true) - len(annotator.missing())} of {len(true)} grains, "
                f"{len(annotator.wrong())} wrong outlines; {dict(annotator.actions)}, "
                f"or {person_s:.0f} s of work and {sum(annotator.waits_s.values()):.0f} s of waiting",
                flush=True,
            )
            if arguments.screenshots:
                page.screenshot(path=arguments.screenshots / f"{step}.png")
        waits = ", ".join(f"{what} {seconds:.0f} s" for what, seconds in annotator.waits_s.items())
        print(f"Median IoU {np.median(annotator.ious().max(axis=0)):.2f}. Waiting: {waits}.")


if __name__ == "__main__":
    main()
