import numpy as np
import pytest
from playwright.sync_api import expect

from annotation.formats.geometry import polygon_area_px2
from annotation.formats.masks import encode_mask
from tests.browser.bench import Bench, square
from tests.browser.lab import Lab, opened_dialog
from tests.live import wait_for

FRAMES = iter(range(40))


@pytest.fixture(scope="module")
def shared_lab(live_site, admin, clip):
    return Lab.seeded(live_site, clip, truth=None)


@pytest.fixture
def bench(page, admin, shared_lab):
    """On a frame of its own."""
    return Bench(page, admin, shared_lab, next(FRAMES))


def near(points):
    return pytest.approx(np.array(points), abs=0.6)


def area_px2(shape):
    return polygon_area_px2(np.array(shape["points"]))


def test_polygons_by_click_and_by_drag(bench):
    bench.open().press("p")
    bench.click((20, 20), (80, 20), (99, 99))
    bench.press("Backspace")
    bench.click((60, 70))
    bench.press("Enter")
    bench.drag((120, 20), (180, 20), (180, 80), (120, 80), (120, 26))
    bench.click((200, 200), (220, 200), (220, 220))
    bench.press("Escape")
    clicked, traced = bench.saved()
    assert np.array(clicked["points"]) == near([(20, 20), (80, 20), (60, 70)])
    assert area_px2(traced) == pytest.approx(3600, rel=0.03)


def test_circles_rectangles_and_regions(bench):
    bench.open()
    for key, points in zip(
        "crg", ([(50, 50), (70, 50)], [(100, 30), (140, 60)], [(10, 10), (200, 150)]), strict=True
    ):
        bench.press(key)
        bench.drag(*points)
    bench.press("i")
    bench.click((20, 100), (60, 100), (40, 140), (20, 100))
    shapes = bench.saved()
    assert [(shape["shape_type"], shape["label"]) for shape in shapes] == [
        ("circle", "grain"),
        ("rectangle", "grain"),
        ("rectangle", "__region__"),
        ("polygon", "__ignore__"),
    ]
    assert np.array(shapes[0]["points"]) == near([(50, 50), (70, 50)])


def test_vertices_move_come_and_go_and_each_step_can_be_undone(bench):
    original = square(50.123456, 50, 100, extra={"description": "chipped", "score": 0.5})
    bench.open(original).click((100, 100))
    expect(bench.section("Selection")).to_contain_text("chipped")
    bench.drag((150, 150), (180, 170))
    bench.drag((100, 50), (100, 30))
    bench.click((50, 150), holding="Alt")
    [edited] = bench.saved()
    assert np.array(edited["points"]) == near([(50, 50), (100, 30), (150, 50), (180, 170)])
    assert (edited["points"][0], edited["extra"]) == (original["points"][0], original["extra"])
    bench.press(*["Control+z"] * 3)
    assert bench.saved()[0]["points"] == original["points"]
    bench.press(*["Control+Shift+z"] * 3)
    assert bench.saved()[0]["points"] == edited["points"]


def test_split_join_and_erase(bench):
    bench.open(square(40, 40, 100), square(200, 40, 20), square(240, 40, 20)).press("Alt+m")
    bench.drag((70, 30), (70, 150))
    assert [area_px2(shape) for shape in bench.saved()] == pytest.approx([7000, 400, 400, 3000], rel=0.03)
    bench.press("v")
    bench.click((100, 100), holding="Shift")
    bench.press("m", "e")
    bench.drag((190, 50), (270, 50))
    assert [area_px2(shape) for shape in bench.saved()] == pytest.approx([10_000], rel=0.001)


def test_a_box_selects_for_relabelling_flagging_and_deleting(bench):
    bench.open(*(square(20 + 50 * at, 20, 30) for at in range(4)))
    bench.drag((10, 10), (110, 60), holding="Shift")
    expect(bench.section("Selection")).to_contain_text("2 shapes")
    bench.press("o")
    bench.button("New class").click()
    opened_dialog(bench.page).get_by_role("textbox", name="Name").fill("<b>fines</b>")
    bench.press("Enter")
    expect(bench.page.get_by_role("dialog")).to_have_count(0)
    expect(bench.section("Classes")).to_contain_text("<b>fines</b>2")
    bench.click((135, 35))
    bench.press("Delete")
    found = [(shape["label"], shape["flags"]) for shape in bench.saved()]
    assert found == [*[("<b>fines</b>", {"occluded": True})] * 2, ("grain", {})]


def test_an_axis_is_proposed_or_drawn_and_shares_its_grains_id(bench):
    long = square(0, 0, 0) | {"points": [[20, 40], [140, 40], [140, 80], [20, 80]]}
    bench.open(long, square(200, 100, 60)).press("l")
    bench.click((40, 50))
    bench.drag((202, 102), (258, 158))
    first, second, proposed, drawn = bench.saved()
    assert (proposed["shape_type"], proposed["points"]) == ("line", [[20, 60], [140, 60]])
    assert np.array(drawn["points"]) == near([(202, 102), (258, 158)])
    assert proposed["group_id"] == first["group_id"] != second["group_id"] == drawn["group_id"]
    bench.press("v")
    bench.click((40, 45))
    bench.page.get_by_label("Grain number").fill("70")
    bench.press("Enter")
    assert [shape["group_id"] == 70 for shape in bench.saved()] == [True, False, True, False]


def test_a_polygon_can_be_drawn_by_keyboard_alone(bench):
    bench.open().press("p", ".", "Control+ArrowRight", ".", "Control+ArrowDown", ".", "Enter")
    [shape] = bench.saved()
    assert (len(shape["points"]), shape["points"][0]) == (3, [160, 120])
    bench.press("?")
    expect(bench.page.get_by_role("dialog")).to_contain_text("Click to outline")


def test_a_mask_shows_its_pixels_and_outlines_can_be_hidden(bench):
    mask = np.tri(60, dtype=bool)
    bench.open(
        square(0, 0, 0, shape_type="mask", points=[[10, 10], [69, 69]], extra={"mask": encode_mask(mask)})
    )
    scale = float(bench.page.get_by_test_id("zoom").inner_text().rstrip("%")) / 100
    assert wait_for(bench.inked, "the mask", 60) == pytest.approx(mask.sum() * scale**2, rel=0.05)
    bench.press("h")
    assert bench.inked() == 0
    bench.press("b")
    expect(bench.page.locator("canvas[data-order='0']")).not_to_have_css("filter", "none")


def test_after_a_pan_and_an_edit_the_canvas_is_as_if_drawn_afresh(bench):
    bench.open(*(square(x, y, 15) for x in range(0, 320, 20) for y in range(0, 240, 20))).press("+", "+")
    bench.inked()
    bench.drag((100, 100), (125, 90))
    bench.press("e")
    bench.drag((100, 100), (200, 130))
    panned = bench.inked()
    bench.press("h", "h")
    assert bench.inked() == pytest.approx(panned, rel=0.002)


def test_an_earlier_revision_is_looked_at_restored_and_undone(bench):
    bench.open(square(20, 20, 30), square(80, 20, 30)).press("Control+a", "Delete")
    assert bench.saved() == []
    bench.tab("History")
    bench.button("Added 2").click()
    looking = bench.page.get_by_role("status").filter(has_text="Looking at revision 1")
    expect(looking).to_be_visible()
    assert bench.inked() > 0
    assert bench.saved() == []
    bench.button("Restore revision 1").click()
    expect(bench.button("Restored revision 1")).to_be_visible()
    expect(looking).to_have_count(0)
    assert len(bench.saved()) == 2
    bench.press("Control+z")
    assert bench.saved() == []
