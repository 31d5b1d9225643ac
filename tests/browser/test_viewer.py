import re

import pandas as pd
from playwright.sync_api import expect

from tests.browser.lab import Lab, picture_point, stage_box, wait_for_picture


def test_a_click_selects_the_grain_under_it_and_the_address_keeps_the_view(page, live_site, clip):
    lab = Lab.seeded(live_site, clip, calibration={"capture_fps": 30, "mm_per_px": 0.5})
    truth = pd.read_csv(clip / "truth.csv").query("grain_id == 7").set_index("frame")
    start, now = truth.loc[0], truth.loc[25]
    page.goto(lab.url("?frame=24"))
    expect(page.get_by_role("region", name="Grains")).to_contain_text(
        re.compile(r"In this frame\d.*Click a grain")
    )
    page.keyboard.press("d")
    expect(page.get_by_label("Frame", exact=True)).to_have_value("25")
    page.mouse.click(*picture_point(page, now.x_px, now.y_px))
    expect(page).to_have_url(re.compile(r"(?=.*frame=25)(?=.*track=7)"))

    page.reload()
    readout = page.get_by_role("region", name="Grain 7")
    moved_mm = 0.5 * ((now.x_px - start.x_px) ** 2 + (now.y_px - start.y_px) ** 2) ** 0.5
    expect(readout).to_contain_text(f"{moved_mm:.2f} mm")
    expect(readout).to_contain_text(
        f"{now.rotation_deg - start.rotation_deg:.1f}°".replace("-", "\N{MINUS SIGN}")
    )
    expect(readout).to_contain_text("0.833 s")

    plot = page.get_by_role("figure", name="Translation (mm)").locator(".u-over")
    plot.click(position={"x": 1, "y": 20})
    expect(page.get_by_label("Frame", exact=True)).to_have_value("0")


def test_the_viewer_works_by_keyboard_and_shows_notices(page, live_site, clip):
    notice = {"kind": "repeated_frames", "message": "A frame repeats the <b>one</b> before.", "frames": [12]}
    page.goto(Lab.seeded(live_site, clip, notices=[notice]).url())
    notices = page.get_by_role("region", name="Notices")
    expect(notices).to_contain_text(notice["message"])
    notices.get_by_role("button", name="12").click()
    expect(page.get_by_label("Frame", exact=True)).to_have_value("12")
    wait_for_picture(page)

    page.keyboard.press("n")
    expect(page.get_by_role("figure", name="Translation (px)")).to_be_visible()
    stage_box(page)  # The curves have taken room from the picture.
    fitted = page.get_by_test_id("zoom").inner_text()
    page.keyboard.press("+")
    expect(page.get_by_test_id("zoom")).not_to_have_text(fitted)
    page.keyboard.press("Escape")
    expect(page.get_by_role("figure")).to_have_count(0)
    page.keyboard.press("Space")
    expect(page.get_by_label("Frame", exact=True)).to_have_value("39")
    page.keyboard.press("?")
    expect(page.get_by_role("dialog")).to_contain_text("Play or pause")


def test_no_step_is_lost_while_a_slow_page_updates_its_address(page, lab):
    page.goto(lab.url())
    wait_for_picture(page)
    page.context.new_cdp_session(page).send("Emulation.setCPUThrottlingRate", {"rate": 10})
    for frame in range(1, 13):
        page.keyboard.press("d")
        # The next key comes as soon as the address has changed, while the page is still catching up with it.
        page.wait_for_function("(end) => location.search.endsWith(end)", arg=f"frame={frame}", polling=20)
    expect(page).to_have_url(re.compile("frame=12"))
    expect(page.get_by_label("Frame", exact=True)).to_have_value("12")


def test_missing_rotation_is_explained(page, live_site, clip, tmp_path):
    truth = pd.read_csv(clip / "truth.csv").assign(rotation_sd_deg=0.2)
    missing = truth.eval("grain_id == 8 or (grain_id == 7 and 10 <= frame <= 20 and frame != 15)")
    truth.loc[missing, "rotation_sd_deg"] = None
    truth.to_csv(tmp_path / "holes.csv")
    lab = Lab.seeded(live_site, clip, truth=str(tmp_path / "holes.csv"))
    page.goto(lab.url("?frame=12&track=7"))
    readout = page.get_by_role("region", name="Grain 7")
    expect(readout).to_contain_text("measured in 10 of 40 frames")
    expect(readout).to_contain_text("Not in this frame")
    for screen in ("?track=8", "review?track=8"):
        page.goto(lab.url(screen))
        expect(page.get_by_role("figure", name="Rotation (°)")).to_contain_text("No rotation could be")
