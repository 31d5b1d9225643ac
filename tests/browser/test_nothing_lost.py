import pytest
from playwright.sync_api import expect

from tests.browser.bench import Bench, square
from tests.browser.lab import Lab, picture_point
from tests.live import PASSWORD

EDITS = "**/edits/"


@pytest.fixture(scope="module")
def shared_lab(live_site, admin, clip):
    return Lab.seeded(live_site, clip, truth=None)


def summaries(bench):
    return [step["summary"] for step in reversed(bench.client.call("GET", f"{bench.path()}history/"))]


@pytest.mark.team_too
def test_two_people_see_each_other_and_a_clash_keeps_both_versions(open_page, live_site, admin, shared_lab):
    colleague = live_site.add_person("second-annotator", shared_lab.project)
    first = Bench(open_page(admin), admin, shared_lab, 1).open(square(50, 50, 100))
    second = Bench(open_page(colleague), colleague, shared_lab, 1).open()
    first.press("c")
    first.drag((250, 50), (270, 50))
    expect(second.section("Classes")).to_contain_text("grain2")

    second.page.route(EDITS, lambda route: route.abort())
    second.click((100, 100))
    second.drag((50, 50), (30, 30))
    first.press("v")
    first.click((100, 100))
    first.drag((150, 150), (180, 180))
    first.saved()
    second.page.unroute(EDITS)
    for bench in (first, second):
        expect(bench.page.get_by_role("alert")).to_contain_text("Two versions of one shape")
    theirs, _, rival = second.saved()
    assert (round(theirs["points"][2][0]), round(rival["points"][0][0])) == (180, 30)

    first.button("Keep second-annotator's").click()
    expect(second.page.get_by_role("alert")).to_have_count(0)
    assert [(shape["points"], shape["rival_of"]) for shape in first.saved()[1:]] == [(rival["points"], None)]


def test_many_clashes_are_settled_at_once(page, live_site, admin, shared_lab):
    bench = Bench(page, admin, shared_lab, 5).open(*(square(20 + 50 * at, 20, 30) for at in range(3)))
    colleague = live_site.add_person("offline-annotator", shared_lab.project)
    bench.press("Control+a", "Alt+ArrowRight")
    assert [shape["points"][0] for shape in bench.saved()] == [[21, 20], [71, 20], [121, 20]]
    stale = [{"id": f"s{at}", "base": "seed", "shape": square(20 + 50 * at, 60, 30)} for at in range(3)]
    colleague.call("POST", f"{bench.path()}edits/", batch="late", edits=stale)

    expect(page.get_by_role("alert")).to_contain_text("Two versions of one shape (1 of 3)")
    page.get_by_label("The same for all 3").check()
    bench.button("Keep offline-annotator's").click()
    expect(page.get_by_role("alert")).to_have_count(0)
    kept = [(shape["points"][0], shape["rival_of"]) for shape in bench.saved()]
    assert kept == [([20, 60], None), ([70, 60], None), ([120, 60], None)]
    bench.press("Control+z")
    assert len(bench.saved()) == 6


@pytest.mark.team_too
def test_edits_made_while_the_server_is_down_outlive_the_page_and_are_sent_once(
    page, live_site, admin, shared_lab
):
    bench = Bench(page, admin, shared_lab, 2).open()
    page.wait_for_load_state("networkidle")  # The neighbouring frames have been fetched.
    live_site.stop()
    try:
        bench.press("r")
        bench.drag((20, 20), (80, 60))
        bench.press("o", "l")
        bench.click((30, 30))
        bench.unsaved(3)
        bench.button("not saved").click()
        expect(page.get_by_role("dialog").get_by_text("kept in this browser")).to_be_visible()
        page.goto("about:blank")
    finally:
        live_site.start()
    with page.expect_response(EDITS):
        page.goto("/")  # Any screen sends them.
    grain, axis = bench.open().saved()
    assert (grain["flags"], grain["group_id"]) == ({"occluded": True}, axis["group_id"])
    assert len(summaries(bench)) == 3


def test_an_edit_whose_answer_was_lost_is_not_applied_again_after_a_reload(page, admin, shared_lab):
    bench = Bench(page, admin, shared_lab, 3).open()
    page.route(EDITS, lambda route: (route.fetch(), route.abort()))
    bench.press("c")
    bench.drag((50, 50), (70, 50))
    bench.unsaved(1)
    page.reload()
    bench.unsaved(1)
    page.unroute_all(behavior="ignoreErrors")
    assert len(bench.saved()) == 1
    assert summaries(bench) == ["Drew a circle"]


def test_an_edit_made_after_the_login_expired_is_sent_after_signing_in(
    open_page, live_site, admin, shared_lab
):
    page = open_page(live_site.add_person("timed-out", shared_lab.project))
    bench = Bench(page, admin, shared_lab, 4).open()
    bench.press("c")
    centre, rim = picture_point(page, 50, 50), picture_point(page, 70, 50)
    # In mid-stroke: any earlier, and a prefetch may bring up the dialog before there is a stroke to lose.
    page.mouse.move(*centre)
    page.mouse.down()
    page.context.clear_cookies(name="granreview_session")
    page.mouse.move(*rim)
    page.mouse.up()
    bench.unsaved(1)
    expect(page.get_by_role("dialog", name="Sign in again")).to_be_visible()
    page.reload()
    expect(page.get_by_role("heading", name="Sign in", exact=True)).to_be_visible()
    page.get_by_label("User name").fill("timed-out")
    page.get_by_role("textbox", name="Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    assert [shape["shape_type"] for shape in bench.saved()] == ["circle"]
