import base64
import hashlib
import io
import json
import zipfile
from xml.etree import ElementTree

import av
import numpy as np
import openpyxl
import pandas as pd
import pyarrow.parquet as pq
import pytest
from pypdf import PdfReader

from inference.reports.documents import workbook

AWKWARD = ["=1+1", "<b>砾石, é</b> $x^$"]


def awkwardly_labelled(truth):
    return truth.assign(label=np.array(AWKWARD)[truth.grain_id % 2])


@pytest.fixture
def report(client, project, run_jobs):
    """Makes a report, and returns its entry in the list and its file."""

    def make(runs, formats, chains="all"):
        url = f"/api/projects/{project.pk}/reports/"
        asked = client.post(url, {"runs": [run.pk for run in runs], "formats": formats, "chains": chains})
        assert asked.status_code == 202, asked.json()
        assert [job.error for job in run_jobs()] == [""]
        entry = client.get(url).json()[0]
        return entry, io.BytesIO(client.get(f"/api/reports/{entry['id']}/file/").getvalue())

    return make


def pages_of(file):
    # pypdf puts a NUL before each letter of the Chinese font; other readers do not.
    return [" ".join(page.extract_text().replace("\0", "").split()) for page in PdfReader(file).pages]


def test_by_default_only_approved_chains_are_reported(client, project, run, verdict, report):
    refused = client.post(f"/api/projects/{project.pk}/reports/", {"runs": [run.pk], "formats": ["csv"]})
    assert refused.status_code == 400 and "approved yet" in refused.json()["detail"]
    verdict(run, [2, 5])
    entry, file = report([run], ["csv"], "approved")
    rows = pd.read_csv(file)
    assert (entry["file_name"], entry["issued"], set(rows.particle)) == ("clip.csv", True, {2, 5})
    assert {"frame", "x", "y"} <= set(rows) and entry["sources"][0]["left_out"] == {"Not reviewed": 18}


def test_a_draft_says_so_on_every_page_and_keeps_names_as_text(add_run, report):
    entry, file = report([add_run("振动 Łódź <b>.mp4", change=awkwardly_labelled)], ["pdf"])
    pages = pages_of(file)
    assert entry["file_name"].endswith(" draft.pdf") and not entry["issued"] and len(pages) > 2
    assert all("DRAFT" in page and "振动 Łódź <b>.mp4" in page for page in pages)


def test_an_issued_report_tells_its_origin_and_outlives_everything(client, project, run, verdict, report):
    verdict(run, range(1, 18))
    verdict(run, [18], "rejected", "Hidden by the arm")
    entry, file = report([run], ["pdf"], "approved")
    text = " ".join(pages_of(file))
    for fact in [
        "reviewer (17 chains)",
        "Not reviewed: 2",
        "Hidden by the arm: 1",
        "0.5 mm/px",
        "Vibration",
        "Pebbles",
    ]:
        assert fact in text
    assert "draft" not in text.lower() and not entry["outdated"]
    listing = f"/api/projects/{project.pk}/reports/"
    verdict(run, [19])
    assert client.get(listing).json()[0]["outdated"]
    assert client.delete(f"/api/reports/{entry['id']}/").status_code == 409
    assert client.delete(f"/api/runs/{run.pk}/").status_code == 204
    assert client.get(listing).json()[0]["sources"] == entry["sources"]
    kept = client.get(f"/api/reports/{entry['id']}/file/").getvalue()
    assert kept == file.getvalue() and hashlib.sha256(kept).hexdigest() == entry["sha256"]


def test_a_workbook_spills_into_more_sheets_and_equals_the_parquet(add_run, report, monkeypatch, client):
    monkeypatch.setattr(workbook, "ROWS_PER_SHEET", 300)
    entry, file = report([add_run(change=awkwardly_labelled)], ["parquet", "xlsx"])
    files = zipfile.ZipFile(file)
    sheets = pd.read_excel(files.open("clip draft.xlsx"), None)
    assert [len(sheet) for sheet in sheets.values()][1:] == [300, 300, 200]
    parquet = pq.read_table(files.open("clip draft.parquet"))
    assert json.loads(parquet.schema.metadata[b"granreview"])["filter"]["name"] == "vibration"
    pd.testing.assert_frame_equal(
        pd.concat(list(sheets.values())[1:], ignore_index=True),
        parquet.to_pandas().astype({"label": str, "filter": str, "origin": str}),
        check_dtype=False,
        rtol=1e-3,
    )
    cells = openpyxl.load_workbook(files.open("clip draft.xlsx"))["Draft 1"]["D"][1:]
    assert {(cell.value, cell.data_type) for cell in cells} == {(label, "s") for label in AWKWARD}
    assert client.delete(f"/api/reports/{entry['id']}/").status_code == 204


def test_pictures_and_dem_files(add_run, report, turntable_clip):
    run = add_run(
        calibration={"mm_per_px": 0.5, "first_frame": 10, "last_frame": 19}, change=awkwardly_labelled
    )
    files = zipfile.ZipFile(report([run], ["figures", "overlay", "montage", "dem"])[1])
    assert all("draft" in name.rsplit("/")[-1] for name in files.namelist())
    svg = files.read("clip draft figures/draft-translation-class.svg").decode()
    assert "Vibration filter" in svg and "DRAFT" in svg and not list(ElementTree.fromstring(svg).iter("b"))
    assert len(list(av.open(io.BytesIO(files.read("clip draft overlay.mp4"))).decode(video=0))) == 10
    truth = pd.read_csv(turntable_clip / "truth.csv").query("frame == 10")
    state = pd.read_csv(files.open("clip draft dem/draft-initial_state.csv"))
    assert state[["x_m", "y_m"]].to_numpy() == pytest.approx(
        truth[["x_mm", "y_mm"]].to_numpy() / 1000, abs=1e-6
    )
    assert state.omega_rad_s.to_numpy() == pytest.approx(np.radians(12), rel=1e-3)
    steps = list(ElementTree.parse(files.open("clip draft dem/draft-series.pvd")).iter("DataSet"))
    assert [float(step.get("timestep")) for step in steps] == pytest.approx(np.arange(10, 20) / 30)
    points = ElementTree.parse(files.open(f"clip draft dem/{steps[0].get('file')}")).find(
        ".//Points/DataArray"
    )
    outlines = np.frombuffer(base64.b64decode(points.text)[4:], "<f4").reshape(20, -1, 3)
    assert outlines.mean(axis=1)[:, :2] == pytest.approx(state[["x_m", "y_m"]].to_numpy(), abs=1e-6)


def test_a_batch_has_an_overview_and_is_a_draft_if_any_part_is(add_run, verdict, report):
    runs = [add_run(tags=["25 Hz"]), add_run(calibration={"last_frame": 0})]
    verdict(runs[0], range(1, 21))
    entry, file = report(runs, ["pdf"])
    files = zipfile.ZipFile(file)
    assert entry["file_name"] == "Shaken bed, 2 videos draft.zip"
    assert set(files.namelist()) == {"clip.pdf", "clip draft.pdf", "Overview draft.pdf", "Sources draft.json"}
    assert "25 Hz" in pages_of(files.open("Overview draft.pdf"))[0]


def test_what_cannot_be_reported_is_refused_at_once(client, project, add_run, outsider):
    url, run = f"/api/projects/{project.pk}/reports/", add_run(calibration={})
    assert (
        "no scale"
        in client.post(url, {"runs": [run.pk], "formats": ["dem"], "chains": "all"}).json()["detail"]
    )
    run.project = outsider.memberships.get().project
    run.save()
    assert "no finished run" in client.post(url, {"runs": [run.pk], "formats": ["csv"]}).json()["detail"]


def test_images_without_a_clock_are_reported_by_frame(add_run, report):
    run = add_run(
        calibration={"mm_per_px": 1, "last_frame": 2}, change=lambda truth: truth.assign(time_s=np.nan)
    )
    files = zipfile.ZipFile(report([run], ["pdf", "xlsx", "montage", "dem"])[1])
    first_page = pages_of(files.open("clip draft.pdf"))[0]
    assert "no times or speeds" in first_page and "Mean speed" not in first_page
