"""From a fresh server to a table of measurements, by clicks alone, against the simulator's truth."""

import re

import numpy as np
import pandas as pd
from playwright.sync_api import expect
from scipy.spatial import KDTree

from tests.browser.lab import opened_dialog, picture_point
from tests.live import PASSWORD, PATIENCE_S, LiveSite

LONG_MS = 1000 * PATIENCE_S


def test_upload_import_train_analyse_watch_download(open_page, clip, tmp_path):
    truth = pd.read_csv(clip / "truth.csv")
    with LiveSite(tmp_path) as site:
        page = open_page(url=site.url)

        def press(name, role="button"):
            page.get_by_role(role, name=name).first.click()

        page.goto(site.setup_link)
        page.get_by_label("User name").fill("researcher")
        page.get_by_role("textbox", name="Password").fill(PASSWORD)
        press("Create account")
        press("New project")
        opened_dialog(page).get_by_label("Name").fill("Gravel")
        press("Create project")

        page.get_by_label("Files", exact=True).set_input_files(clip / "clip.mp4")
        expect(page.get_by_role("article", name="clip.mp4")).to_contain_text("40 frames", timeout=LONG_MS)
        press("More for clip.mp4")
        press("Import its labels", "menuitem")
        expect(page.get_by_role("heading", name="Labels", exact=True)).to_be_visible()
        page.get_by_label("Files", exact=True).set_input_files(sorted((clip / "labels").glob("*.json")))
        press(re.compile(r"Import \d+ shapes"))
        expect(page.get_by_role("status", name="Imported")).to_be_visible(timeout=LONG_MS)

        press("Footage", "link")
        press("Train a model", "link")
        press("Train a model")
        opened_dialog(page).get_by_label("Steps").fill("200")
        press("Start training")
        expect(page.get_by_role("figure", name="Loss")).to_be_visible(timeout=LONG_MS)
        press("Analyse with this model", "link")
        press("Start analysis")

        download = page.get_by_role("link", name="Download CSV")
        expect(download).to_be_visible(timeout=LONG_MS)
        # Playback starts by itself, and waits for each frame's outlines.
        expect(page.get_by_label("Frame", exact=True)).to_have_value("39")
        clicked = truth.query("frame == 39 and grain_id == 7").iloc[0]
        page.mouse.click(*picture_point(page, clicked.x_px, clicked.y_px))
        expect(page.get_by_role("figure", name="Rotation (°)")).to_be_visible()
        clicked_track = int(re.search(r"track=(\d+)", page.url)[1])
        with page.expect_download() as saving:
            download.click()
        measured = pd.read_csv(saving.value.path())

        press("Train", "link")
        expect(page.get_by_role("article", name="Model 1")).to_contain_text("Ready")
        press("More for Model 1")
        with page.expect_download() as saving:
            press("Download", "menuitem")
        saving.value.save_as(tmp_path / "copy.safetensors")
        page.locator("input[type=file]").set_input_files(tmp_path / "copy.safetensors")
        expect(page.get_by_role("article", name="copy")).to_contain_text("Uploaded")
        page.close()

    starts = measured.query("frame == 0")
    true_starts = truth.query("frame == 0")
    _, nearest = KDTree(true_starts[["x_px", "y_px"]]).query(starts[["x_px", "y_px"]])
    grain_of = dict(zip(starts.track_id, true_starts.grain_id.iloc[nearest], strict=True))
    assert grain_of[clicked_track] == 7
    measured["grain_id"] = measured.track_id.map(grain_of)
    both = measured.merge(truth, on=["frame", "grain_id"], suffixes=("", "_true"))
    assert len(both) >= 0.95 * max(len(truth), len(measured))
    np.testing.assert_allclose(both.time_s, both.time_s_true, atol=1e-4)

    def error_since_start(column):
        error = both[column] - both[f"{column}_true"]
        return (error - error.groupby(both.track_id).transform("first")).abs().fillna(np.inf)

    assert np.percentile(np.hypot(error_since_start("x_px"), error_since_start("y_px")), 95) < 0.5
    assert np.percentile(error_since_start("rotation_deg"), 95) < 2
