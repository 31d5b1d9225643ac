import re

import pytest
from playwright.sync_api import expect

from tests.browser.lab import Lab

KEEP_SOCKETS = """
window.sockets = [];
window.WebSocket = class extends WebSocket {
  constructor(url) { super(url); sockets.push(this); if (window.cut) this.close() }
};
"""


def test_training_survives_a_reload_and_can_be_cancelled(page, admin, live_site, clip):
    lab = Lab.seeded(live_site, clip, truth=None, labels=True)
    job = admin.call("POST", f"projects/{lab.project}/models/", name="Endless", steps=50_000)["job"]
    try:
        admin.job_when(job["id"], lambda job: job["losses"])
        page.goto(lab.url("train"))
        card = page.get_by_role("article", name="Endless")
        expect(card).to_contain_text(re.compile(r"of 50,000.* left"))

        def step():
            return int(re.search(r"([\d,]+) of 50,000", card.inner_text())[1].replace(",", ""))

        before = step()
        page.reload()
        expect(card.get_by_role("figure", name="Loss")).to_be_visible()
        after = step()
        assert after >= before
        expect(card).not_to_contain_text(f"· {after:,} of")
        card.get_by_role("button", name="Cancel").click()
        expect(card).to_contain_text("Cancelled")
        assert admin.call("GET", f"jobs/{job['id']}/")["state"] == "cancelled"
    finally:
        admin.post(f"jobs/{job['id']}/cancel/")


@pytest.mark.team_too
def test_a_dropped_socket_misses_nothing(page, admin, lab):
    page.add_init_script(KEEP_SOCKETS)
    page.goto(f"/projects/{lab.project}")
    expect(page.get_by_role("article", name="clip.mp4")).to_be_visible()
    page.wait_for_function("() => sockets.some((socket) => socket.readyState === WebSocket.OPEN)")
    page.evaluate("() => { window.cut = true; sockets.forEach((socket) => socket.close()) }")
    expect(page.get_by_role("status").filter(has_text="Reconnecting")).to_be_visible()
    admin.call("PATCH", f"videos/{lab.video}/", name="Renamed meanwhile")
    page.evaluate("() => { window.cut = false }")
    expect(page.get_by_role("article", name="Renamed meanwhile")).to_be_visible()
    expect(page.get_by_role("status").filter(has_text="Reconnecting")).to_be_hidden()
