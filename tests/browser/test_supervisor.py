"""A supervisor calibrates, reads the results, validates them and takes a report away."""

import re

import pandas as pd
import pytest
from playwright.sync_api import expect
from pypdf import PdfReader

from inference.engine.simulate import SimulateOptions, simulate
from tests.browser.lab import Lab, choose, opened_dialog, picture_point
from tests.live import PATIENCE_S

CALIBRATED = {"mm_per_px": 0.5, "capture_fps": 30}


@pytest.fixture(scope="module")
def turntable(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turntable")
    simulate(folder, SimulateOptions("turntable", 320, 240, frames=40, grain_px=30, grains=20))
    return folder


def saved_calibration(admin, lab):
    return admin.call("GET", f"videos/{lab.video}/")["calibration"]


def test_a_clock_and_a_clicked_length_reach_the_results(page, admin, live_site, turntable):
    lab = Lab.seeded(live_site, turntable)
    page.goto(lab.url("calibrate"))
    page.get_by_role("textbox", name="Capture rate").press_sequentially("240")
    page.get_by_role("textbox", name="Drive frequency").fill("130")
    expect(page.get_by_role("alert").filter(has_text="half the capture rate")).to_be_visible()
    page.get_by_role("textbox", name="Drive frequency").clear()
    page.get_by_role("radiogroup").get_by_text("Length", exact=True).click()
    for x_px in (60, 200):
        page.mouse.click(*picture_point(page, x_px, 100))
    page.mouse.down()
    page.mouse.move(*picture_point(page, 260, 100), steps=3)
    page.mouse.up()
    expect(page.get_by_role("button", name="Save", exact=True)).to_be_disabled()
    page.get_by_label("Length (mm)").press_sequentially("50,5")
    page.get_by_role("button", name="Range and region").click()
    page.get_by_role("button", name="Mark: Region").click()
    for corner in [(20, 5), (300, 5), (300, 215), (20, 215)]:
        page.mouse.click(*picture_point(page, *corner))
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as revision 1")).to_be_visible()
    calibration = saved_calibration(admin, lab)
    assert calibration["ruler"]["length_mm"] == 50.5 and len(calibration["region_px"]) == 4
    assert [x for x, _ in calibration["ruler"]["points_px"]] == pytest.approx([60, 260], abs=0.5)

    page.get_by_role("navigation", name="Screens").get_by_role("link", name="Report").click()
    expect(page.get_by_role("definition").get_by_text("96°/s", exact=True)).to_be_visible()
    expect(page.get_by_role("figure", name="Speed (mm/s)")).to_be_visible()
    page.get_by_role("radiogroup", name="Group").get_by_text("By size").click()
    expect(page).to_have_url(re.compile("by=size"))
    page.reload()
    expect(page.get_by_role("figure", name="Speed (mm/s)")).to_contain_text("Up to")


def test_validation_and_a_dem_comparison(page, admin, live_site, turntable):
    lab = Lab.seeded(live_site, turntable, calibration=CALIBRATED)
    page.goto(lab.url("report?tab=validation"))
    page.get_by_role("button", name="Enter a turntable's speed").click()
    opened_dialog(page).get_by_role("textbox", name="Speed").fill("10")
    page.get_by_role("dialog").get_by_role("button", name="Compare").click()
    expect(page.get_by_role("row", name="E_T, E_R")).to_contain_text("20%")

    page.get_by_role("tab", name="DEM comparison").click()
    page.get_by_label("DEM trajectories").set_input_files(turntable / "truth.csv")
    opened_dialog(page)
    for field, choice in (("Unit of length", "mm"), ("Unit of angle", "deg")):
        choose(page, field, re.compile(f"^{choice}$"))
    page.get_by_role("dialog").get_by_role("button", name="Compare").click()
    cells = page.get_by_role("row", name="Mean angular velocity").get_by_role("cell")
    expect(cells).to_have_text(["Mean angular velocity", "12°/s", "12°/s"])


def test_a_draft_and_then_an_issued_report(page, admin, live_site, turntable):
    lab = Lab.seeded(live_site, turntable, calibration=CALIBRATED)

    def download(row):
        link = page.get_by_role("row", name=row).get_by_role("link", name="Download")
        expect(link).to_be_visible(timeout=1000 * PATIENCE_S)
        with page.expect_download() as waiting:
            link.click()
        return waiting.value.path()

    page.goto(lab.url("report?tab=downloads"))
    page.get_by_role("button", name="New report").click()
    page.get_by_role("button", name="Make the draft").click()
    assert all("DRAFT" in each.extract_text() for each in PdfReader(download("clip draft.pdf")).pages)

    # A review waits for the search for suspects.
    for job in admin.call("GET", f"projects/{lab.project}/jobs/"):
        admin.finished(job)
    verdict = {"tracks": [3, 4], "state": "approved", "revision": 0, "calibration_revision": 1}
    admin.call("POST", f"runs/{lab.run}/review/verdicts/", **verdict)
    page.goto(f"/projects/{lab.project}/reports")
    page.get_by_role("button", name="New report").click()
    page.get_by_role("checkbox", name="PDF").uncheck()
    page.get_by_role("checkbox", name="CSV").check()
    page.get_by_role("button", name="Issue the report").click()
    assert set(pd.read_csv(download("Issued")).track_id) == {3, 4}

    page.get_by_role("link", name="Dashboard").click()
    expect(page.get_by_text("2 approved and 0 rejected of 20")).to_be_visible()
    expect(page.get_by_role("figure", name="Speed (mm/s)")).to_be_visible()
