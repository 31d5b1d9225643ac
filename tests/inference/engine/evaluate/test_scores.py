"""The scores against published figures, pencil and paper, pycocotools and motmetrics."""

import json
from pathlib import Path

import motmetrics
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pycocotools import mask as coco_mask
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from pytest import approx

from annotation.formats import IGNORE, REGION, Shape
from annotation.formats.converting import convert
from granreview.cli import main
from granreview.errors import InputError
from inference.engine.evaluate import evaluate
from inference.engine.evaluate.pictures import picture_of_shapes
from inference.engine.evaluate.scoring import score
from inference.engine.results import ResultWriter, Summary
from inference.engine.simulate import SimulateOptions, simulate
from tests.inference.runs.fixtures import poses_of, two_grains

MOT = Path(__file__).parents[5] / "shared" / "real" / "mot"


def square(left, track=None, top=0, side=10, label="grain", **extra):
    corners = [[left, top], [left + side, top], [left + side, top + side], [left, top + side]]
    return Shape(label, "polygon", corners, track, extra=extra)


def report_of(truth, found, size_px=(100, 20)):
    return score(
        tuple(picture_of_shapes("a", frame, size_px, shapes) for shapes in pair)
        for frame, pair in enumerate(zip(truth, found, strict=True))
    )


def written(path, content):
    path.write_text(content if isinstance(content, str) else json.dumps(content), "utf-8")
    return path


@pytest.mark.skipif(not MOT.exists(), reason="The MOTChallenge sequences are not in ../shared/real/mot.")
@pytest.mark.parametrize(
    ("name", "mota", "idf1"), [("TUD-Campus", 0.526462, 0.557659), ("TUD-Stadtmitte", 0.564014, 0.644619)]
)
def test_the_published_scores_of_two_motchallenge_sequences(name, mota, idf1, capsys):
    main(["evaluate", "--truth", str(MOT / name / "gt.txt"), "--result", str(MOT / name / "test.txt")])
    printed = json.loads(capsys.readouterr().out)
    assert [printed[key] for key in ("mota", "idf1", "id_switches")] == approx([mota, idf1, 7], abs=1e-6)


def test_1200_perfect_grains_score_100():
    bed = [square(40 * (n % 40), n, 40 * (n // 40), 30) for n in range(1200)]
    report = report_of([bed], [bed], (1600, 1200))
    scores = vars(report.scores)
    assert {scores[name] for name in scores if "_ap" in name or name in ("f1", "mota", "idf1")} == {1}
    assert (scores["found_grains"], report.worst) == (1200, [])


def test_rock_eqs_13_to_16():
    scores = report_of([[square(0), square(20), square(40)]], [[square(2), square(70)]]).scores
    # Of 2,000 pixels, 20 + 100 are falsely grain, and 20 + 200 are missed.
    assert [scores.pixel_accuracy, scores.precision, scores.recall, scores.f1] == approx(
        [0.83, 1 / 2, 1 / 3, 0.4]
    )
    assert scores.mota is None  # Neither side has ids.


def test_a_swap_in_rock_eq_17_idf1_and_video_ap():
    steady, swapped = [square(0, 1), square(50, 2)], [square(0, 2), square(50, 1)]
    report = report_of([steady] * 5, [steady] * 4 + [swapped])
    scores = report.scores
    assert [scores.id_switches, scores.id_switch_rate, scores.mota, scores.idf1] == approx([2, 0.2, 0.8, 0.8])
    # Each track's IoU is 400 / 600, which passes four of the ten thresholds.
    assert [scores.video_ap, scores.video_ap50, scores.video_ap75, scores.mask_ap] == approx([0.4, 1, 0, 1])
    [worst] = report.worst
    assert (worst.frame, worst.id_switches, [mark.kind for mark in worst.drawing]) == (4, 2, ["switched"] * 2)


def test_what_is_ignored_or_outside_the_labelled_region_counts_neither_way():
    truth = [square(0), square(20, label=IGNORE), square(0, side=60, label=REGION)]
    scores = report_of([truth], [[square(0), square(21), square(40), square(80)]]).scores
    assert (scores.found_grains, scores.false) == (2, 1)
    assert scores.pixel_accuracy == approx(1 - 110 / 1100)


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 10**6))
def test_ap_of_a_bare_list_of_predictions_is_pycocotools_own(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("coco")

    def blob(image, category, x, y, radius):
        rows, columns = np.mgrid[:60, :80]
        rle = coco_mask.encode(np.asfortranarray(np.hypot(columns - x, rows - y) < radius, np.uint8))
        shape = {
            "segmentation": rle | {"counts": rle["counts"].decode()},
            "bbox": coco_mask.toBbox(rle).tolist(),
        }
        return {"image_id": image, "category_id": category, "area": int(coco_mask.area(rle)), **shape}

    discs = [(n % 3 + 1, n % 2 + 1, *rng.uniform((10, 10, 6), (70, 50, 12))) for n in range(18)]
    listing = {
        "info": {},
        "images": [
            {"id": n, "file_name": f"{'abc'[n - 1]}.jpg", "width": 80, "height": 60} for n in (1, 2, 3)
        ],
        "categories": [{"id": 1, "name": "dark"}, {"id": 2, "name": "pale"}],
        "annotations": [blob(*disc) | {"id": n, "iscrowd": 0} for n, disc in enumerate(discs, 1)],
    }
    guesses = [
        blob(image, category if rng.random() < 0.8 else 1, *rng.normal(place, 1)) | {"score": rng.random()}
        for image, category, *place in discs[2:] + discs[:8:2]
    ]
    truth = written(folder / "truth.json", listing)
    scores = evaluate(truth, written(folder / "found.json", guesses)).scores
    for kind, ours in (("segm", "mask"), ("bbox", "box")):
        reference = COCO(truth)
        peer = COCOeval(reference, reference.loadRes(guesses), kind)
        for step in (peer.evaluate, peer.accumulate, peer.summarize):
            step()
        assert [getattr(scores, f"{ours}_ap{at}") for at in ("", "50", "75")] == approx(peer.stats[:3])


@settings(max_examples=15, deadline=None)
@given(st.integers(0, 10**6))
def test_tracking_scores_are_motmetrics_own(tmp_path_factory, seed):
    rng, folder = np.random.default_rng(seed), tmp_path_factory.mktemp("mot")
    peer, lines, names = motmetrics.MOTAccumulator(auto_id=True), {"gt": "", "found": ""}, np.arange(6)
    for frame, lefts in enumerate(rng.normal(0, 3, (12, 6)).cumsum(axis=0) + 8 * np.arange(6), 1):
        names = rng.permutation(names) if rng.random() < 0.2 else names
        seen = {"gt": np.flatnonzero(rng.random(6) < 0.9), "found": np.flatnonzero(rng.random(6) < 0.8)}
        ids = {"gt": seen["gt"], "found": names[seen["found"]]}
        boxes = {side: [[lefts[at] + rng.normal(0, 2), 5, 20, 20] for at in seen[side]] for side in seen}
        for side in seen:
            for track, box in zip(ids[side], boxes[side], strict=True):
                lines[side] += f"{frame},{track},{','.join(map(str, box))},1,-1,-1,-1\n"
        overlaps = np.array(coco_mask.iou(*boxes.values(), [0] * len(boxes["found"])))
        peer.update(*ids.values(), np.where(overlaps >= 0.5, 1 - overlaps, np.nan))
    scores = evaluate(*(written(folder / f"{side}.txt", text) for side, text in lines.items())).scores
    wanted = motmetrics.metrics.create().compute(peer, metrics=["mota", "idf1", "num_switches"])
    assert [scores.mota, scores.idf1, scores.id_switches] == approx(wanted.iloc[0].tolist())


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    simulate(folder, SimulateOptions(width_px=200, height_px=150, frames=5, grain_px=32))
    return folder / "labels"


@pytest.mark.parametrize("kind", ["labelme", "coco", "ytvis", "mot"])
def test_the_same_labels_in_any_format_are_perfect(kind, labels, tmp_path):
    convert(labels, kind, tmp_path / kind)
    for pair in ((labels, tmp_path / kind), (tmp_path / kind, labels)):
        scores = evaluate(*pair).scores
        assert (scores.frames, scores.f1, scores.box_ap, scores.mota, scores.idf1) == (3, 1, 1, 1, 1)
        assert scores.mask_ap == scores.video_ap == (None if kind == "mot" else 1)


def test_youtube_vis_predictions_are_a_bare_list_of_tracks(labels, tmp_path):
    convert(labels, "ytvis", tmp_path / "truth")
    truth = tmp_path / "truth" / "annotations.json"
    _, *kept = tracks = json.loads(truth.read_text("utf-8"))["annotations"]
    found = [
        {key: one[key] for key in ("video_id", "category_id", "segmentations")} | {"score": 0.5}
        for one in kept
    ]
    scores = evaluate(truth, written(tmp_path / "results.json", found)).scores
    assert [scores.mota, scores.video_ap] == approx([len(kept) / len(tracks)] * 2, abs=0.01)
    assert evaluate(truth, written(tmp_path / "none.json", [])).scores.mota == 0


@pytest.fixture
def analysis(tmp_path):
    ResultWriter(tmp_path / "out").finish([poses_of(range(4))], two_grains(), Summary("rigid", 96, 64, 4, 1))
    return tmp_path / "out"


TRUTH_HEADER = "frame,grain_id,x_px,y_px,rotation_deg,visible,diameter_px\n"


@pytest.mark.parametrize(
    "saved",
    [str, lambda text: "Tray 3\n" + text.replace(",", "; ").replace(".", ",").upper()],
    ids=["plain", "from a spreadsheet"],
)
def test_motion_is_compared_since_each_track_began(analysis, tmp_path, saved):
    rows = [f"{frame},7,{21 + 2.5 * frame},30,{40 + 4 * frame},1,15" for frame in range(4)]
    truth = written(tmp_path / "truth.csv", saved(TRUTH_HEADER + "\n".join(rows)))
    scores = evaluate(truth, analysis / "result.json").scores
    assert [scores.mota, scores.translation_error_px, scores.rotation_error_deg] == approx([1, 1, 2])
    assert evaluate(analysis, analysis).scores.video_ap == 1


def test_what_cannot_be_compared_is_refused_with_its_cause(analysis, labels, tmp_path):
    for truth, result, message in [
        (labels, tmp_path / "absent", "no file or folder"),
        (labels, analysis, "truth has frame 4, but the result ends at frame 3"),
        (analysis, labels, "96×64 pixels, but the result for 200×150"),
        (labels, written(tmp_path / "bare.json", [{"category_id": 1}]), "bare list"),
        (written(tmp_path / "table.csv", "a,b\n1,2\n"), analysis, "no header line above rows of numbers"),
        (written(tmp_path / "half.csv", TRUTH_HEADER + "0.5,1,9,9,0,1,8"), analysis, "Line 2 .* whole frame"),
        (
            written(tmp_path / "twice.csv", TRUTH_HEADER + "0,1,9,9,0,1,8\n" * 2),
            analysis,
            "Line 3 .* repeats",
        ),
    ]:
        with pytest.raises(InputError, match=message):
            evaluate(truth, result)
