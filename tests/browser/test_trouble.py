"""What a screen says when it cannot show what was asked for. None may pass for an empty or another one."""

from playwright.sync_api import expect

from tests.browser import screens
from tests.browser.lab import wait_for_picture


def refuse(route):
    route.fulfill(status=503, json={"detail": "The server is busy."})


def test_what_is_gone_or_closed_says_so_and_leads_on(open_page, live_site, admin, lab):
    page = open_page(live_site.add_person("linked", lab.project))
    main = page.get_by_role("main")
    page.goto(lab.url(f"report?run={lab.run + 10**6}"))
    expect(main).to_contain_text(f"Analysis {lab.run + 10**6} is not here")
    page.get_by_role("link", name="View", exact=True).click()
    wait_for_picture(page)

    page.goto(f"/projects/{lab.project}/settings")
    expect(main).to_contain_text("This page is for supervisors")
    admin.call("DELETE", f"videos/{lab.video}/")
    page.goto(lab.url())
    expect(main).to_contain_text("This footage is in the bin")
    screens.wait_until_loaded(page)
    assert not screens.serious_violations(page)
    page.get_by_role("link", name="Back to the project").click()
    expect(page.get_by_role("heading", name="Footage", exact=True)).to_be_visible()


def test_a_failed_request_is_not_taken_for_an_empty_list(page, lab):
    # A socket that opens, or an event, would load it again unasked.
    page.add_init_script("window.WebSocket = class { close() {} }")
    page.route("**/runs/?*", refuse)
    page.goto(lab.url())
    expect(page.get_by_role("main")).to_contain_text("This could not be loaded")
    page.unroute("**/runs/?*")
    page.get_by_role("button", name="Incomplete: load again").click()
    expect(page.get_by_role("link", name="Download CSV")).to_be_visible()
    expect(page.get_by_role("button", name="Incomplete: load again")).to_be_hidden()


def test_leaving_an_unsaved_calibration_asks_first(page, lab):
    page.goto(lab.url("calibrate"))
    page.get_by_role("textbox", name="Capture rate").fill("240")
    expect(page.get_by_role("button", name="Discard")).to_be_enabled()
    analyse = page.get_by_role("navigation", name="Screens").get_by_role("link", name="Analyse")
    analyse.click()
    page.get_by_role("dialog").get_by_role("button", name="Cancel").click()
    expect(page.get_by_role("textbox", name="Capture rate")).to_have_value("240")
    analyse.click()
    page.get_by_role("button", name="Leave without saving").click()
    expect(page.get_by_role("heading", name="Analyse", exact=True)).to_be_visible()
