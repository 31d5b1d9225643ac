"""A few real steps of each network, through to measurements. The benchmark trains them in earnest."""

import json
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
import torch
from torchvision.models.detection import maskrcnn_resnet50_fpn

from annotation.formats import REGION, LabelledImage, Shape
from annotation.formats.labelme import read_folder
from annotation.media import open_source
from granreview.cli import main
from granreview.errors import InputError
from inference.engine.analysis import analyse
from inference.engine.model_file import read_info, read_weights, write_model
from inference.engine.options import AnalyseOptions, TrainOptions
from inference.engine.published.backbone import load_fitting
from inference.engine.published.detector import paste_masks
from inference.engine.published.heads import mask_targets
from inference.engine.published.network import Network
from inference.engine.published.samples import FINE, MEAN_RGB, Sampler
from inference.engine.published.settings import preset_settings
from inference.engine.results import Result
from inference.engine.segment import load_segmenter
from inference.engine.segment.targets import sort_labels
from inference.engine.simulate import SimulateOptions, simulate
from inference.engine.training import train

TINY = {"weights": "none", "width": 16, "hidden": 32, "crop_px": 64}
PUBLISHED = ("maskrcnn-deepsort", "masktrack")


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scene")
    simulate(folder, SimulateOptions(width_px=150, height_px=100, frames=5, grain_px=32))
    return folder


@pytest.fixture(scope="module")
def images(scene):
    return list(read_folder(scene / "labels"))


@pytest.fixture(scope="module")
def models(scene):
    """Barely trained, so they keep whatever they propose."""
    for method in PUBLISHED:
        settings = [f"--set={name}={value}" for name, value in (TINY | {"min_score": 0}).items()]
        main(
            [
                "train",
                f"{scene}/labels",
                f"--out={scene / method}",
                f"--method={method}",
                "--steps=4",
                *settings,
            ]
        )
    main(["train", f"{scene}/labels", f"--out={scene}/rigid", "--steps=60"])
    return {method: scene / method for method in (*PUBLISHED, "rigid")}


@pytest.mark.parametrize("method", PUBLISHED)
def test_each_method_goes_from_labels_to_measurements_and_scores(method, models, scene, tmp_path, capsys):
    main(
        [
            "analyze",
            f"{scene}/clip.mp4",
            f"--model={models[method]}",
            f"--out={tmp_path}",
            "--mm-per-px=2",
            "--masks-every=4",
        ]
    )
    rows = pd.read_csv(tmp_path / "measurements.csv")
    assert set(rows.frame) == set(range(5)) and not rows.duplicated(["frame", "track_id"]).any()
    assert rows.x_mm.to_numpy() == pytest.approx(2 * rows.x_px.to_numpy(), abs=0.01)
    mask = cv2.imread(str(tmp_path / "masks" / "000004.png"), cv2.IMREAD_UNCHANGED)
    assert set(np.unique(mask)) - {0} == set(rows.track_id[rows.frame == 4])
    assert Result(tmp_path).summary().method == method

    capsys.readouterr()
    main(["evaluate", f"--truth={scene}/labels", f"--result={tmp_path}"])
    assert json.loads(capsys.readouterr().out)["found_grains"] == rows.frame.isin([0, 2, 4]).sum()


@pytest.mark.parametrize(
    ("method", "tracker", "notices"),
    [("rigid", "deepsort", ["motion_alone"]), ("maskrcnn-deepsort", "iou", []), ("masktrack", "rigid", [])],
)
def test_segmenters_and_trackers_pair(method, tracker, notices, models, scene, tmp_path):
    ready = []
    options = AnalyseOptions(tracker=tracker)
    summary = analyse(open_source(scene / "clip.mp4"), models[method], tmp_path, options, ready.append)
    assert (summary.method, summary.frame_count, ready[-1].frames_ready) == (f"{method}+{tracker}", 5, 5)
    assert summary.track_count > 0 or tracker == "rigid"  # Which may trust none of such outlines.
    assert [notice.kind for notice in summary.notices if notice.kind == "motion_alone"] == notices


@pytest.mark.parametrize("method", PUBLISHED)
def test_an_interrupted_analysis_begins_again_and_gives_the_same_tracks(method, models, scene, tmp_path):
    def interrupt(progress):
        if progress.done == 4:
            raise KeyboardInterrupt

    def tracks_in(folder, on_progress=lambda _: None):
        analyse(open_source(scene / "clip.mp4"), models[method], folder, on_progress=on_progress)
        return [(folder / f"{name}.parquet").read_bytes() for name in ("poses", "grains")]

    with pytest.raises(KeyboardInterrupt):
        tracks_in(tmp_path / "broken", interrupt)
    assert tracks_in(tmp_path / "broken") == tracks_in(tmp_path / "unbroken")
    assert Result(tmp_path / "broken").summary().track_count > 0


@pytest.mark.parametrize("method", PUBLISHED)
def test_a_video_in_which_nothing_is_found_gives_an_empty_table(method, models, scene, tmp_path):
    main(
        [
            "analyze",
            f"{scene}/clip.mp4",
            f"--model={models[method]}",
            f"--out={tmp_path}",
            "--set=min_score=1",
        ]
    )
    assert pd.read_csv(tmp_path / "measurements.csv").empty


def test_the_limit_on_detections_follows_the_picture_unless_it_is_set(models, images):
    bed, model = np.tile(images[0].load_rgb(), (5, 4, 1)), models["masktrack"]
    assert len(load_segmenter(model).segment(bed).labels) > 100
    assert len(load_segmenter(model, settings={"max_instances": 100}).segment(bed).labels) <= 100


@pytest.mark.parametrize(("method", "optimiser"), [("maskrcnn-deepsort", "sgd"), ("masktrack", "adamw")])
def test_an_interrupted_training_resumes_to_the_very_same_weights(method, optimiser, images, tmp_path):
    options, steps = TrainOptions(method, 4, settings=TINY | {"optimiser": optimiser}), []

    def interrupt(progress):
        if progress.done == 2:
            raise KeyboardInterrupt

    train(images, tmp_path / "whole", options)
    with pytest.raises(KeyboardInterrupt):
        train(images, tmp_path / "resumed", options, interrupt)
    with pytest.raises(InputError, match="not a checkpoint of these labels"):
        train(images[:2], tmp_path / "resumed", options)
    train(
        images, tmp_path / "resumed", options, lambda progress: progress.loss and steps.append(progress.done)
    )

    whole, resumed = read_weights(tmp_path / "whole"), read_weights(tmp_path / "resumed")
    assert steps == [3, 4] and not list(tmp_path.glob("*.checkpoint"))
    assert all(np.allclose(whole[name], resumed[name], atol=1e-6) for name in whole)


@pytest.mark.parametrize(
    ("method", "extra"),
    [("maskrcnn-deepsort", "descriptor"), ("masktrack", "track")],
)
def test_rock_eq_4_and_granular_eq_8_train_every_part_end_to_end(method, extra, images):
    settings = preset_settings(
        method, "quick", TINY | {"anchors_px": (24, 32, 48), "context_gradients": True}
    )
    network = Network(method, settings, 1, 32)
    sampler = Sampler([sort_labels(image, TrainOptions()) for image in images], ["grain"], 1, 32, 64)
    losses = network.losses(sampler, np.random.default_rng(0))
    sum(losses.values()).backward()
    assert set(losses) == {"class", "box", "mask", extra, "loss_objectness", "loss_rpn_box_reg"}
    assert [name for name, weight in network.named_parameters() if weight.grad is None] == []


def test_fine_tuning_keeps_the_network_and_can_switch_a_module_off(models, images, tmp_path):
    options = TrainOptions(
        "masktrack", start_from=models["masktrack"], settings={"fusion": False, "epochs": 2}
    )
    info = train(images, tmp_path / "tuned", options)
    before, after = read_weights(models["masktrack"]), read_weights(tmp_path / "tuned")
    assert (info.steps, info.settings["width"]) == (3, 16)  # Two epochs of three frames, two at a time.
    assert {name.split(".")[0] for name in before.keys() - after.keys()} == {"fusion"}
    assert after["track_head.1.weight"] == pytest.approx(before["track_head.1.weight"], abs=2e-3)


def test_a_training_that_would_take_days_says_so(images, tmp_path):
    with pytest.raises(InputError, match=r"would take about \d+ days on this machine"):
        train(images, tmp_path / "model", TrainOptions(PUBLISHED[0], 10**9, settings=TINY))
    assert not list(tmp_path.iterdir())


def test_masktrack_refuses_labels_whose_ids_do_not_follow_the_grains(images, tmp_path):
    unnumbered = [
        replace(one, shapes=[replace(shape, group_id=None) for shape in one.shapes]) for one in images
    ]
    for labels in (unnumbered, images[:1]):
        with pytest.raises(InputError, match="keep their group_id"):
            train(labels, tmp_path / "model", TrainOptions("masktrack", 1, settings=TINY))
    assert train(unnumbered, tmp_path / "model", TrainOptions(PUBLISHED[0], 1, settings=TINY)).steps == 1


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train --method=masktrack --set=colour=red", "no setting colour"),
        ("train --method=masktrack --set=batch=0", "batch should be greater than or equal to 1"),
        ("train --method=masktrack --set=anchors_px=8,16", "needs 3 sizes"),
        ("train --method=masktrack --set=weights=coco", "only for resnet50"),
        ("train --method=maskrcnn-deepsort --set=fusion=on", "belong to the masktrack method"),
        ("train --preset=paper", "belong to the published methods"),
        ("train --start-from={masktrack}", "method is masktrack"),
        ("train --method=masktrack --start-from={masktrack} --backbone=resnet50", "fine-tuning keeps"),
        ("analyze --model={rigid} --tracker=masktrack", "needs a masktrack model"),
        ("analyze --model={rigid} --tracker=sort", "no tracker 'sort'"),
        ("analyze --model={masktrack} --set=loss=softmax", "fixed when a model is trained"),
    ],
)
def test_bad_choices_get_one_sentence(words, message, models, scene, tmp_path):
    command, *flags = (word.format(**models) for word in words.split())
    source = scene / ("labels" if command == "train" else "clip.mp4")
    with pytest.raises(SystemExit, match=message):
        main([command, str(source), f"--out={tmp_path}/out", *flags])


def test_a_model_whose_header_asks_for_a_huge_network_is_refused(models, tmp_path):
    info = read_info(models["masktrack"])
    write_model(tmp_path / "huge", replace(info, settings=info.settings | {"width": 10**6}), {})
    with pytest.raises(InputError, match="not a GranReview model"):
        read_info(tmp_path / "huge")


def test_the_paper_presets_are_the_papers():
    rock, granular = (preset_settings(method, "paper", {}).model_dump() for method in PUBLISHED)
    table_1 = {"backbone": "resnet101", "steps": 8000, "batch": 2, "optimiser": "sgd", "learning_rate": 1e-3}
    table_1 |= {"weight_decay": 1e-4, "anchors_px": (16, 32, 64, 128, 256), "sampled_anchors": 256}
    table_1 |= {"proposals": 2000, "min_score": 0.7, "nms_iou": 0.3, "motion_weight": 0.8, "max_age": 30}
    assert rock.items() >= table_1.items()
    assert granular.items() >= {"epochs": 12, "support_frames": 4, "memory_frames": 5, "fusion": True}.items()


def test_the_coco_weights_fit_all_but_the_layers_that_depend_on_the_classes():
    with torch.device("meta"):
        coco = maskrcnn_resnet50_fpn(weights=None, weights_backbone=None).state_dict()
        settings = preset_settings(PUBLISHED[0], "paper", {"backbone": "resnet50", "weights": "coco"})
        fresh = load_fitting(Network(PUBLISHED[0], settings, 1, 32), coco)
    assert {name.rpartition(".")[0] for name in fresh if not name.startswith("descriptor.")} == {
        *("roi_heads.classifier", "roi_heads.box_predictor", "roi_heads.mask_predictor.mask_fcn_logits")
    }


def test_augmentation_moves_pictures_and_masks_alike_and_hides_what_is_not_labelled():
    rgb = np.zeros((100, 160, 3), np.uint8)
    rgb[30:50, 40:70, 0] = rgb[30:50, 120:150, 0] = 200  # The second lies outside the labelled region.
    shapes = [
        Shape("grain", "rectangle", [[40, 30], [70, 50]]),
        Shape(REGION, "rectangle", [[0, 0], [110, 100]]),
    ]
    sampler = Sampler(
        [sort_labels(LabelledImage("a", rgb.view, shapes), TrainOptions())], ["grain"], 1, 10, 256
    )
    for seed in range(10):
        [crop] = sampler.clip(np.random.default_rng(seed), 1)
        red = crop.rgb[..., 0] - crop.rgb[..., 1] * (MEAN_RGB[0] / MEAN_RGB[1]) > 100
        ids, _ = paste_masks(
            mask_targets(crop.numbers, crop.boxes, torch.arange(len(crop.boxes))).numpy(),
            crop.boxes.double().numpy(),
            red.shape,
            4,
        )
        assert ((ids > 0) != red).sum() < 60
        if len(crop.boxes):
            centre = (np.argwhere(crop.numbers.numpy()).mean(axis=0) + 0.5) / FINE
            assert centre == pytest.approx(np.argwhere(red).mean(axis=0) + 0.5, abs=0.3)
