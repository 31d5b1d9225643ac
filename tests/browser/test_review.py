"""The reviewer's job, on a run with a swap and a break planted in it."""

import json
import pickle
import re

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from inference.engine.chains.chain import turned
from tests.browser.lab import Lab, opened_dialog, picture_point, wait_for_picture
from tests.inference.engine.chains import fixtures
from tests.inference.review.desk import flawed_tables
from tests.live import PATIENCE_S

scene = fixtures.scene

JOB_MS = 1000 * PATIENCE_S


@pytest.fixture
def flawed(live_site, admin, scene, tmp_path):
    (file := tmp_path / "tables.pickle").write_bytes(pickle.dumps(flawed_tables(scene)))
    seed = f"from tests.inference.review.desk import seed_project as s; s(*{(str(scene.clip), str(file))})"
    lab = Lab(*json.loads(live_site.python(seed)))
    admin.finished(admin.call("GET", f"projects/{lab.project}/jobs/")[0])
    return lab


@pytest.fixture
def truth(scene):
    return scene.tables().poses.set_index(["track_id", "frame"]).sort_index()


def opened(page, lab, search=""):
    page.goto(lab.url(f"review{search}"))
    expect(page.get_by_role("tab", name="Suspects 2")).to_be_visible()
    wait_for_picture(page)
    return page


def done(page, summary, timeout=None):
    expect(page.get_by_role("status", name="Latest change")).to_contain_text(summary, timeout=timeout)


def selected(page, track):
    expect(page.get_by_role("heading", name=f"Track {track}", exact=True)).to_be_visible()


@pytest.mark.team_too
def test_a_swap_is_fixed_with_one_key_approved_and_found_corrected_in_the_download(
    page, flawed, scene, truth
):
    a, b, *_ = scene.inner_tracks()
    opened(page, flawed)
    page.get_by_role("button", name=re.compile("Likely swap")).click()
    expect(page.get_by_test_id("reason")).to_contain_text(f"Tracks {a} and {b} trade places at frame 20")
    expect(page.get_by_alt_text("The grains before and after")).to_have_js_property("naturalHeight", 192)
    expect(page.get_by_role("figure", name="Rotation (°)")).to_contain_text(str(b))
    page.keyboard.press("Enter")
    expect(page.get_by_test_id("reason")).to_contain_text("ends at frame 29")
    page.keyboard.press("Enter")
    expect(page.get_by_text("No open suspects", exact=True)).to_be_visible()

    page.keyboard.press("Shift+V")
    page.get_by_role("button", name="Check the sample").click()
    expect(page.get_by_role("dialog")).to_have_count(0)
    for place in range(1, 21):
        expect(page.get_by_text(f"{place} of 20", exact=True)).to_be_visible()
        page.keyboard.press("v")
    expect(page.get_by_text(re.compile(r"0 of 20\schains were wrong.*at most \d"))).to_be_visible()
    page.keyboard.press("Enter")
    chains = truth.index.levels[0].size
    expect(page.get_by_role("region", name="Progress")).to_contain_text(
        f"{chains} of {chains} chains approved"
    )
    page.get_by_role("button", name="Sign off").click()
    page.get_by_role("dialog").get_by_role("button", name="Sign off").click()
    expect(page.get_by_text("Signed off by admin")).to_be_visible()
    expect(page.get_by_role("button", name="Swap two tracks")).to_be_disabled()

    page.get_by_label("More for this run").click()
    with page.expect_download() as download:
        page.get_by_role("menuitem", name="Download CSV").click()
    rows = pd.read_csv(download.value.path()).set_index(["track_id", "frame"]).sort_index()
    true = truth.loc[rows.index]
    assert len(rows) == len(truth) - 2
    assert np.hypot(rows.x_px - true.x_px, rows.y_px - true.y_px).max() < 1
    assert np.abs(rows.rotation_deg - true.angle_deg).max() < 2


@pytest.mark.team_too
def test_two_reviewers_see_each_other_and_a_clash_is_explained(
    page, open_page, live_site, flawed, scene, truth
):
    a, b, *_ = scene.inner_tracks()
    other = opened(
        open_page(live_site.add_person("second", flawed.project, "reviewer")), flawed, f"?frame=30&track={a}"
    )
    other.keyboard.press("Shift+Delete")
    expect(other.get_by_text("Changes frames 30–59.")).to_be_visible()

    opened(page, flawed, "?frame=20")
    page.keyboard.down("Shift")
    for track in (a, b):
        page.mouse.click(*picture_point(page, *truth.loc[(track, 20), ["x_px", "y_px"]], (400, 300)))
    page.keyboard.up("Shift")
    page.keyboard.press("x")
    expect(page.get_by_text("Changes frames 20–59. The pictures confirm it.")).to_be_visible()
    page.keyboard.press("Enter")
    expect(other.get_by_role("tab", name="Suspects 1")).to_be_visible()
    other.keyboard.press("Enter")
    expect(other.get_by_text(re.compile(f"admin changed track {a} .*Swap tracks"))).to_be_visible()

    other.keyboard.press("v")
    done(page, f"Approve track {a}")
    other.keyboard.press("Alt+m")
    expect(other.get_by_text("this makes that stale")).to_be_visible()
    other.keyboard.press("Enter")
    expect(other.get_by_text("The track has been edited since.")).to_be_visible()
    other.reload()
    expect(other.get_by_role("button", name=f"Undo: Split track {a}")).to_be_enabled()
    other.keyboard.press("Control+z")
    expect(other.get_by_text(re.compile(r"^1 of \d+\schains approved"))).to_be_visible()


def test_the_table_comments_links_and_adding_a_grain(page, flawed, scene, truth):
    *_, grain = scene.inner_tracks()
    opened(page, flawed, "?frame=12")
    page.get_by_role("tab", name="Tracks").click()
    page.get_by_role("button", name="Frames", exact=True).click()
    expect(page.get_by_role("button", name=re.compile(r"^Track \d+ ")).first).to_contain_text("28")
    page.get_by_label("Id or class").fill(str(grain))
    page.keyboard.press("Enter")
    expect(page.get_by_alt_text("The grain from its first frame")).to_have_js_property("naturalWidth", 576)
    page.keyboard.press("c")
    opened_dialog(page).get_by_role("textbox", name="Comment").fill("<b>chipped</b>")
    page.keyboard.press("Enter")
    page.get_by_role("tab", name="Comments 1").click()
    expect(page.get_by_text(f"Track {grain}, frame 12<b>chipped</b>")).to_be_visible()

    zoom = page.get_by_test_id("zoom").inner_text()
    page.get_by_label("More for this run").click()
    page.get_by_role("menuitem", name="Link to this view").click()
    page.goto(page.get_by_role("dialog").get_by_role("textbox").input_value())
    selected(page, grain)
    expect(page.get_by_label("Frame", exact=True)).to_have_value("12")
    wait_for_picture(page)
    shown = page.get_by_test_id("zoom").inner_text()
    assert int(shown[:-1]) == pytest.approx(int(zoom[:-1]), rel=0.05)

    for key in ("0", "Delete", "Enter"):
        page.keyboard.press(key)
    done(page, f"Delete track {grain}")
    page.keyboard.press("s")
    pose = truth.loc[grain, :].loc[12]
    rim = complex(pose.x_px, pose.y_px) + turned(scene.tables().outlines[grain][::3], pose.angle_deg)
    for index, point in enumerate(rim):
        page.mouse.move(*picture_point(page, point.real, point.imag, (400, 300)))
        index or page.mouse.down()
    page.mouse.up()
    page.keyboard.press("Enter")
    done(page, re.compile(r"Add track \d+, followed through frames 0–59"), JOB_MS)


def test_a_missed_grain_is_added_with_one_click(page, flawed, scene, truth):
    *_, grain = scene.inner_tracks()
    opened(page, flawed, f"?frame=12&track={grain}")
    selected(page, grain)
    for key in ("0", "Delete", "Enter"):
        page.keyboard.press(key)
    done(page, f"Delete track {grain}")
    page.keyboard.press("s")
    with page.expect_response(re.compile("assist/outline"), timeout=JOB_MS) as outline:
        page.mouse.click(*picture_point(page, *truth.loc[(grain, 12), ["x_px", "y_px"]], (400, 300)))
    assert outline.value.ok
    expect(page.get_by_role("button", name="Apply")).to_be_enabled()
    page.keyboard.press("Enter")
    done(page, re.compile(r"Add track \d+, followed through frames 0–59"), JOB_MS)
