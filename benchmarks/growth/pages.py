"""The longest that each crowded screen freezes, in Chromium against a real server on the same data."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from django.conf import settings
from playwright.sync_api import Browser, expect, sync_playwright

from benchmarks.growth.features import Study
from tests.browser import screens
from tests.browser.lab import wait_for_picture
from tests.live import LiveSite

PATIENCE_MS = 300_000


def longest_task_s(trace: bytes) -> float:
    """In the page's own CPU time, so that other work on the machine does not count."""
    events = json.loads(trace)["traceEvents"]
    named = (event for event in events if event["name"] == "thread_name")
    pages = {(each["pid"], each["tid"]) for each in named if each["args"]["name"] == "CrRendererMain"}
    return max(event.get("tdur", 0) for event in events if (event["pid"], event["tid"]) in pages) / 1e6


class Visit:
    def __init__(self, browser: Browser, url: str, study: Study) -> None:
        self.browser, self.study = browser, study
        self.freezes_s: dict[str, float] = {}
        self.page = browser.new_page(base_url=url, viewport={"width": 1280, "height": 720})
        self.page.set_default_timeout(PATIENCE_MS)
        name = settings.SESSION_COOKIE_NAME
        self.page.context.add_cookies([{"name": name, "value": study.client.cookies[name].value, "url": url}])

    @contextmanager
    def watching(self, feature: str) -> Iterator[None]:
        self.browser.start_tracing(page=self.page, categories=["toplevel"])
        yield
        screens.wait_until_loaded(self.page)
        self.page.wait_for_timeout(500)  # Plots are drawn once they know their size.
        self.freezes_s[feature] = longest_task_s(self.browser.stop_tracing())

    def open(self, feature: str, address: str) -> None:
        with self.watching(feature):
            self.page.goto(address, wait_until="networkidle")

    def press(self, feature: str, *keys: str) -> None:
        wait_for_picture(self.page)
        with self.watching(feature):
            for key in keys:
                self.page.keyboard.press(key)

    def dialog(self, feature: str, button: str) -> None:
        with self.watching(feature):
            self.page.get_by_role("button", name=button).click()
            expect(self.page.get_by_role("dialog").get_by_role("checkbox").first).to_be_visible()

    def long_run(self) -> None:
        project = f"/projects/{self.study.video.project_id}/"
        video = f"{project}videos/{self.study.video.pk}/"
        self.open("Viewer, with a track's curves", f"{video}?track=7")
        self.open("Workbench", f"{video}label")
        self.open("Datasets", f"{project}datasets")
        self.open("Results", f"{video}report")
        self.open("Review", f"{video}review")
        self.press("Go to a suspect", "]")
        with self.watching("The table of tracks"):
            self.page.get_by_role("tab", name="Tracks").click()
        with self.watching("Select every track"):
            self.page.get_by_role("checkbox", name="Select all listed").click()

    def many_videos(self) -> None:
        project = f"/projects/{self.study.crowded.pk}/"
        self.open("Footage", project)
        self.dialog("Choose videos to analyse", "Analyse")
        self.open("Work", f"{project}work")
        self.open("Labels", f"{project}labels")
        self.open("Dashboard", f"{project}dashboard?chains=approved")
        self.open("Reports", f"{project}reports")
        self.dialog("Choose videos to report", "New report")


def freezes_s(studies: list[Study]) -> list[dict[str, float]]:
    """Each study must have been through every group of features, which makes what the screens show."""
    expect.set_options(timeout=PATIENCE_MS)
    env, found = {"GRANREVIEW_DATA": str(settings.DATA_DIR)}, []
    with TemporaryDirectory() as folder, LiveSite(Path(folder), env) as site, sync_playwright() as playwright:
        program = os.environ.get("CHROMIUM") or shutil.which("chromium")
        browser = playwright.chromium.launch(executable_path=program)
        for study in studies:
            visit = Visit(browser, site.url, study)
            visit.long_run()
            visit.many_videos()
            visit.page.close()
            found.append(visit.freezes_s)
    return found
