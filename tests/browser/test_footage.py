import os

import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.annotation import clips
from tests.browser.lab import opened_dialog

CHUNK_BYTES = 8 * 2**20


def test_bad_footage_says_why_and_numbered_images_become_a_video(page, admin, tmp_path):
    project = admin.call("POST", "projects/", name="Uploads")["id"]
    page.goto(f"/projects/{project}")
    (tmp_path / "cut.mp4").write_bytes(clips.write_clip(tmp_path / "whole.mp4").read_bytes()[:900])
    page.get_by_label("Files", exact=True).set_input_files(tmp_path / "cut.mp4")
    failure = page.get_by_role("alert", name="Reading cut.mp4 failed")
    expect(failure).to_be_visible()
    expect(failure).to_contain_text(admin.call("GET", f"projects/{project}/jobs/")[0]["error"])
    failure.get_by_role("button", name="Dismiss").click()

    folder = tmp_path / "試験 1"
    folder.mkdir()
    for number in range(12):
        Image.fromarray(clips.picture(number)).save(folder / f"{number}.png")
    page.route("**/files/3/*", lambda route: route.abort(), times=1)  # A chunk that is lost is sent again.
    page.get_by_label("Folder", exact=True).set_input_files(folder)
    opened_dialog(page).get_by_role("button", name="Upload 12 files").click()
    video = page.get_by_role("article", name="試験 1")
    expect(video).to_contain_text("12 frames")
    expect(page.get_by_role("alert")).to_have_count(0)

    video.get_by_role("button", name="More for").click()
    page.get_by_role("menuitem", name="Move to the bin").click()
    expect(video).to_be_hidden()
    page.goto(f"/projects/{project}/settings/bin")
    page.get_by_role("row", name="試験 1").get_by_role("button", name="Restore").click()
    expect(page.get_by_role("heading", name="The bin is empty")).to_be_visible()
    page.get_by_role("tab", name="Log").click()
    for sentence in ("Added 試験 1", "Moved 試験 1 to the bin", "Restored 試験 1"):
        expect(page.get_by_role("row", name=sentence)).to_contain_text("admin")


@pytest.mark.team_too
def test_an_upload_carries_on_after_a_cut_connection_and_a_reload(page, admin, live_site, tmp_path):
    project = admin.call("POST", "projects/", name="Resuming")["id"]
    path = clips.write_clip(tmp_path / "long.mp4")
    with path.open("ab") as file:  # A box that players skip makes it four chunks long.
        file.write((3 * CHUNK_BYTES + 8).to_bytes(4) + b"free" + os.urandom(3 * CHUNK_BYTES))
    sent, reloaded = [], []

    def network(route):
        """The second chunk is cut once, and the third every time until the reload."""
        chunk = int(route.request.url.rpartition("=")[2]) // CHUNK_BYTES
        cut = (chunk == 1 and 1 not in sent) or (chunk == 2 and not reloaded)
        sent.append(chunk)
        route.abort("connectionreset") if cut else route.continue_()

    page.route("**/files/0/*", network)
    page.on("dialog", lambda asking: asking.accept())
    page.goto(f"/projects/{project}")
    page.get_by_label("Files", exact=True).set_input_files(path)
    expect(page.get_by_role("group", name="Uploading long.mp4", exact=True)).to_contain_text("16.8")
    page.reload()
    interrupted = page.get_by_role("group", name="Uploading long.mp4 was interrupted")
    expect(interrupted).to_contain_text("16.8")
    reloaded.append(True)

    interrupted.get_by_role("button", name="Carry on").click()
    opened_dialog(page).get_by_label("Files", exact=True).set_input_files(path)
    expect(page.get_by_role("article", name="long.mp4")).to_contain_text("40 frames")
    expect(interrupted).to_be_hidden()
    assert [sent.count(chunk) for chunk in (0, 1, 3)] == [1, 2, 1]
    [stored] = (live_site.data / "projects" / str(project)).glob("videos/*/source/long.mp4")
    assert stored.read_bytes() == path.read_bytes()
