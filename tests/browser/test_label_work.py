import json
import re
import shutil
import zipfile

import numpy as np
import pytest
import tifffile
from playwright.sync_api import expect
from scipy.spatial import KDTree

from annotation.formats.converting import convert
from tests.browser.bench import Bench
from tests.browser.lab import Lab, choose, opened_dialog
from tests.live import wait_for


def test_a_frame_is_assigned_submitted_returned_with_a_comment_and_accepted(
    page, open_page, live_site, admin, lab
):
    person = live_site.add_person("assigned-annotator", lab.project)
    page.goto(f"/projects/{lab.project}/work")
    expect(page.get_by_role("heading", name="Nothing here")).to_be_visible()
    page.get_by_role("button", name="Assign frames").click()
    opened_dialog(page).get_by_role("textbox", name="Frames").fill("5-15 every 10")
    choose(page, "To", "assigned-annotator")
    page.get_by_role("button", name="Assign", exact=True).click()

    annotator, reviewer = Bench(open_page(person), person, lab, 5), Bench(page, admin, lab, 5)
    annotator.page.goto(f"/projects/{lab.project}/work")
    annotator.page.get_by_role("link", name="Start with the first").click()
    annotator.ready().press("c")
    annotator.drag((50, 50), (70, 50))
    annotator.press("Control+Enter")
    status = annotator.page.get_by_test_id("frame-status")
    expect(status).to_have_text("Submitted")

    page.get_by_role("link", name="Start with the first").click()
    reviewer.ready().button("Return").click()
    reviewer.click((200, 100))
    expect(page.get_by_role("textbox", name="Comment")).to_be_focused()
    page.keyboard.type("Missed one here")
    reviewer.press("Enter")
    expect(page.get_by_label("Resolved")).to_be_visible()
    reviewer.button("Return").click()
    expect(status).to_have_text("Returned")
    expect(page.get_by_test_id("frame-status")).to_have_text("Returned")
    [comment] = admin.call("GET", f"{reviewer.path()}comments/")
    assert (comment["x_px"], comment["y_px"]) == pytest.approx((200, 100), abs=0.6)

    annotator.tab("Comments (1)")
    expect(annotator.page.get_by_role("article")).to_contain_text("Missed one here")
    annotator.page.get_by_label("Resolved").click()
    expect(annotator.page.get_by_label("Resolved")).to_be_checked()
    annotator.button("Submit for review").click()
    reviewer.button("Accept frame").click()
    expect(status).to_have_text("Accepted")
    annotator.page.get_by_role("link", name="Next in my queue (1)").click()
    expect(annotator.page.get_by_label("Frame", exact=True)).to_have_value("15")


def test_an_import_names_its_problems_and_asks_before_it_overwrites(page, live_site, admin, clip, tmp_path):
    lab = Lab.seeded(live_site, clip, truth=None, labels=True)
    (tmp_path / "broken.json").write_text('{"shapes": [')
    page.goto(f"/projects/{lab.project}/labels?video={lab.video}")
    page.get_by_label("Files", exact=True).set_input_files(
        [*(clip / "labels").glob("*.json"), tmp_path / "broken.json"]
    )
    expect(page.get_by_text("1 file could not be used")).to_be_visible()
    page.reload()
    expect(page.get_by_role("cell", name="broken.json").first).to_be_visible()
    before = admin.call("GET", f"videos/{lab.video}/labelled-frames/")
    start = page.get_by_role("button", name=re.compile(r"^Import \d"))
    page.get_by_label("Go on without").check()
    expect(start).to_be_disabled()
    page.get_by_label("Add to them").check()
    start.click()
    expect(page.get_by_role("status", name="Imported")).to_be_visible()
    after = admin.call("GET", f"videos/{lab.video}/labelled-frames/")
    assert [row["shape_count"] for row in after] == [2 * row["shape_count"] for row in before]


def test_each_format_comes_back_in_as_a_folder_a_file_or_a_zip(page, live_site, admin, clip, tmp_path):
    lab = Lab.seeded(live_site, clip, truth=None, labels=True)

    def boxes_px():
        """Of each grain on each labelled frame."""
        found = {}
        for frame in (row["frame"] for row in admin.call("GET", f"videos/{lab.video}/labelled-frames/")):
            outlines = [shape["points"] for shape in Bench(page, admin, lab, frame).stored()]
            found[frame] = [(*np.min(points, axis=0), *np.max(points, axis=0)) for points in outlines]
        return found

    original = boxes_px()
    page.goto(f"/projects/{lab.project}/labels")
    with page.expect_download() as download:
        page.get_by_role("button", name="Export", exact=True).click()
    shutil.unpack_archive(download.value.path(), tmp_path / "labelme", "zip")
    for name in ("coco", "ytvis", "mot"):
        convert(tmp_path / "labelme", name, tmp_path / name)
        shutil.make_archive(tmp_path / name, "zip", tmp_path / name)
    for name in ("labelme", "coco/annotations.json", "ytvis.zip", "mot.zip"):
        page.get_by_label("Folder" if name == "labelme" else "Files", exact=True).set_input_files(
            tmp_path / name
        )
        page.get_by_label("Replace them").check()
        page.get_by_role("button", name=f"Import {sum(map(len, original.values()))} shapes").click()
        page.get_by_role("status", name="Imported").get_by_role("button", name="Import more").click()
        imported = boxes_px()
        assert imported.keys() == original.keys(), name
        for frame, expected in original.items():
            distances_px, _ = KDTree(imported[frame]).query(expected)
            assert len(imported[frame]) == len(expected) and distances_px.max() < 0.02, name
    assert {shape["shape_type"] for shape in Bench(page, admin, lab).stored()} == {"rectangle"}


def test_a_dataset_is_frozen_with_a_crop_and_exported_in_each_format(page, live_site, admin, clip):
    lab = Lab.seeded(live_site, clip, truth=None, labels=True)
    page.goto(f"/projects/{lab.project}/datasets")
    page.get_by_role("button", name="New dataset").click()
    opened_dialog(page).get_by_label("Crop every frame").check()
    page.get_by_label("Right (px)").fill("200")
    page.get_by_role("button", name="Freeze").click()
    expect(page.get_by_role("article")).to_contain_text("8:1:1, by stretches")
    page.get_by_role("article").get_by_role("button", name="Export").click()
    found = {}
    for name in ("LabelMe", "COCO", "YouTube-VIS", "MOT"):
        page.get_by_role("radio", name=name).check()
        with page.expect_download() as download:
            page.get_by_role("dialog").get_by_role("button", name="Export").click()
        with zipfile.ZipFile(download.value.path()) as archive:
            files = [
                file for file in archive.namelist() if "train" in file and file.endswith((".json", "gt.txt"))
            ]
            found[name] = archive.read(files[0])
    assert json.loads(found["LabelMe"])["imageWidth"] == 200
    assert json.loads(found["COCO"])["images"][0]["width"] == 200
    assert json.loads(found["YouTube-VIS"])["videos"][0]["width"] == 200
    assert found["MOT"].count(b",") > 8


def test_a_dim_16_bit_stack_is_brightened_from_its_full_depth(page, admin, tmp_path):
    ramp = np.tile(np.linspace(0, 500, 320).astype(np.uint16), (2, 240, 1))
    ramp[:, 0, 0] = 65535
    tifffile.imwrite(tmp_path / "dim.tif", ramp, photometric="minisblack")
    project = admin.call("POST", "projects/", name="Dim")["id"]
    page.goto(f"/projects/{project}")
    page.get_by_label("Files", exact=True).set_input_files(tmp_path / "dim.tif")
    [video] = wait_for(lambda: admin.call("GET", f"projects/{project}/videos/"), "the stack")
    bench = Bench(page, admin, Lab(project, video["id"], None)).open()
    bench.press("b")
    greys = """(canvas) => {
      const row = canvas.getContext("2d").getImageData(0, canvas.height / 2, canvas.width, 1);
      return new Set(row.data).size;
    }"""
    wait_for(lambda: page.locator("canvas[data-order='0']").evaluate(greys) > 100, "finer greys", 60)
    answer = {"state": "ready", "detail": "", "encoded": True}
    page.route("**/assist/prepare/", lambda route: route.fulfill(json=answer))
    with page.expect_request("**/assist/prepare/") as asked:
        bench.press("s")
    assert 400 < asked.value.post_data_json["levels"][1] < 1100  # SAM is to see the same.
