"""From a clip to a frozen dataset. Each function runs once for a study, after those that it calls."""

from functools import cache
from pathlib import Path

from annotation.formats.converting import convert as convert_labels
from benchmarks.timings.study import Study
from inference.engine.simulate import simulate as simulate_clip
from tests.browser.bench import Bench, square
from tests.browser.lab import Lab, opened_dialog


@cache
def simulate(study: Study) -> Path:
    return study.python("Simulate a clip", lambda out: simulate_clip(out, study.options))


@cache
def upload(study: Study) -> Lab:
    feature, clip = "Upload and ingest", simulate(study) / "clip.mp4"
    study.visit(f"/projects/{study.project}", "has('input[type=file]') && loaded()")
    with study.browser(feature, "has('article', /frames/)"):
        study.page.get_by_label("Files", exact=True).set_input_files(clip)
    [video] = study.job(feature, "ingest")["videos"]
    return Lab(study.project, video, None)


@cache
def import_labels(study: Study) -> Lab:
    lab, files = upload(study), sorted(simulate(study).glob("labels/*.json"))
    study.visit(f"/projects/{lab.project}/labels?video={lab.video}", "has('input[type=file]') && loaded()")
    with study.browser("Preview a label import", r"has('button', /^Import \d/)"):
        study.page.get_by_label("Files", exact=True).set_input_files(files)
    study.job("Preview a label import", "preview_import")
    with study.browser("Import the labels", "has('[role=status]', /^Imported/)"):
        study.page.get_by_role("button", name=" shapes").click()
    study.job("Import the labels", "apply_import")
    return lab


def frames(study: Study) -> None:
    lab = import_labels(study)
    labelled = [row["frame"] for row in study.get(f"videos/{lab.video}/labelled-frames/")]
    size_px = study.options.width_px, study.options.height_px
    bench = Bench(study.page, study.client, lab, size_px=size_px)
    study.opening("Open the workbench", lab.url("label?frame=0"), "pictured()")
    with study.browser("Open a frame", f"frameShown() === {labelled[-1]} && pictured()"):
        bench.press("End")
    paths = [bench.path(frame) for frame in labelled[1:]]
    study.rest("Open a frame", lambda turn: study.fetch(f"{paths[turn]}still.jpg", f"{paths[turn]}labels/"))

    bench.press("c")
    with study.browser("Save a shape", "answered(/edits/) && has('[aria-label=Saving]', /Saved/)"):
        bench.drag((50, 50), (70, 50))

    def save(turn: int) -> None:
        edit = {"id": f"new{turn}", "base": None, "shape": square(50, 50, 30)}
        study.client.call("POST", f"{paths[turn]}edits/", batch=f"batch{turn}", edits=[edit])

    study.rest("Save a shape", save)


def convert(study: Study) -> None:
    feature, labels = "Export or convert labels to COCO", simulate(study) / "labels"
    study.visit(f"/projects/{import_labels(study).project}/labels")
    study.page.get_by_role("radio", name="COCO").check()
    with study.browser(feature, "has('a[download]')"):
        study.button("Export").click()
    study.job(feature, "export")
    study.command(feature, "convert", labels, "--to", "coco", "--out", study.folder / "coco")
    study.python(feature, lambda out: convert_labels(labels, "coco", out))


def freeze(study: Study) -> None:
    feature, project = "Freeze a dataset", import_labels(study).project
    study.visit(f"/projects/{project}/datasets")
    study.button("New dataset").click()
    opened_dialog(study.page)
    with study.browser(feature, "has('article')"):
        study.button("Freeze").click()
    study.rest(feature, lambda _: study.client.call("POST", f"projects/{project}/datasets/"))
