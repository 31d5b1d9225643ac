"""Times every feature through each interface that offers it, and prints a Markdown table.

Build the front end first. docs/timings.md has the method.
"""

import argparse
import os
import secrets
import shutil
import time
import traceback
from pathlib import Path
from tempfile import TemporaryDirectory

import psutil
from playwright.sync_api import Error as BrowserError
from playwright.sync_api import sync_playwright

from benchmarks.timings import administering, engine, labelling, reporting, reviewing
from benchmarks.timings.study import Study
from benchmarks.timings.table import TIMES, Table
from inference.engine.simulate import SimulateOptions
from tests.live import LiveSite

FEATURES = {
    feature.__name__: feature
    for feature in (
        administering.usage,
        labelling.simulate,
        labelling.upload,
        labelling.import_labels,
        labelling.frames,
        labelling.convert,
        labelling.freeze,
        engine.train,
        engine.analyse,
        reviewing.viewer,
        reviewing.review,
        reviewing.approve,
        engine.evaluate,
        reporting.calibrate,
        reporting.results,
        reporting.reports,
        administering.lists,
        administering.backup,
    )
}
USUAL_VIDEOS = 20


def clip_options(seed: int, length: int, *, large: bool) -> SimulateOptions:
    """2.5 times the grains for 4 times as long, so that work which is quadratic in either shows."""
    width_px, height_px, times = (632, 474, 4) if large else (400, 300, 1)
    frames, labelled = 75 * length * times, 5 * length * times
    return SimulateOptions(
        "tray", width_px, height_px, frames, grain_px=40, seed=seed, labelled_frames=labelled
    )


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks.timings", description=__doc__)
    add = parser.add_argument
    add("features", nargs="*", metavar="FEATURE", help=f"with what they need; of {', '.join(FEATURES)}")
    add("--seed", type=int, default=secrets.randbelow(10**6), help="default: a fresh one")
    add("--length", type=int, default=1, metavar="N", help="make both inputs N times as long")
    add("--patience", type=int, default=90, metavar="S", help="how long the browser waits for one step")
    arguments = parser.parse_args()
    if unknown := set(arguments.features) - set(FEATURES):
        parser.error(f"There is no feature {min(unknown)}.")
    return arguments


def measure(table: Table, arguments: argparse.Namespace) -> list[str]:
    """Returns the features that failed. The others are still worth timing."""
    failed = []
    with TemporaryDirectory() as name, LiveSite(Path(name)) as site, sync_playwright() as playwright:
        client = site.sign_in()
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        page = browser.new_page(base_url=site.url, viewport={"width": 1280, "height": 720})
        page.set_default_timeout(patience_ms := 1000 * arguments.patience)
        page.context.add_cookies(
            [{"name": k, "value": v, "url": site.url} for k, v in client.cookies.items()]
        )
        page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        for large in (False, True):
            (folder := Path(name, "large" if large else "usual")).mkdir()
            options = clip_options(arguments.seed, arguments.length, large=large)
            videos = USUAL_VIDEOS * arguments.length * (TIMES if large else 1)
            study = Study(options, videos, not large, patience_ms, folder, site, client, page, table)
            for key in [key for key in FEATURES if key in (arguments.features or FEATURES)]:
                try:
                    if key not in failed:
                        FEATURES[key](study)
                except AssertionError, BrowserError:
                    traceback.print_exc(limit=3)
                    failed.append(key)
    return failed


def main() -> None:
    arguments, table, began_s, load = parse_arguments(), Table(), time.monotonic(), psutil.getloadavg()[0]
    failed = measure(table, arguments)
    took_s = time.monotonic() - began_s
    print(table.markdown())
    print(f"\nSeed {arguments.seed}; {took_s:.0f} s in all, from a load average of {load:.1f}.")
    if failed:
        raise SystemExit(f"These could not be timed: {', '.join(failed)}.")


if __name__ == "__main__":
    main()
