import numpy as np
import pytest

from annotation.formats.geometry import grains
from annotation.formats.segmentation import overlaps
from annotation.labels.store import shape_of
from annotation.models import LabelPolicy
from annotation.videos.ingest import add_video_now
from inference.assist import propose
from inference.assist.covered import are_covered
from inference.assist.suggest import spread_out
from tests.annotation.fixtures import edit, frame_url, shapes_on


@pytest.fixture
def client(api, annotator):
    return api(annotator)


@pytest.fixture
def run(client, run_jobs):
    def job_result(url, **body):
        response = client.post(url, body)
        assert response.status_code == 202, response.content
        [job] = run_jobs()
        assert job.state == "done", job.error
        return job.result

    return job_result


def draw(client, video, shapes, frame=0, **changes):
    edit(
        client,
        video,
        "drawn",
        *((f"g{one.group_id}", None, vars(one) | changes) for one in shapes),
        frame=frame,
    )


def proposals(client, video, frame=0):
    return [shape for shape in shapes_on(client, video, frame).values() if shape["proposal"]]


def test_sam_proposes_the_grains_that_are_not_outlined_yet(client, run, video, true_shapes):
    draw(client, video, true_shapes[:5])
    result = run(f"{frame_url(video)}assist/propose/", source="sam", label="pebble")
    found = proposals(client, video)
    assert (result["proposed"], result["outlines"], result["matched"]) == (len(found), 5, 5)
    assert {(shape["origin"], shape["label"]) for shape in found} == {("sam", "pebble")}
    ious = overlaps(grains(map(shape_of, found)), grains(true_shapes), video.size_px)
    assert ious[:, :5].max() < 0.2
    assert (ious[:, 5:].max(axis=0) > 0.8).mean() >= 0.9
    assert (ious.max(axis=1) > 0.5).mean() >= 0.9

    # Again, on the left half only and with a smallest size: the earlier proposals there are replaced.
    smallest_px = np.median([grain.diameter_px for grain in grains(true_shapes)])
    LabelPolicy.objects.create(project=video.project, min_diameter_px=smallest_px)
    result = run(f"{frame_url(video)}assist/propose/", source="sam", region=[0, 0, 176, 288])
    now = grains(map(shape_of, proposals(client, video)))
    assert {(grain.label, grain.centre_px[0] < 176) for grain in now} == {("grain", True), ("pebble", False)}
    assert min(grain.diameter_px for grain in now if grain.label == "grain") >= smallest_px


def disc(x_px, y_px, behind=None):
    """The visible outline of a round grain of 20 px radius."""
    rim = complex(x_px, y_px) + 20 * np.exp(2j * np.pi * np.arange(60) / 60)
    if behind is not None:
        rim = np.where(abs(rim - behind) < 20, behind + 20 * np.exp(1j * np.angle(rim - behind)), rim)
    return np.column_stack([rim.real, rim.imag])


@pytest.mark.parametrize(
    ("covered", "expected"),
    [
        ("object", {60: {}, 90: {}, 130: {}}),
        ("background", {90: {}, 130: {}}),
        ("ignore", {60: {"occluded": True}, 90: {}, 130: {}}),
    ],
)
@pytest.mark.once
def test_sams_proposals_follow_the_rule_for_covered_grains(
    client, run, video, monkeypatch, covered, expected
):
    outlines = {60: disc(60, 100, behind=90 + 100j), 90: disc(90, 100), 130: disc(130, 100)}
    monkeypatch.setattr(propose, "_with_sam", lambda *_: list(outlines.values()))
    LabelPolicy.objects.create(project=video.project, covered=covered)
    run(f"{frame_url(video)}assist/propose/", source="sam")
    found = {np.min(shape["points"], axis=0)[0] + 20: shape["flags"] for shape in proposals(client, video)}
    assert found == expected


def test_grains_that_only_touch_are_not_taken_for_covered(video, true_shapes):
    assert not any(are_covered(grains(true_shapes), [], video.size_px))


@pytest.mark.once
def test_sam_proposes_from_a_dim_stack_as_the_person_has_brightened_it(
    client, run, project, dim_stack, monkeypatch
):
    shown = []
    monkeypatch.setattr(propose, "_with_sam", lambda _, rgb, *rest: shown.append(np.median(rgb)) or [])
    url = f"{frame_url(add_video_now(project, None, dim_stack))}assist/propose/"
    for levels in (None, [0, 255]):
        run(url, source="sam", levels=levels)
    assert shown[0] <= 1 and shown[1] > 30
    assert client.post(url, {"source": "sam", "levels": [9, 9]}).status_code == 400


def test_a_trained_model_proposes_and_suggests(client, run, run_jobs, video, true_shapes):
    assert (
        "no trained model"
        in client.post(f"{frame_url(video)}assist/propose/", {"source": "model"}).json()["detail"]
    )
    draw(client, video, true_shapes)
    model = client.post(f"/api/projects/{video.project_id}/models/", {"name": "First", "steps": 150}).json()
    run_jobs()
    assert model["dataset"] == video.project.datasets.get().pk
    result = run(f"{frame_url(video, 10)}assist/propose/", source="model")
    assert result["proposed"] == pytest.approx(len(true_shapes), rel=0.2)
    assert {(shape["origin"], shape["origin_detail"]) for shape in proposals(client, video, 10)} == {
        ("model", "First")
    }
    result = run(f"/api/videos/{video.pk}/assist/suggest/", strategy="uncertain", count=3)
    assert len(result["frames"]) == 3 and 0 not in result["frames"]
    assert result["doubts"] == sorted(result["doubts"], reverse=True)


def test_every_nth_frame_is_suggested_unless_labelled(client, run, video, true_shapes):
    draw(client, video, true_shapes[:1], frame=10)
    assert run(f"/api/videos/{video.pk}/assist/suggest/", strategy="every", every=10)["frames"] == [0, 20, 30]


def test_doubtful_frames_are_not_suggested_side_by_side():
    assert spread_out({10: 0.9, 11: 0.8, 50: 0.7, 98: 0.95, 70: 0.1}, {100}, 2, 5) == [10, 50]


def test_carried_outlines_keep_their_grain_there_and_back(client, run, video, true_shapes, truth):
    draw(client, video, true_shapes, group_id=None)
    result = run(f"{frame_url(video)}assist/carry/", to_frame=30)
    drawn = {shape["group_id"]: shape for shape in shapes_on(client, video).values()}
    carried = proposals(client, video, 30)
    assert len(drawn) == len(true_shapes)
    assert result["proposed"] == len(carried) >= 0.9 * len(drawn)
    for shape in carried:
        first = drawn[shape["group_id"]]
        (x0, y0, turn0), (x1, y1, turn1) = (truth[frame, int(first["id"][1:])] for frame in (0, 30))
        expected = (np.array(first["points"]) @ [1, 1j] - complex(x0, y0)) * np.exp(
            -1j * np.radians(turn1 - turn0)
        )
        assert np.abs(np.array(shape["points"]) @ [1, 1j] - complex(x1, y1) - expected).max() < 1.5

    accepted = [(shape["id"], shape["version"], shape | {"proposal": False}) for shape in carried]
    edit(client, video, "accept", *accepted, frame=30)
    assert run(f"{frame_url(video, 30)}assist/carry/", to_frame=0)["proposed"] == 0  # All are outlined there.
    run(f"{frame_url(video, 30)}assist/carry/", to_frame=15, shapes=[carried[0]["id"]])
    [back] = grains(map(shape_of, proposals(client, video, 15)))
    assert back.centre_px == pytest.approx(truth[15, int(drawn[back.group_id]["id"][1:])][:2], abs=1)
