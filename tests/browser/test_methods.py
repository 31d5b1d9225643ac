"""Training a published method, running it with another tracker, and comparing the two."""

import re

from playwright.sync_api import expect

from tests.browser.lab import Lab, choose, opened_dialog


def test_a_published_method_is_trained_run_and_compared(page, admin, live_site, clip):
    lab = Lab.seeded(live_site, clip, labels=True)
    page.goto(lab.url("train"))
    page.get_by_role("button", name="Train a model").click()
    opened_dialog(page)
    choose(page, "Method", "MaskTrack R-CNN")
    choose(page, "Preset", "As in the paper")
    expect(page.get_by_text("this can take days")).to_be_visible()
    choose(page, "Preset", "Quick")
    page.get_by_label("Steps").fill("3")
    page.get_by_label("Other settings").fill("width=1")
    page.get_by_role("button", name="Start training").click()
    expect(page.get_by_text("The setting width should be greater than or equal to 16.")).to_be_visible()
    page.get_by_label("Other settings").fill(
        "weights=none width = 16, hidden=32 min_score=0 seen_grain_px=16"
    )
    page.get_by_role("button", name="Start training").click()

    page.get_by_role("link", name="Analyse with this model").click()
    choose(page, "Tracker", "IoUTracker+")
    with page.expect_response(lambda answer: answer.request.method == "POST") as started:
        page.get_by_role("button", name="Start analysis").click()
    run = started.value.json()
    assert (admin.finished(run["job"])["state"], run["method"]) == ("done", "masktrack+iou")

    admin.call(
        "POST", f"projects/{lab.project}/datasets/", split_by="time", stretch_frames=10, ratios=[1, 0, 2]
    )
    page.goto(f"/projects/{lab.project}/compare")
    page.get_by_role("button", name="New comparison").click()
    # Until the datasets have loaded, the first analysis stands in as the truth.
    expect(opened_dialog(page).get_by_role("combobox", name="Truth")).to_have_value(
        re.compile("^Test frames")
    )
    for name in ("Model 1", f"Analysis {lab.run} of", f"Analysis {run['id']} of"):
        page.get_by_role("checkbox", name=name).check()
    with page.expect_response(lambda answer: answer.request.method == "POST") as started:
        page.get_by_role("button", name="Compare", exact=True).click()
    admin.finished(started.value.json()["job"])

    idf1 = page.get_by_role("row").filter(has_text="IDF1")
    expect(idf1.get_by_title("The best")).to_have_text("100.0%")  # The analysis that holds the truth.
    expect(page.get_by_text("Model 1 learnt from 2 of these frames")).to_be_visible()
    worst = page.get_by_role("region", name="Worst frames")
    expect(worst.get_by_role("figure")).to_have_count(2)
    choose(page, "Worst frames of", f"Analysis {lab.run} ·")
    expect(worst).to_contain_text("No frame has an error.")
