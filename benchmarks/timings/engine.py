"""Training, analysis and scoring."""

from functools import cache
from pathlib import Path

from annotation.formats.labelme import read_folder
from annotation.media import open_source
from benchmarks.timings.labelling import import_labels, simulate, upload
from benchmarks.timings.reviewing import approve
from benchmarks.timings.study import Study
from inference.engine.analysis import analyse as analyse_source
from inference.engine.evaluate import evaluate as score
from inference.engine.options import TrainOptions
from inference.engine.training import train as train_model
from tests.browser.lab import choose, opened_dialog

STEPS = 20
MODEL_STEPS = 100  # Enough to find the grains, without which an analysis would have little to do.


@cache
def trained_model(study: Study) -> Path:
    """One for both inputs, whose grains are alike."""
    model = study.folder.with_name("grains.model")
    if not model.exists():
        train_model(list(read_folder(simulate(study) / "labels")), model, TrainOptions(steps=MODEL_STEPS))
    return model


def train(study: Study) -> None:
    feature, labels = f"Train for {STEPS} steps", simulate(study) / "labels"
    options = TrainOptions(steps=STEPS)
    study.python(feature, lambda out: train_model(list(read_folder(labels)), out, options))
    study.command(feature, "train", labels, "--out", study.folder / "grains.model", "--steps", STEPS)
    study.visit(import_labels(study).url("train"))
    study.button("Train a model").click()
    opened_dialog(study.page).get_by_label("Steps").fill(str(STEPS))
    with study.browser(feature, "has('article', /Ready/)"):
        study.button("Start training").click()
    study.job(feature, "train")


@cache
def analyse(study: Study) -> tuple[Path, int]:
    """The result's folder, and the run on the server."""
    feature, model, clip = "Analyse", trained_model(study), simulate(study) / "clip.mp4"
    result = study.python(feature, lambda out: analyse_source(open_source(clip), model, out))
    study.command(feature, "analyze", clip, "--model", model, "--out", study.folder / "result")
    sent = study.client.post(f"projects/{study.project}/models/upload/", files={"file": model.read_bytes()})
    study.visit(upload(study).url(f"analyse?model={sent.raise_for_status().json()['id']}"))
    with study.browser(feature, "has('a', /Download CSV/)"):
        study.button("Start analysis").click()
    study.page.goto("about:blank")  # It would play on, while the suspects are being found.
    run = study.job(feature, "analyse")["run"]
    study.job("Find the suspects", "scan")
    return result, run


def evaluate(study: Study) -> None:
    (result, run), truth, reviewed = analyse(study), simulate(study) / "truth.csv", approve(study)
    study.python("Evaluate", lambda _: score(truth, result))
    study.command("Evaluate", "evaluate", "--truth", truth, "--result", result)
    study.visit(f"/projects/{study.project}/compare")
    study.button("New comparison").click()
    opened_dialog(study.page)
    choose(study.page, "Truth", f"Approved chains: Analysis {reviewed.run} of")
    study.page.get_by_role("checkbox", name=f"Analysis {run} of").check()
    with study.browser("Evaluate", "has('table[aria-label=Scores]')"):
        study.button("Compare").click()
    study.job("Evaluate", "compare")
