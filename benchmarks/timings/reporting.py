"""Calibration, the results page and the reports."""

from functools import cache

from benchmarks.timings.reviewing import planted
from benchmarks.timings.study import Study
from tests.browser.lab import Lab, opened_dialog

FORMATS = ("PDF", "Excel", "CSV", "Parquet", "Figures", "DEM files", "Overlay video", "Montage")


@cache
def calibrate(study: Study) -> Lab:
    feature, lab = "Change the calibration", planted(study)
    path = f"videos/{lab.video}/calibration/"

    def save(turn: int) -> None:
        study.client.call("PUT", path, calibration={"mm_per_px": 0.5 + turn / 100}, revision=turn)

    study.rest(feature, save)
    study.visit(lab.url("calibrate"), "pictured()")
    study.page.get_by_role("textbox", name="Capture rate").fill("60")
    with study.browser(feature, "answered(/calibration.$/) && has('body', /Saved as revision/)"):
        study.button("Save").click()
    return lab


@cache
def results(study: Study) -> Lab:
    lab = calibrate(study)
    address, shown = lab.url(f"report?run={lab.run}&chains=all"), "has('figure canvas')"
    study.opening("Results, computed afresh", address, shown)
    study.job("Results, computed afresh", "measure")
    study.opening("Results, stored", address, shown)
    study.rest("Results, stored", lambda _: study.fetch(f"runs/{lab.run}/results/?chains=all"))
    return lab


def reports(study: Study) -> None:
    lab = results(study)
    study.visit(lab.url(f"report?run={lab.run}&chains=all&tab=downloads"))
    for made, name in enumerate(FORMATS):
        study.button("New report").click()
        dialog = opened_dialog(study.page)
        dialog.get_by_role("checkbox", name="PDF").uncheck()
        dialog.get_by_role("checkbox", name=name).check()
        with study.browser(f"Report: {name}", f"document.querySelectorAll('td a[download]').length > {made}"):
            study.button("Make the draft").click()
        study.job(f"Report: {name}", "report")
