"""The viewer and the review, on the simulator's true tracks with swaps and breaks planted in them."""

import json
from dataclasses import asdict, replace
from functools import cache
from pathlib import Path
from typing import Any

from benchmarks.timings.labelling import simulate, upload
from benchmarks.timings.study import REPEATS, Study
from benchmarks.timings.table import REST
from inference.engine.simulate import SimulateOptions
from tests.browser.lab import Lab
from tests.inference.engine.chains.planting import Tables, plant
from tests.live import wait_for

ROWS_A_SWAP = 1500  # And as many to a break.


def seed(folder: str, video: int, fields: dict[str, Any]) -> None:
    """Runs in the server's Django, and prints the new run's id."""
    from annotation.models import Video
    from tests.inference.review.desk import sealed_run

    options = SimulateOptions(**fields)
    clean = Tables.of_truth(Path(folder), options)
    errors = len(clean.poses) // ROWS_A_SWAP
    print(sealed_run(Video.objects.get(pk=video), plant(clean, errors, errors, options.seed)[0]).pk)


@cache
def planted(study: Study) -> Lab:
    lab = upload(study)
    arguments = str(simulate(study)), lab.video, asdict(study.options)
    run = json.loads(study.site.python(f"from {__name__} import seed; seed(*{arguments!r})"))
    wait_for(lambda: study.get(f"runs/{run}/review/")["ready"], "the suspects")
    return replace(lab, run=run)


def clean_tracks(study: Study, lab: Lab) -> list[int]:
    """Those without a suspect or a verdict that are seen in every frame."""
    clean = study.get(f"runs/{lab.run}/review/sample/?size=0")["population"]
    rows = study.get(f"runs/{lab.run}/review/")["tracks"]
    return [row["id"] for row in rows if row["id"] in clean and row["samples"] == study.options.frames]


def seen(study: Study, lab: Lab) -> dict[str, int]:
    review = study.get(f"runs/{lab.run}/review/")
    return {name: review[name] for name in ("revision", "calibration_revision")}


def viewer(study: Study) -> None:
    lab = planted(study)
    run, tracks = f"runs/{lab.run}/", clean_tracks(study, lab)
    study.opening(
        "Open the viewer", lab.url(f"?run={lab.run}"), r"pictured() && has('aside', /In this frame\d/)"
    )
    study.rest("Open the viewer", lambda _: study.fetch(run, f"{run}window/?start=0&stop=60"))
    with study.browser("A track's curves", "has('figure canvas')"):
        study.page.keyboard.press("n")
    study.rest("A track's curves", lambda turn: study.fetch(f"{run}tracks/{tracks[turn]}/"))
    study.rest("Download the measurements", lambda _: study.fetch(f"{run}measurements.csv"))


def review(study: Study) -> None:
    lab = planted(study)
    path, keyboard = f"runs/{lab.run}/review/", study.page.keyboard
    queue = r"pictured() && has('[role=tab]', /Suspects\s*\d/)"
    study.opening("Open the review queue", lab.url(f"review?run={lab.run}"), queue)
    study.rest("Open the review queue", lambda _: study.fetch(path, f"{path}suspects/"))
    strip = "document.querySelector('aside img')?.naturalWidth"
    with study.browser("Go to a suspect", f"{strip} && has('figure canvas') && pictured()"):
        keyboard.press("]")
    with study.browser("Edit a track", r"answered(/edits/) && has('[aria-label=\'Latest change\']', /\w/)"):
        keyboard.press("Enter")
    study.page.goto("about:blank")
    tracks, revision = clean_tracks(study, lab), seen(study, lab)["revision"]

    def split(turn: int) -> None:
        edit = {"kind": "split", "tracks": [tracks[turn]], "first": study.options.frames // 2}
        study.client.call("POST", f"{path}edits/", revision=revision + turn, edit=edit)

    study.rest("Edit a track", split)


@cache
def approve(study: Study) -> Lab:
    lab = planted(study)
    path, (shown, *tracks) = f"runs/{lab.run}/review/", clean_tracks(study, lab)
    study.visit(lab.url(f"review?run={lab.run}&track={shown}"), "pictured() && has('figure canvas')")
    with study.browser("Approve a chain", "has('[role=status]', /Approve track/)"):
        study.page.keyboard.press("v")
    study.page.goto("about:blank")
    before = seen(study, lab)

    def judge(turn: int, chosen: list[int]) -> None:
        known = before | {"revision": before["revision"] + turn}
        study.client.call("POST", f"{path}verdicts/", **known, tracks=chosen, state="approved")

    study.rest("Approve a chain", lambda turn: judge(turn, [tracks[turn]]))
    with study.table.timing("Approve all clean chains", REST):
        judge(REPEATS, study.get(f"{path}sample/?size=0")["population"])
    return lab
