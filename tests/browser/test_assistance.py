import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from annotation.formats.geometry import polygon_area_px2, polygon_centre_px
from tests.browser.bench import Bench, square
from tests.browser.lab import Lab, opened_dialog, stage_box, wait_for_picture

JOB_MS = 300_000


@pytest.fixture(scope="module")
def truth(clip):
    return pd.read_csv(clip / "truth.csv").query("visible > 0.99").set_index(["frame", "grain_id"])


@pytest.fixture(scope="module")
def shared_lab(live_site, admin, clip):
    return Lab.seeded(live_site, clip, labels=True)


@pytest.fixture
def labelled(page, admin, shared_lab):
    """On frame 0, which has the clip's true outlines. Tests draw on frames of their own."""
    return Bench(page, admin, shared_lab).open()


def centre_px(shape):
    return polygon_centre_px(np.array(shape["points"]))


def middle_grains(truth, frame, count):
    grains = truth.loc[frame]
    return grains.iloc[np.argsort(np.hypot(grains.x_px - 160, grains.y_px - 120))[:count]]


def test_retraining_tries_the_new_model_on_the_frame_in_hand(page, live_site, admin, clip):
    def shorten(route):
        route.continue_(post_data={"steps": 150} if route.request.method == "POST" else None)

    # A project of its own: training would learn from the frames that other tests leave half labelled.
    labelled = Bench(page, admin, Lab.seeded(live_site, clip, truth=None, labels=True)).open()
    labelled.page.route("**/models/", shorten)
    labelled.page.get_by_label("Frame", exact=True).fill("5")
    labelled.press("Enter")
    labelled.ready().tab("Assist")
    labelled.button("Train, then try it").click()
    expect(labelled.section("Model")).to_contain_text("Proposed", timeout=JOB_MS)
    assert {(shape["origin"], shape["proposal"]) for shape in labelled.saved(5)} == {("model", True)}
    labelled.button("Where the model is least sure").click()
    expect(labelled.button("Go to frame").first).to_be_visible(timeout=JOB_MS)

    everywhere = len(labelled.stored(5))
    labelled.tab("Label")
    labelled.button("Discard all").click()
    labelled.press("+", "+")
    labelled.button("How to propose").click()
    opened_dialog(page).get_by_label("Only what is in view").check()
    labelled.button("Propose all in view").click()
    expect(labelled.section("Proposals")).to_contain_text("to check", timeout=JOB_MS)
    box, zoom = stage_box(page), float(page.get_by_test_id("zoom").inner_text().rstrip("%")) / 100
    offsets_px = np.array([centre_px(shape) for shape in labelled.saved(5)]) - (160, 120)
    assert 0 < len(offsets_px) < everywhere
    assert (np.abs(offsets_px) <= np.array([box["width"], box["height"]]) / 2 / zoom + 1).all()


def test_a_click_or_a_box_outlines_a_grain_and_a_further_click_refines_it(page, admin, shared_lab, truth):
    clicked, boxed = middle_grains(truth, 1, 2).itertuples()
    bench = Bench(page, admin, shared_lab, 1).open()
    bench.press("s")
    bench.click((clicked.x_px, clicked.y_px))
    reach_px = 0.6 * boxed.diameter_px
    bench.drag((boxed.x_px - reach_px, boxed.y_px - reach_px), (boxed.x_px + reach_px, boxed.y_px + reach_px))
    bench.click((boxed.x_px, boxed.y_px), holding="Shift")
    expect(bench.saving).to_have_text("Saved", timeout=JOB_MS)
    for shape, grain in zip(bench.saved(), (clicked, boxed), strict=True):
        assert shape["origin"] == "click"
        assert centre_px(shape) == pytest.approx((grain.x_px, grain.y_px), abs=3)
        true_px2 = np.pi * grain.diameter_px**2 / 4
        assert polygon_area_px2(np.array(shape["points"])) == pytest.approx(true_px2, rel=0.2)
    assert admin.call("GET", f"{bench.path()}history/")[0]["summary"] == "Refined an outline"


def test_without_sam_the_tool_says_why_and_drawing_still_works(page, admin, shared_lab):
    answer = {"state": "unavailable", "detail": "Download the weights.", "encoded": False}
    page.route("**/assist/prepare/", lambda route: route.fulfill(json=answer))
    bench = Bench(page, admin, shared_lab, 2).open()
    bench.press("s")
    hint = page.get_by_role("status", name="Hint")
    expect(hint).to_have_text("Download the weights. Meanwhile, P draws by hand.")
    bench.press("c")
    bench.drag((50, 50), (70, 50))
    assert len(bench.saved()) == 1


def test_proposals_are_judged_one_by_one_or_all_at_once(page, admin, shared_lab):
    proposals = [square(20 + 50 * at, 20, 30, proposal=True, origin="sam") for at in range(4)]
    bench = Bench(page, admin, shared_lab, 3).open(*proposals)
    bench.press("]", "Enter", "Delete")
    assert [(shape["id"], shape["proposal"]) for shape in bench.saved()] == [
        ("s0", False),
        ("s2", True),
        ("s3", True),
    ]
    expect(bench.section("Proposals")).to_contain_text("2 proposals to check")
    bench.press("Shift+Enter")
    assert [(shape["origin"], shape["proposal"]) for shape in bench.saved()] == [("sam", False)] * 3


def test_frames_are_suggested_and_carried_labels_keep_their_identities(labelled, truth):
    labelled.tab("Assist")
    labelled.page.get_by_label("Frames apart").fill("19")
    labelled.button("One frame in every").click()
    expect(labelled.button("Go to frame")).to_have_text(["19", "38"])
    labelled.page.get_by_label("Frame to carry to").fill("7")
    labelled.button("Carry all").click()
    expect(labelled.section("Proposals")).to_contain_text("to check", timeout=JOB_MS)
    labelled.button("Accept all").click()
    carried = {shape["group_id"]: shape for shape in labelled.saved(7)}
    for grain in middle_grains(truth, 7, 5).itertuples():
        assert centre_px(carried[grain.Index]) == pytest.approx((grain.x_px, grain.y_px), abs=2)


def test_guided_marking_walks_through_the_frames_and_reports_the_markers_error(labelled, truth):
    page = labelled.page
    [grain] = middle_grains(truth, labelled.frame, 1).itertuples()
    labelled.click((grain.x_px, grain.y_px))
    labelled.tab("Assist")
    labelled.button("Mark the axes of 1 grain").click()
    opened_dialog(page).get_by_label("Interval").fill("0.4")
    labelled.press("Enter")
    expect(page.get_by_role("group", name="Mark 1 of")).to_be_visible(timeout=JOB_MS)
    [session] = labelled.client.call("GET", f"videos/{labelled.lab.video}/axis-sessions/")
    box = stage_box(page)
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    seen = set()
    page.route("**/steps/0/", lambda route: route.abort())
    for at, step in enumerate(session["steps"]):
        expect(page.get_by_role("group", name=f"Mark {at + 1} of")).to_be_visible()
        expect(page.get_by_role("status").filter(has_text="Drag along the long axis")).to_be_visible()
        wait_for_picture(page)
        assert float(page.get_by_test_id("zoom").inner_text().rstrip("%")) > 400
        angle = np.radians(truth.rotation_deg[step["frame"], grain.Index] + 4 * (step["frame"] in seen))
        seen.add(step["frame"])
        page.mouse.move(x - 120 * np.cos(angle), y + 120 * np.sin(angle))
        page.mouse.down()
        page.mouse.move(x + 120 * np.cos(angle), y - 120 * np.sin(angle))
        page.mouse.up()
        if at == 0:  # A mark that cannot be sent outlives the page.
            expect(page.get_by_title("Kept in this browser")).to_have_text("1 edit not saved")
            page.reload()
            expect(page.get_by_title("Kept in this browser")).to_have_text("1 edit not saved")
            page.unroute_all(behavior="ignoreErrors")
    expect(labelled.section("Result")).to_contain_text("2.8°")  # Two marks 4° apart.
    [line] = [shape for shape in labelled.stored(max(seen)) if shape["origin"] == "guided"]
    there = truth.loc[max(seen), grain.Index]
    assert line["group_id"] == grain.Index
    assert np.mean(line["points"], axis=0) == pytest.approx((there.x_px, there.y_px), abs=2)
    page.get_by_role("link", name="Compare with the analyses").click()
    expect(page.get_by_role("row", name="Truth")).to_contain_text(f"{len(seen)} of {len(seen)}")
    expect(page.get_by_role("row", name="Truth")).to_contain_text("0.0°")
