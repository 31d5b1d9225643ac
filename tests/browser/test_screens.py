"""No screen has a serious accessibility violation. The `page` fixture sees to a clean console."""

import re

from playwright.sync_api import expect

from tests.browser import screens
from tests.browser.lab import Lab
from tests.live import ROOT

# Within the page, which is several times quicker than loading it again.
NAVIGATE = (
    "(address) => { history.pushState(null, '', address); dispatchEvent(new PopStateEvent('popstate')) }"
)


def lasting_violations(page):
    """An audit takes a while, so what arrives meanwhile can be judged half drawn. A real fault stays."""
    for _ in range(4):
        if not (found := screens.serious_violations(page)):
            break
    return found


def test_every_screen_passes_the_accessibility_audit(page, open_page, admin, live_site, clip):
    lab = Lab.seeded(live_site, clip, labels=True, calibration={"capture_fps": 30, "mm_per_px": 0.5})
    admin.call("POST", f"videos/{lab.video}/assignments/", frames=[0], assignee=admin.user["id"])
    admin.call("POST", f"projects/{lab.project}/datasets/", split_by="time", stretch_frames=10)
    [scan] = [job for job in admin.call("GET", f"projects/{lab.project}/jobs/") if job["kind"] == "scan"]
    visited, violations = set(), {}

    def audit(page, path, text):
        expect(page.get_by_role("main")).to_contain_text(text)
        screens.wait_until_loaded(page)
        visited.add(path.partition("?")[0])
        if found := lasting_violations(page):
            violations[page.url] = found

    stranger = open_page(url=live_site.url)
    for path, text in (("", "Sign in"), ("invitation?token=t&user=u", "Choose your password")):
        stranger.goto(f"/{path}")
        audit(stranger, path, text)
    session = admin.call("GET", "session/") | {"user": None, "needs_setup": True}
    stranger.route("**/api/session/", lambda route: route.fulfill(json=session))
    stranger.goto("/setup")
    audit(stranger, "setup", "Create the first account")

    page.goto("/mistyped")
    audit(page, "", "There is no such page")
    project = f"/projects/{lab.project}/"
    for base, texts in (("/", screens.SITE), (project, screens.PROJECT), (lab.url(), screens.VIDEO)):
        for path, text in texts.items():
            page.evaluate(NAVIGATE, base + path)
            audit(page, path, text)
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_be_visible()
    audit(page, "", "")
    running = scan | {"id": 0, "state": "running", "finished_at": None}
    page.route("**/jobs/0/", lambda route: route.fulfill(json=running))
    page.goto(f"{project}demo?job=0")
    audit(page, "demo", "Preparing the demo")

    assert not violations
    declarations = "".join(file.read_text() for file in ROOT.glob("frontend/src/screens/*/screen.ts"))
    assert visited == set(re.findall(r'path: "(.*?)"', declarations))
