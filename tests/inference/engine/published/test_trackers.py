"""The papers' trackers, given detections, and the rows that are made of their answers."""

import json

import numpy as np
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.engine.published.cue_trackers import IouTracker, MemoryTracker
from inference.engine.published.deep_sort import DeepSort
from inference.engine.published.detections import Detections
from inference.engine.published.estimates import Rows
from inference.engine.published.settings import RunSettings
from inference.engine.published.stream import Linked, confirmed
from inference.engine.results import Doubt
from inference.engine.segment import Segmentation
from tests.inference.engine.published.crowd import RECORDED, SEEDS, by_first_sight, crowd


def detections(boxes, features=None, labels=None):
    boxes = np.array(boxes, float).reshape(-1, 4)
    features = None if features is None else np.array(features, np.float32)
    scores = np.full(len(boxes), 0.9, np.float32)
    return Detections(np.zeros((1, 1), np.int32), labels or ["grain"] * len(boxes), scores, boxes, features)


def at(*lefts):
    return [[left, 0, left + 30, 30] for left in lefts]


def follow(tracker, frames):
    return [tracker.update(found).tolist() for found in frames]


def counted(tracker, frames):
    linked = (Linked(index, None, found, tracker.update(found)) for index, found in enumerate(frames))
    return [frame.ids.tolist() for frame in confirmed(linked, tracker.confirm_frames)]


@pytest.mark.parametrize("seed", SEEDS)
def test_deep_sort_gives_every_detection_the_same_track_as_a_public_implementation(seed):
    tracker = DeepSort(RunSettings(motion_weight=0))  # The public one has λ = 0 built in.
    ours = follow(tracker, (detections(*frame) for frame in crowd(seed)))
    assert by_first_sight(ours) == json.loads(RECORDED.read_text("utf-8"))[str(seed)]


def test_lambda_decides_between_motion_and_appearance():
    looks = [[1, 0], [0.9, 0.19**0.5]]
    frames = [detections(at(0, 4), looks)] * 4 + [detections(at(0, 4), looks[::-1])]
    assert follow(DeepSort(RunSettings()), frames)[-1] == [1, 2]
    assert follow(DeepSort(RunSettings(motion_weight=0)), frames)[-1] == [2, 1]


@pytest.mark.parametrize(("missed", "track"), [(29, 1), (30, 2)])
def test_deep_sort_gives_up_a_track_after_30_frames(missed, track):
    frames = [detections(at(0))] * 3 + [detections([])] * missed + [detections(at(0))]
    assert follow(DeepSort(RunSettings()), frames)[-1] == [track]


@pytest.mark.parametrize(("later", "track"), [(99, 1), (100, 2)])
def test_the_gallery_holds_the_last_100_descriptors(later, track):
    first, changed = detections(at(0), [[1, 0]]), detections(at(0), [[0, 1]])
    frames = [first] * 3 + [changed] * later + [detections([], np.zeros((0, 2))), first]
    assert follow(DeepSort(RunSettings()), frames)[-1] == [track]


def test_a_track_counts_after_three_frames_and_then_from_its_first():
    frames = [detections(at(200, 0)), detections(at(200, 0)), detections(at(0)), detections(at(0, 100))]
    assert counted(DeepSort(RunSettings()), frames) == [[0, 1], [0, 1], [1], [1, 0]]
    assert counted(DeepSort(RunSettings()), frames[:1]) == [[1, 2]]  # A photograph.


def test_iou_tracker_needs_an_overlap_and_the_same_class():
    frames = [detections(at(0, 100, 200)), detections(at(10, 120, 200), labels=["grain", "grain", "bead"])]
    assert follow(IouTracker(RunSettings()), frames) == [[1, 2, 3], [1, 4, 3]]
    frames = [detections(at(0, 12), labels=["grain", "bead"]), detections(at(2), labels=["bead"])]
    assert follow(IouTracker(RunSettings()), frames)[-1] == [2]


def test_masktrack_scores_add_the_three_cues_to_eq_7_with_frames_counted_from_1():
    tracker = MemoryTracker(RunSettings(), 1)
    follow(tracker, [detections(at(0), [[3]]), detections(at(0), [[1.5]])])
    # γ = 1/3 and 2/3, so the inner product is 2. The boxes' IoU is 0.5.
    shared = -np.log(1 + np.e**2) + np.log(0.9) + 10
    assert tracker.scores(detections(at(10), [[1]]))[0] == pytest.approx([shared, shared + 2 + 2 * 0.5])


@pytest.mark.parametrize(("length", "track"), [(5, 1), (1, 2)])
def test_a_long_memory_survives_one_bad_view(length, track):
    views = [[3, 0]] * 6 + [[0.1, 3], [3, -2]]
    tracker = MemoryTracker(RunSettings(memory_frames=length), 2)
    assert follow(tracker, [detections(at(0), [view]) for view in views])[-1] == [track]
    assert sorted(tracker.tracks["frames"][0]) == ([4, 5, 6, 7, 8] if length == 5 else [7])


@given(st.lists(st.lists(st.integers(0, 90), max_size=5), max_size=8), st.integers(0, 2))
def test_no_tracker_gives_two_grains_of_a_frame_one_id_or_leaves_a_gap_in_the_numbers(frames, kind):
    settings = RunSettings()
    tracker = [DeepSort(settings), IouTracker(settings), MemoryTracker(settings, 2)][kind]
    looks = [np.column_stack([np.cos(lefts), np.sin(lefts)]) for lefts in frames]
    answers = counted(
        tracker, [detections(at(*lefts), own) for lefts, own in zip(frames, looks, strict=True)]
    )
    assert [len(ids) for ids in answers] == [len(lefts) for lefts in frames]
    assert all(len(set(ids) - {0}) == np.count_nonzero(ids) for ids in answers)
    used = {track for ids in answers for track in ids} - {0}
    assert used == set(range(1, len(used) + 1))


def rows_of(angles_deg, minor_px):
    y, x = np.mgrid[:60, :80] + 0.5
    rows, tables = Rows(bisecting=False), []
    for frame, angle_deg in enumerate(angles_deg):
        own = (x - 40 - 1j * (y - 30)) * np.exp(-1j * np.radians(angle_deg))
        ids = ((own.real / 20) ** 2 + (own.imag / minor_px) ** 2 < 1).astype(np.int32)
        tables.append(rows.add(frame, None, Segmentation(ids, ["grain"], np.ones(1)), np.array([1])))
    return pa.concat_tables(tables).to_pydict()


def test_rotation_is_unwrapped_and_counter_clockwise_and_a_leap_is_doubted():
    rows = rows_of([*range(10, 400, 30), 430], minor_px=12)
    assert rows["angle_deg"] == pytest.approx([*range(0, 390, 30), 420], abs=1.5)
    assert rows["doubt"] == [0] * 13 + [Doubt.AMBIGUOUS]


def test_a_round_grain_has_no_rotation():
    assert np.isnan(rows_of([0, 30], minor_px=20)["rotation_sd_deg"]).all()
