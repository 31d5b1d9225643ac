import itertools

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from annotation.datasets.actions import dataset_for_training
from annotation.datasets.training import dataset_images
from granreview.errors import InputError
from granreview.models import Event
from tests.annotation.fixtures import edit, frame_url, shapes_on, square


@pytest.fixture
def ann(api, annotator):
    return api(annotator)


@pytest.fixture
def rev(api, reviewer):
    return api(reviewer)


def trained_on(video):
    return dataset_images(dataset_for_training(video.project, None))[0].shapes


def lefts(client, video, frame=0):
    return sorted(
        (shape["points"][0][0], shape["rival_of"] or "") for shape in shapes_on(client, video, frame).values()
    )


def test_a_shape_comes_back_exactly(ann, video, annotator):
    shape = square(
        0.1 + 0.2, group_id=7, flags={"occluded": True}, extra={"description": "砂", "k": [1, None]}
    )
    edit(ann, video, "b1", ("a", None, shape))
    labels = ann.get(f"{frame_url(video)}labels/").json()
    assert (
        labels["shapes"][0].items() >= (shape | {"id": "a", "version": "b1", "author": annotator.pk}).items()
    )
    assert (labels["revision"], labels["next_group_id"]) == (1, 8)
    assert [one["name"] for one in ann.get(f"/api/projects/{video.project_id}/classes/").json()] == ["grain"]


def test_a_batch_sent_again_is_applied_once(ann, video):
    edit(ann, video, "b1", ("a", None, square(0)))
    edit(ann, video, "b2", ("a", "b1", square(5)))
    assert edit(ann, video, "b1", ("a", None, square(0)))["revision"] == 1
    assert lefts(ann, video) == [(5, "")]
    assert Event.objects.filter(kind="shapes.changed").count() == 2


def test_a_clash_keeps_both_and_queued_edits_follow_the_rival(ann, rev, video, reviewer):
    edit(ann, video, "b1", ("a", None, square(0)))
    edit(rev, video, "theirs", ("a", "b1", square(50)))
    [clash] = edit(ann, video, "b2", ("a", "b1", square(1)))["clashes"]
    assert (clash["id"], clash["author"]) == ("a", reviewer.pk)
    assert edit(ann, video, "b3", ("a", "b2", square(2)))["clashes"] == []
    assert lefts(ann, video) == [(2, "a"), (50, "")]
    assert [shape.points[0][0] for shape in trained_on(video)] == [50]
    assert ann.post(f"{frame_url(video)}status/", {"action": "submit"}).status_code == 409

    edit(ann, video, "b4", ("a", "theirs", None), (clash["rival"], "b3", square(2)))
    assert lefts(ann, video) == [(2, "")]


def test_deleting_never_loses_someone_elses_edit(ann, rev, video):
    edit(ann, video, "b1", ("a", None, square(0)), ("b", None, square(20)))
    edit(rev, video, "theirs", ("a", "b1", square(1)), ("b", "b1", None))
    answer = edit(ann, video, "b2", ("a", "b1", None), ("b", "b1", square(21)))
    assert [(clash["id"], clash["rival"] is None) for clash in answer["clashes"]] == [
        ("a", True),
        ("b", False),
    ]
    assert lefts(ann, video) == [(1, ""), (21, "b")]


def test_undoing_ones_own_deletion_is_no_clash(ann, video):
    edit(ann, video, "b1", ("a", None, square(0)))
    edit(ann, video, "b2", ("a", "b1", None))
    assert edit(ann, video, "b3", ("a", "b2", square(0)))["clashes"] == []
    assert list(shapes_on(ann, video)) == ["a"]


def test_a_batch_with_one_bad_shape_changes_nothing(ann, video):
    edits = [
        {"id": "a", "base": None, "shape": square(0)},
        {"id": "b", "base": None, "shape": square(0, shape_type="line")},
    ]
    response = ann.post(f"{frame_url(video)}edits/", {"batch": "b1", "edits": edits})
    assert (response.status_code, shapes_on(ann, video)) == (400, {})
    assert "line with 4 points" in response.json()["detail"]


frames = itertools.count()
steps = st.lists(
    st.tuples(st.booleans(), st.sampled_from("abc"), st.none() | st.integers(0, 99)), min_size=1, max_size=8
)


@settings(max_examples=20)
@given(steps=steps)
def test_events_and_history_both_rebuild_the_frame(ann, rev, video, steps):
    """Two people edit without ever hearing from each other."""
    frame, seen, states = next(frames) % video.frame_count, ({}, {}), [{}]
    video.frames.filter(frame=frame).delete()
    Event.objects.all().delete()
    for at, (who, uid, x) in enumerate(steps):
        edit(
            (ann, rev)[who],
            video,
            f"b{at}",
            (uid, seen[who].get(uid), None if x is None else square(x)),
            frame=frame,
        )
        seen[who][uid] = f"b{at}"
        states.append(shapes_on(ann, video, frame))
        assert x is None or any(shape["points"][0][0] == x for shape in states[-1].values())

    replayed = {}
    for event in Event.objects.filter(kind="shapes.changed"):
        replayed = {uid: shape for uid, shape in replayed.items() if uid not in event.data["deleted"]}
        replayed |= {shape["id"]: shape for shape in event.data["shapes"]}
        assert replayed == states[event.data["revision"]]

    for revision in (len(steps) // 2, len(steps), 0):
        ann.post(f"{frame_url(video, frame)}restore/", {"revision": revision, "batch": f"r{revision}"})
        restored = {uid: shape | {"version": ""} for uid, shape in shapes_on(ann, video, frame).items()}
        assert restored == {uid: shape | {"version": ""} for uid, shape in states[revision].items()}


def test_history_says_who_did_what(ann, video):
    edit(ann, video, "b1", ("a", None, square(0)), ("b", None, square(20)))
    edit(ann, video, "b2", ("a", "b1", None))
    rows = ann.get(f"{frame_url(video)}history/").json()
    assert [(row["summary"], row["shape_count"], row["author_name"]) for row in rows] == [
        ("Deleted 1", 1, "annotator"),
        ("Added 2", 2, "annotator"),
    ]


def test_proposals_enter_training_only_once_accepted(ann, video):
    edit(ann, video, "b1", ("p", None, square(0, origin="sam", proposal=True)))
    with pytest.raises(InputError, match="accept proposals"):
        trained_on(video)
    edit(ann, video, "b2", ("a", None, square(20)))
    assert [shape.label for shape in trained_on(video)] == ["__ignore__", "grain"]
    edit(ann, video, "b3", ("p", "b1", square(0, origin="sam")))
    assert [shape.label for shape in trained_on(video)] == ["grain", "grain"]


def test_renaming_a_class_renames_its_shapes(api, ann, supervisor, video):
    edit(ann, video, "b1", ("a", None, square(0)))
    url = f"/api/classes/{video.project.label_classes.get().pk}/"
    assert ann.patch(url, {"colour": "#112233"}).json()["colour"] == "#112233"
    assert ann.patch(url, {"name": "pebble"}).status_code == 403
    assert api(supervisor).patch(url, {"name": "pebble"}).status_code == 200
    assert shapes_on(ann, video)["a"]["label"] == "pebble"
    assert ann.delete(url).status_code == 409


def test_a_frame_goes_from_assignment_through_return_to_acceptance(
    api, ann, rev, annotator, supervisor, outsider, video
):
    def step(client, action, **others):
        return client.post(f"{frame_url(video, 3)}status/", {"action": action, **others})

    def queue(client, query):
        rows = client.get(f"/api/projects/{video.project_id}/queue/?{query}").json()
        return [(row["frame"], row["status"], row["open_comments"]) for row in rows]

    url, body = f"/api/videos/{video.pk}/assignments/", {"frames": [3, 9], "assignee": annotator.pk}
    assert rev.post(url, body).status_code == 403
    assert api(supervisor).post(url, body | {"assignee": outsider.pk}).status_code == 400
    assert api(supervisor).post(url, body).status_code == 204
    edit(ann, video, "b1", ("a", None, square(0)), frame=3)
    step(ann, "submit")
    assert queue(rev, "status=submitted") == [(3, "submitted", 0)]
    assert step(ann, "accept").status_code == 403
    assert step(rev, "return").status_code == 400
    comment = rev.post(f"{frame_url(video, 3)}comments/", {"x_px": 4, "y_px": 5, "text": "Two grains"}).json()
    step(rev, "return")
    assert queue(ann, "mine=true") == [(3, "returned", 1), (9, "open", 0)]

    ann.patch(f"/api/comments/{comment['id']}/", {"resolved": True})
    edit(ann, video, "b2", ("a", "b1", square(1)), frame=3)
    step(ann, "submit")
    assert step(rev, "accept", revision=1).status_code == 409
    assert step(rev, "accept", revision=2).json()["status"] == "accepted"
    edit(ann, video, "b3", ("a", "b2", square(2)), frame=3)
    assert queue(ann, "mine=true")[0] == (3, "submitted", 0)


def test_an_earlier_revision_can_be_looked_at_without_restoring_it(ann, video):
    edit(ann, video, "b1", ("a", None, square(0)))
    then = list(shapes_on(ann, video).values())
    edit(ann, video, "b2", ("a", "b1", None))
    assert ann.get(f"{frame_url(video)}labels/?revision=1").json()["shapes"] == then
    assert shapes_on(ann, video) == {}


def test_two_people_never_get_the_same_group_id(ann, rev, video):
    edit(ann, video, "b1", ("a", None, square(0, group_id=7)), frame=9)
    url = f"/api/videos/{video.pk}/group-ids/"
    assert [client.post(url, {"count": 3}).json()["first"] for client in (ann, rev)] == [8, 11]
