"""Does a whole study in Chromium on a fresh server, with one account for each role, and times each step.

    python -m benchmarks.whole_study [--seed N | --flume ../shared/real/flume] [--screenshots DIR]

The footage's truth stands in for the annotator's eye. Every screen on the way is audited with axe-core, and
with --screenshots saved at two sizes, beside the report. It fails on a serious violation or a console error.
"""

import argparse
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from playwright.sync_api import Browser, FilePayload, Locator, Page, expect, sync_playwright
from scipy.spatial import KDTree

from inference.engine.simulate import SimulateOptions, simulate
from tests.browser import screens
from tests.browser.bench import Bench
from tests.browser.lab import Lab, choose, opened_dialog, picture_point, stage_box, wait_for_picture
from tests.live import PASSWORD, LiveSite

SIZES = ((1920, 1080), (1280, 720))  # The study goes on in the last.
ROLES = ("annotator", "reviewer", "supervisor")
PATIENCE_MS = 900_000
RULER_PX = 200


@dataclass(frozen=True)
class Footage:
    path: Path
    size_px: tuple[int, int]
    fps: float
    mm_per_px: float
    truth: pd.DataFrame
    region_px: tuple[int, int, int, int]  # What the annotator labels: left, top, right, bottom.


def simulated(folder: Path, seed: int) -> Footage:
    simulate(folder, SimulateOptions(width_px=400, height_px=300, frames=60, grain_px=44, seed=seed))
    return Footage(
        folder / "clip.mp4", (400, 300), 30, 0.25, pd.read_csv(folder / "truth.csv"), (2, 2, 398, 298)
    )


def flume(folder: Path) -> Footage:
    truth = pd.read_csv(folder / "truth/poses.csv")
    return Footage(folder / "test", (1280, 320), 130, 0.2056, truth, (400, 2, 800, 318))


def button(within: Page | Locator, name: str) -> Locator:
    return within.get_by_role("button", name=name, exact=True)


class Study:
    def __init__(self, browser: Browser, site: LiveSite, footage: Footage, pictures: Path | None) -> None:
        self.site, self.footage, self.pictures = site, footage, pictures
        self.problems: list[str] = []
        self.looked = 0
        self.lab = Lab(1, 1, 1)  # The server is new.
        self.administrator, self.annotator, self.reviewer, self.supervisor = (
            self.new_page(browser) for _ in range(4)
        )

    def new_page(self, browser: Browser) -> Page:
        page = browser.new_page(base_url=self.site.url, viewport={"width": 1280, "height": 720})
        page.set_default_timeout(PATIENCE_MS)
        page.on("console", lambda said: self.problems.extend([said.text] * (said.type == "error")))
        page.on("pageerror", lambda error: self.problems.append(error.message))
        return page

    def look(self, page: Page, name: str) -> None:
        if not name.startswith("busy"):
            screens.wait_until_loaded(page)
        self.problems += [f"{name}: {found}" for found in screens.serious_violations(page)]
        self.looked += 1
        if self.pictures:
            for width, height in SIZES:
                page.set_viewport_size({"width": width, "height": height})
                page.wait_for_timeout(150)  # Plots and pictures follow a resize.
                page.screenshot(path=self.pictures / f"{self.looked:03} {name} {width}.png")

    def look_around(self, page: Page, state: str, base: str, paths: Iterable[str]) -> None:
        for path in paths:
            page.goto(base + path, wait_until="networkidle")
            self.look(page, " ".join([state, *re.findall("[a-z]+", path)]))

    def go(self, page: Page, tab: str) -> None:
        page.get_by_role("navigation", name="Screens").get_by_role("link", name=tab, exact=True).click()

    def invite_a_team(self) -> None:
        page = self.administrator
        page.goto(self.site.setup_link)
        page.get_by_label("User name").fill("admin")
        self.look(page, "setup")
        page.locator("[name=password]").fill(PASSWORD)
        button(page, "Create account").click()
        expect(button(page, "Run the demo")).to_be_visible()
        self.look(page, "first visit")
        self.go(page, "People")
        for role in ROLES:
            button(page, "Invite someone").click()
            opened_dialog(page).get_by_label("User name").fill(role)
            button(page, "Make their link").click()
            theirs = getattr(self, role)
            theirs.goto(page.get_by_role("textbox", name="Link").input_value())
            theirs.locator("[name=password]").fill(PASSWORD)
            if role == "annotator":
                self.look(page, "invitation link")
                self.look(theirs, "invitation")
            page.keyboard.press("Escape")
            button(theirs, "Save and sign in").click()
            expect(theirs.get_by_role("heading", name="Projects", exact=True)).to_be_visible()
        self.look(self.annotator, "no project yet")
        self.look_around(page, "site", "/", [*screens.SITE, "mistyped"][1:])

    def start_a_project(self) -> None:
        page = self.supervisor
        button(page, "New project").click()
        opened_dialog(page).get_by_label("Name").fill("Bed under shear")
        button(page, "Create project").click()
        self.go(page, "Settings")
        expect(page.get_by_role("combobox", name="Role of supervisor")).to_be_visible()
        for role in ROLES[:2]:
            choose(page, "Add a member", role)
            expect(page.get_by_role("combobox", name=f"Role of {role}")).to_be_visible()
        choose(page, "Role of reviewer", "Reviewer")
        self.look_around(page, "empty", f"/projects/{self.lab.project}/", screens.PROJECT)

    def upload(self) -> None:
        page, path = self.supervisor, self.footage.path
        self.go(page, "Footage")
        page.get_by_label("Folder" if path.is_dir() else "Files", exact=True).set_input_files(path)
        if path.is_dir():
            opened_dialog(page).get_by_role("button", name="Upload").click()
        self.look(page, "busy upload")
        expect(page.get_by_role("article", name=path.name)).to_contain_text("frames")
        self.look(page, "uploaded")
        self.look_around(page, "new", self.lab.url(), [path for path in screens.VIDEO if "tab=" not in path])

    def calibrate(self) -> None:
        page, footage = self.supervisor, self.footage
        self.go(page, "Calibrate")
        page.get_by_role("textbox", name="Capture rate").fill(str(footage.fps))
        page.get_by_role("radiogroup").get_by_text("Length", exact=True).click()
        for x_px in (100, 100 + RULER_PX):
            page.mouse.click(*picture_point(page, x_px, 100, footage.size_px))
        page.get_by_label("Length (mm)").fill(f"{RULER_PX * footage.mm_per_px:.2f}")
        button(page, "Save").click()
        expect(page.get_by_text("Saved as revision 1")).to_be_visible()
        self.look(page, "calibrated")

    def assign(self) -> None:
        page = self.supervisor
        page.goto(f"/projects/{self.lab.project}/work")
        button(page, "Assign frames").click()
        opened_dialog(page).get_by_role("textbox", name="Frames").fill("0")
        choose(page, "To", "annotator")
        self.look(page, "assign")
        button(page, "Assign").click()
        expect(page.get_by_role("dialog")).to_be_hidden()

    def bench(self) -> Bench:
        return Bench(self.annotator, self.site.sign_in("annotator"), self.lab, size_px=self.footage.size_px)

    def label(self) -> None:
        page, bench = self.annotator, self.bench()
        page.goto("/")
        self.look(page, "annotator projects")
        page.get_by_role("link", name="Bed under shear").click()
        expect(page.get_by_role("link", name="Open the first")).to_be_visible()
        self.look(page, "annotator footage")
        page.get_by_role("link", name="Open the first").click()
        bench.ready()
        self.look(page, "first frame")
        left, top, right, bottom = self.footage.region_px
        bench.press("g")
        bench.drag((left, top), (right, bottom))
        bench.press("Shift+S")
        expect(page.get_by_role("group", name="Proposing")).to_be_visible()
        self.look(page, "busy proposing")
        expect(bench.section("Proposals")).to_contain_text("to check")
        self.look(page, "proposals")

        inside = f"frame == 0 and {left} < x_px < {right} and {top} < y_px < {bottom}"
        true_px = self.footage.truth.query(inside)[["x_px", "y_px"]].to_numpy()
        found_px = np.array([np.mean(each["points"], axis=0) for each in bench.saved() if each["proposal"]])
        near_px = 0.4 * np.median(KDTree(true_px).query(true_px, 2)[0][:, 1])
        wrong = KDTree(true_px).query(found_px)[0] > near_px
        missed = KDTree(found_px[~wrong]).query(true_px)[0] > near_px
        bench.press("e")
        bench.click(*found_px[wrong])
        bench.press("Shift+Enter", "s")
        bench.click(*true_px[missed])
        print(f"  {len(true_px)} grains: {wrong.sum()} proposals erased, {missed.sum()} grains clicked")
        bench.ready()
        self.look(page, "labelled")
        button(page, "Submit for review").click()
        expect(page.get_by_test_id("frame-status")).to_have_text("Submitted")
        self.look(page, "submitted")

    def accept_the_labels(self) -> None:
        page = self.reviewer
        page.goto(f"/projects/{self.lab.project}/work")
        self.look(page, "reviewer queue")
        page.get_by_role("link", name="Start with the first").click()
        wait_for_picture(page)
        button(page, "Accept frame").click()
        expect(page.get_by_test_id("frame-status")).to_have_text("Accepted")
        self.look(page, "accepted")

    def train_and_analyse(self) -> None:
        page = self.supervisor
        page.goto(self.lab.url("train"))
        button(page, "Train a model").click()
        opened_dialog(page).get_by_label("Steps").fill("200")
        self.look(page, "train dialog")
        button(page, "Start training").click()
        expect(page.get_by_role("figure", name="Loss")).to_be_visible()
        self.look(page, "busy training")
        page.get_by_role("link", name="Analyse with this model").click()
        expect(button(page, "Start analysis")).to_be_visible()
        self.look(page, "analyse")
        button(page, "Start analysis").click()
        expect(page.get_by_test_id("stage")).to_be_visible()
        self.look(page, "busy analysing")
        expect(page.get_by_role("link", name="Download CSV")).to_be_visible()
        page.goto(self.lab.url("?frame=10"))
        wait_for_picture(page)
        page.keyboard.press("n")
        expect(page.get_by_role("figure", name="Translation")).to_be_visible()
        self.look(page, "viewer")

    def mark_long_axes(self) -> None:
        page, bench, truth = self.annotator, self.bench().open(), self.footage.truth
        if "rotation_deg" not in truth or truth.rotation_deg.isna().all():
            print("  Round beads have none.")
            return
        start, (width_px, height_px) = truth.query("frame == 0"), self.footage.size_px
        grain = start.iloc[np.hypot(start.x_px - width_px / 2, start.y_px - height_px / 2).argmin()]
        bench.click((grain.x_px, grain.y_px))
        bench.tab("Assist")
        self.look(page, "assist")
        button(page, "Mark the axes of 1 grain").click()
        opened_dialog(page).get_by_label("Interval").fill("0.4")
        button(page, "Start").click()
        expect(page.get_by_role("group", name="Mark 1 of")).to_be_visible()
        self.look(page, "marking")
        [session] = bench.client.call("GET", f"videos/{self.lab.video}/axis-sessions/")
        angles_deg = truth[truth.grain_id == grain.grain_id].set_index("frame").rotation_deg
        for at, step in enumerate(session["steps"]):
            expect(page.get_by_role("group", name=f"Mark {at + 1} of")).to_be_visible()
            expect(page.get_by_role("status").filter(has_text="Drag along the long axis")).to_be_visible()
            box, angle = stage_box(page), np.radians(angles_deg[step["frame"]])
            middle = np.array([box["x"] + box["width"] / 2, box["y"] + box["height"] / 2])
            half = 120 * np.array([np.cos(angle), -np.sin(angle)])
            page.mouse.move(*middle - half)
            page.mouse.down()
            page.mouse.move(*middle + half)
            page.mouse.up()
        expect(bench.section("Result")).to_be_visible()
        self.look(page, "marked")
        page.get_by_role("link", name="Compare with the analyses").click()
        self.look(page, "sessions")

    def review(self) -> None:
        page = self.reviewer
        page.goto(self.lab.url("review"))
        first, approve = (
            page.get_by_role("button", name=name) for name in ("Go to the first", "Approve them")
        )
        expect(first.or_(approve)).to_be_visible()
        self.look(page, "review")
        if first.is_visible():
            first.click()
            self.look(page, "suspect")
        place = page.get_by_test_id("reason")
        while not approve.is_visible():  # Nobody reads them here: each quick fix is taken.
            slow = page.get_by_role("button", name=re.compile("^Follow track")).is_visible()
            page.keyboard.press("k" if slow else "Enter" if place.is_visible() else "]")
            page.wait_for_timeout(1000)
        approve.click()
        opened_dialog(page)
        self.look(page, "approve all")
        button(page, "Check the sample").click()
        for number in range(1, 21):
            expect(page.get_by_text(f"{number} of 20", exact=True)).to_be_visible()
            if number == 1:
                self.look(page, "sample")
            page.keyboard.press("v")
        expect(page.get_by_text(re.compile(r"0 of 20\schains were wrong"))).to_be_visible()
        page.keyboard.press("Enter")
        expect(page.get_by_text("Every chain has a verdict")).to_be_visible()
        page.get_by_role("tab", name="Tracks").click()
        self.look(page, "approved")

    def sign_off_and_report(self) -> None:
        page = self.supervisor
        page.goto(self.lab.url("review"))
        button(page, "Sign off").click()
        button(opened_dialog(page), "Sign off").click()
        expect(page.get_by_text("Signed off by supervisor")).to_be_visible()
        self.look(page, "signed off")
        self.go(page, "Report")
        expect(page.get_by_role("figure", name="Speed (mm/s)")).to_be_visible()
        button(page, "New report").click()
        self.look(page, "new report")
        button(page, "Issue the report").click()
        with page.expect_download() as saving:
            page.get_by_role("row", name="Issued").get_by_role("link", name="Download").click()
        print(f"  {saving.value.suggested_filename}: {saving.value.path().stat().st_size:,} bytes")
        if self.pictures:
            saving.value.save_as(self.pictures / "report.pdf")

    def upload_a_damaged_file(self) -> None:
        page = self.supervisor
        page.goto(f"/projects/{self.lab.project}")
        button(page, "Add footage").click()
        damaged: FilePayload = {"name": "cut.mp4", "mimeType": "video/mp4", "buffer": b"\0" * 900}
        opened_dialog(page).get_by_label("Files", exact=True).set_input_files(damaged)
        expect(page.get_by_role("alert", name="Reading cut.mp4 failed")).to_be_visible()
        self.look(page, "failed upload")

    def look_at_everything(self) -> None:
        self.look_around(self.supervisor, "full", f"/projects/{self.lab.project}/", screens.PROJECT)
        self.look_around(self.supervisor, "full", self.lab.url(), screens.VIDEO)


STEPS = (
    Study.invite_a_team,
    Study.start_a_project,
    Study.upload,
    Study.calibrate,
    Study.assign,
    Study.label,
    Study.accept_the_labels,
    Study.train_and_analyse,
    Study.mark_long_axes,
    Study.review,
    Study.sign_off_and_report,
    Study.look_at_everything,
    Study.upload_a_damaged_file,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=907)
    parser.add_argument("--flume", type=Path)
    parser.add_argument("--screenshots", type=Path)
    arguments = parser.parse_args()
    expect.set_options(timeout=PATIENCE_MS)
    with tempfile.TemporaryDirectory() as name, LiveSite(Path(name)) as site, sync_playwright() as playwright:
        footage = flume(arguments.flume) if arguments.flume else simulated(Path(name, "clip"), arguments.seed)
        browser = playwright.chromium.launch(
            executable_path=os.environ.get("CHROMIUM") or shutil.which("chromium")
        )
        study = Study(browser, site, footage, arguments.screenshots)
        for step in STEPS:
            began_s = time.perf_counter()
            step(study)
            print(f"{step.__name__.replace('_', ' '):<24}{time.perf_counter() - began_s:6.0f} s", flush=True)
    print(f"{study.looked} screens, {len(study.problems)} problems")
    if study.problems:
        raise SystemExit("\n".join(study.problems))


if __name__ == "__main__":
    main()
