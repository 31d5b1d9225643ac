from PIL import Image
from playwright.sync_api import expect

from tests.annotation import clips


def test_bad_footage_says_why_and_numbered_images_become_a_video(page, admin, tmp_path):
    project = admin.call("POST", "projects/", name="Uploads")["id"]
    page.goto(f"/projects/{project}")
    (tmp_path / "cut.mp4").write_bytes(clips.write_clip(tmp_path / "whole.mp4").read_bytes()[:900])
    page.get_by_label("Files").set_input_files(tmp_path / "cut.mp4")
    expect(page.get_by_role("alert")).to_contain_text("cut.mp4")
    assert (
        admin.call("GET", f"projects/{project}/jobs/")[0]["error"] in page.get_by_role("alert").inner_text()
    )
    page.get_by_role("button", name="Dismiss").click()

    folder = tmp_path / "試験 1"
    folder.mkdir()
    for number in range(12):
        Image.fromarray(clips.picture(number)).save(folder / f"{number}.png")
    page.route("**/files/3/*", lambda route: route.abort(), times=1)  # A chunk that is lost is sent again.
    page.get_by_label("Folder").set_input_files(folder)
    page.get_by_role("button", name="Upload 12 files").click()
    video = page.get_by_role("article", name="試験 1")
    expect(video).to_contain_text("12 frames")
    expect(page.get_by_role("alert")).to_have_count(0)

    video.get_by_role("button", name="More for").click()
    page.get_by_role("menuitem", name="Move to the bin").click()
    expect(video).to_be_hidden()
    page.get_by_role("button", name="Restore").click()
    expect(video).to_be_visible()
