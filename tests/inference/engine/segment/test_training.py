import json
from dataclasses import replace

import numpy as np
import pytest
import torch
from safetensors.numpy import save_file

from annotation.formats import IGNORE, REGION, LabelledImage, Shape
from annotation.formats.labelme import read_folder
from granreview.errors import InputError
from inference.engine.model_file import read_info
from inference.engine.options import TrainOptions
from inference.engine.segment import load_segmenter, network_segmenter
from inference.engine.segment.agreement import f1_against
from inference.engine.segment.backdrop import backdrop
from inference.engine.segment.fit import fit
from inference.engine.segment.targets import make_example, sort_labels
from inference.engine.training import train
from tests.inference.engine.clips import clip, model


def labelled(**options):
    return list(read_folder(clip(**{"frames": 9} | options) / "labels"))


def f1(path, images, grain_px=None):
    return f1_against(
        load_segmenter(path, grain_px), [sort_labels(image, TrainOptions()) for image in images]
    )


def targets(shapes, **options):
    image = LabelledImage("a", lambda: np.zeros((100, 200, 3), np.uint8), shapes)
    return make_example(sort_labels(image, TrainOptions(**options)), ["grain"], 1, 20).targets


def circle(x, y, radius=10, **flags):
    return Shape("grain", "circle", [[x, y], [x + radius, y]], flags=flags)


def test_a_model_finds_grains_that_it_never_saw_also_at_another_size():
    assert f1(model(), labelled(seed=20)) > 0.96
    assert f1(model(), labelled(seed=21, grain_px=90, width_px=640, height_px=480), grain_px=90) > 0.93


def test_tiles_leave_no_seams(monkeypatch):
    rgb = labelled(seed=22, width_px=900, labelled_frames=1)[0].load_rgb()
    whole = load_segmenter(model()).segment(rgb)
    monkeypatch.setitem(network_segmenter.TILE_PX, "light", 512)
    tiled = load_segmenter(model()).segment(rgb)
    assert len(tiled.labels) == pytest.approx(len(whole.labels), abs=1)
    assert ((tiled.ids > 0) == (whole.ids > 0)).mean() > 0.98


def test_running_out_of_memory_shrinks_the_batch_and_changes_nothing(monkeypatch):
    rgb = labelled(seed=22, width_px=900, labelled_frames=1)[0].load_rgb()
    monkeypatch.setitem(network_segmenter.TILE_PX, "light", 400)
    singly = load_segmenter(model()).segment(rgb)
    monkeypatch.setattr(network_segmenter, "BATCH_TILES", {"cpu": 8, "cuda": 8})
    segmenter, sizes = load_segmenter(model()), []

    def small_memory(_, inputs):
        sizes.append(len(inputs[0]))
        if sizes[-1] > 2:
            raise torch.OutOfMemoryError

    segmenter.network.register_forward_pre_hook(small_memory)
    assert ((segmenter.segment(rgb).ids > 0) == (singly.ids > 0)).mean() > 0.999
    assert sizes == [5, 4, 2, 2, 1]


def test_training_goes_on_with_a_smaller_batch_after_running_out_of_memory():
    def batches(size):
        sizes.append(size)
        return [torch.zeros(size, 3, 32, 32, dtype=torch.uint8)], torch.zeros(size, 16, 16, 4)

    def small_memory(_, inputs):
        if len(inputs[0]) > 2:
            raise torch.OutOfMemoryError

    network, sizes = network_segmenter.build_network("light", 1), []
    network.register_forward_pre_hook(small_memory)
    assert len(list(fit(network, batches, 8, 3, 1))) == 3
    assert sizes == [8, 4, 2, 2, 2]


def test_a_backdrop_is_made_only_of_known_background():
    rgb = np.full((100, 200, 3), 250, np.uint8)
    rgb[:, :100] = 40
    rgb[21:39, 21:39] = 250
    shapes = [circle(30, 30, 14), Shape(REGION, "rectangle", [[0, 0], [100, 100]])]
    labels = sort_labels(LabelledImage("a", rgb.view, shapes), TrainOptions())
    empty = backdrop([make_example(labels, ["grain"], 1, 20)], seed=0)
    assert np.median(empty.rgb) == 40 and empty.rgb.max() < 60
    assert not empty.targets[..., 0].any() and empty.targets[..., 2].all()


def test_only_the_labelled_region_counts_and_not_what_is_ignored():
    region, ignored = (
        Shape(REGION, "rectangle", [[0, 0], [100, 100]]),
        Shape(IGNORE, "rectangle", [[0, 80], [20, 100]]),
    )
    grain, _, weight, _ = np.moveaxis(targets([circle(30, 30), region, ignored]), 2, 0)
    assert grain.sum() / 255 == pytest.approx(np.pi * 100, rel=0.03)
    assert weight[30, 30] and weight[60, 60]
    assert not weight[:, 95:].any() and not weight[81:, :19].any()


@pytest.mark.parametrize(
    ("covered", "is_grain", "counts"),
    [("object", True, True), ("background", False, True), ("ignore", False, False)],
)
def test_covered_and_small_grains_follow_the_policy(covered, is_grain, counts):
    found = targets([circle(50, 50, occluded=True), circle(150, 50, 3)], covered=covered, min_diameter_px=8)
    assert (found[50, 50, 0] > 0, found[50, 50, 2] > 0) == (is_grain, counts)
    assert (found[50, 150, 0], found[50, 150, 2] > 0) == (0, True)


def test_fine_tuning_starts_from_what_was_learnt_and_takes_new_classes(tmp_path):
    info = train(labelled(seed=20), tmp_path / "same", TrainOptions(steps=2, start_from=model()))
    assert info.training_f1 > 0.9
    train(labelled(seed=23, classes=2), tmp_path / "two", TrainOptions(steps=120, start_from=model()))
    image = labelled(seed=24, classes=2)[0]
    found = load_segmenter(tmp_path / "two").segment(image.load_rgb())
    centres = [(shape.label, *np.mean(shape.points, 0).astype(int)) for shape in image.shapes]
    assert np.mean([found.labels[found.ids[y, x] - 1] == label for label, x, y in centres]) > 0.85


def test_the_exact_network_trains_and_loads(tmp_path):
    info = train(labelled(seed=20)[:1], tmp_path / "exact", TrainOptions(steps=40, network="exact"))
    assert read_info(tmp_path / "exact") == info
    assert f1(tmp_path / "exact", labelled(seed=25, labelled_frames=1)) > 0.7


def test_cancelled_training_leaves_no_file(tmp_path):
    def cancel(progress):
        if progress.stage == "Training" and progress.done == 8:
            assert [read_info(path).steps for path in tmp_path.iterdir()] == [4]
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(labelled(seed=20), tmp_path / "model", TrainOptions(steps=20), cancel)
    assert not list(tmp_path.iterdir())


def test_labels_without_grains_are_refused(tmp_path):
    image = labelled(seed=20)[0]
    with pytest.raises(InputError, match="no labelled grains"):
        train([replace(image, shapes=[Shape("axis", "line", [[0, 0], [9, 9]])])], tmp_path / "model")
    with pytest.raises(InputError, match="outside its picture"):
        train([replace(image, shapes=[circle(5000, 5000)])], tmp_path / "model")


@pytest.mark.parametrize(
    ("header", "message"),
    [(None, "not a GranReview model"), ({"granreview": "[]"}, "not a GranReview model"),
     ({"granreview": json.dumps({"format": 99})}, "newer GranReview")],
)  # fmt: skip
def test_other_files_are_not_taken_for_models(header, message, tmp_path):
    save_file({"weight": np.zeros(1)}, tmp_path / "other", header)
    with pytest.raises(InputError, match=message):
        read_info(tmp_path / "other")
