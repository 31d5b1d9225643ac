"""A server started with --host, as a colleague reaches it: by a name, over plain http."""

import httpx
import pytest
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus

from tests.annotation.clips import write_clip
from tests.browser.lab import opened_dialog
from tests.live import ADMINISTRATOR, PASSWORD, LiveSite, wait_for


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """Without a compute worker, so that analyses stay in the queue."""
    folder = tmp_path_factory.mktemp("lab")
    (folder / "camera" / "Monday").mkdir(parents=True)
    for name in ("10 Hz.mp4", "20 Hz.mp4"):
        write_clip(folder / "camera" / "Monday" / name, count=5)
    env = {"GRANREVIEW_IMPORT_FOLDER": str(folder / "camera")}
    # Any address but the usual one counts as the network; this one still keeps the test to this machine.
    with LiveSite(folder, env, ["--host", "127.0.0.2", "--no-compute"]) as site:
        yield site


def test_a_colleague_signs_in_imports_from_the_server_and_starts_a_batch(site, open_page, tmp_path):
    admin = site.sign_in()
    project = admin.call("POST", "projects/", name="Drum")["id"]
    page = open_page(url=f"http://lab-server:{site.port}")
    page.goto(f"/projects/{project}")
    assert not page.evaluate("isSecureContext")
    page.get_by_label("User name").fill(ADMINISTRATOR)
    page.locator("[name=password]").fill(PASSWORD)
    page.keyboard.press("Enter")

    page.get_by_label("Files", exact=True).set_input_files(write_clip(tmp_path / "0 Hz.mp4", count=5))
    expect(page.get_by_role("article", name="0 Hz.mp4", exact=True)).to_be_visible()  # Told by the socket.
    page.get_by_role("button", name="From the server").click()
    opened_dialog(page).get_by_role("button", name="Monday").click()
    page.get_by_role("button", name="Add this whole folder").click()
    expect(page.get_by_role("article")).to_have_count(3)

    page.get_by_role("button", name="Analyse all").click()
    opened_dialog(page).get_by_role("checkbox", name="0 Hz.mp4", exact=True).uncheck()
    page.get_by_role("button", name="Start 2 analyses").click()
    batch = page.get_by_role("group", name="Analysing 2 videos")
    expect(batch).to_contain_text("2 to go")
    batch.get_by_role("button", name="Cancel").click()
    expect(batch).to_be_hidden()
    wait_for(
        lambda: all(job["finished_at"] for job in admin.call("GET", f"projects/{project}/jobs/")), "Cancel"
    )
    jobs = [run["job"] for run in admin.call("GET", f"projects/{project}/runs/")]
    assert [(job["title"], job["state"]) for job in jobs] == [
        ("Analysing 20 Hz.mp4", "cancelled"),
        ("Analysing 10 Hz.mp4", "cancelled"),
    ]

    page.goto("/log")
    expect(page.get_by_role("row", name="Became the first administrator")).to_contain_text(ADMINISTRATOR)


def test_another_sites_page_can_neither_write_nor_listen(site):
    admin, elsewhere = site.sign_in(), "http://elsewhere.example"
    project = admin.call("POST", "projects/", name="Mine")["id"]
    assert admin.post("projects/", json={"name": "Forged"}, headers={"Origin": elsewhere}).status_code == 403
    with httpx.Client(cookies=admin.cookies, trust_env=False) as without_the_token:
        assert without_the_token.post(f"{site.url}/api/projects/", json={"name": "Forged"}).status_code == 403
    for origin in (elsewhere, "null", f"http://127.0.0.2:{site.port + 1}"):
        with pytest.raises(InvalidStatus):
            admin.socket(f"/ws/projects/{project}/", origin=origin).close()


def test_the_policy_stops_a_script_that_got_into_a_page(site, browser):
    with browser.new_context() as context:
        page = context.new_page()
        page.goto(site.url)
        refused = page.evaluate(
            """() => new Promise((done) => {
                addEventListener("securitypolicyviolation", (event) => done(event.effectiveDirective));
                window.ran = done;
                document.body.append(Object.assign(document.createElement("script"), { text: "ran('it')" }));
            })"""
        )
    assert refused == "script-src-elem"
