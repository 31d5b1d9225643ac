"""Chromium against the real server. A test fails if its pages log an error or leave the server."""

import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from inference.engine.simulate import SimulateOptions, simulate
from tests.browser.lab import Lab

PATIENCE_MS = 1000 * int(os.environ.get("BROWSER_PATIENCE_S", "60"))
# Chromium logs these itself; the page handles them, and tests provoke them on purpose.
NETWORK_NOISE = ("Failed to load resource", "WebSocket connection to")

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive the tests that use it.
def browser():
    path = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("google-chrome")
    assert path, "Install Chromium, or name its program in the variable CHROMIUM."
    with sync_playwright() as playwright:
        # "lab-pc" is the test server under a name that, as in a lab, is not a secure context.
        yield playwright.chromium.launch(
            executable_path=path,
            args=[
                "--host-resolver-rules=MAP lab-pc 127.0.0.1, MAP lab-server 127.0.0.2",
                "--no-proxy-server",
            ],
        )


@pytest.fixture
def open_page(browser):
    """`open_page(client)` is a page signed in as that API client; `open_page(url=...)` is anonymous."""
    contexts, problems = [], []

    def note_error(message):
        if message.type == "error" and not message.text.startswith(NETWORK_NOISE):
            problems.append(message.text)

    def opened(client=None, url=None):
        url = url or client.url
        context = browser.new_context(base_url=url, viewport={"width": 1280, "height": 720})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        if client:
            context.add_cookies([{"name": k, "value": v, "url": url} for k, v in client.cookies.items()])
        context.on("console", note_error)
        context.on("weberror", lambda event: problems.append(event.error.stack))
        context.on("response", lambda answer: answer.status == 500 and problems.append(answer.url))
        return context.new_page()

    yield opened
    for context in contexts:
        context.close()
    assert not problems


@pytest.fixture(scope="session")
def admin(live_site):
    """The administrator's API client."""
    return live_site.sign_in()


@pytest.fixture
def page(open_page, admin):
    """Signed in as the administrator. Addresses are relative to the server."""
    return open_page(admin)


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """A folder with a small simulated `clip.mp4`, its `labels` and its `truth.csv`."""
    folder = tmp_path_factory.mktemp("clip")
    simulate(folder, SimulateOptions(width_px=320, height_px=240, frames=40, grain_px=44))
    return folder


@pytest.fixture
def lab(live_site, admin, clip):
    """A new project with the clip as its video, and a finished run that holds the truth."""
    return Lab.seeded(live_site, clip)
