from collections import Counter
from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from annotation.datasets.actions import dataset_for_training
from annotation.datasets.splits import Sample, split_samples
from annotation.datasets.training import dataset_images
from annotation.models import Dataset
from tests.annotation.fixtures import edit, square


def test_photographs_split_eight_to_one_to_one_within_each_tag():
    samples = [Sample(at, 0, ("wet",) if at < 30 else ("dry",)) for at in range(100)]
    places = split_samples(samples, (8, 1, 1), None, seed=1)
    counts = Counter((sample.tags[0], place) for sample, place in places.items())
    assert [counts[tag, place] for tag in ("wet", "dry") for place in range(3)] == [24, 3, 3, 56, 7, 7]
    assert places != split_samples(samples, (8, 1, 1), None, seed=2)


@given(
    st.sets(st.tuples(st.integers(0, 3), st.integers(0, 400)), min_size=1), st.sampled_from([None, 20, 100])
)
def test_near_frames_never_sit_on_both_sides(pairs, stretch):
    places = split_samples([Sample(*pair) for pair in pairs], (8, 1, 1), stretch, seed=0)
    assert 0 in places.values()
    for one, other in combinations(places, 2):
        if one.video == other.video and (stretch is None or abs(one.frame - other.frame) < stretch // 10):
            assert places[one] == places[other]


def test_a_dataset_stays_as_it_was_frozen(api, annotator, supervisor, project, video):
    client = api(annotator)
    edit(client, video, "b1", ("a", None, square(30)), ("outside", None, square(100)), frame=5)
    api(supervisor).put(
        f"/api/projects/{project.pk}/label-policy/", {"covered": "ignore", "min_diameter_px": 4}
    )
    made = client.post(f"/api/projects/{project.pk}/datasets/", {"crop_px": [20, 5, 70, 40]}).json()
    assert (made["version"], made["covered"], made["min_diameter_px"]) == (1, "ignore", 4)
    assert [split["frames"] for split in made["splits"]] == [1, 0, 0]
    assert "Nothing was left for validation or test" in made["notes"][0]

    edit(client, video, "b2", ("a", "b1", None), ("b", None, square(50)), frame=5)
    [image] = dataset_images(Dataset.objects.get())
    assert [shape.points[0] for shape in image.shapes] == [[10, 5]]
    assert np.array_equal(image.load_rgb(), next(video.open().frames(5)).rgb()[5:40, 20:70])
    assert client.get(f"/api/datasets/{made['id']}/").json()["frames"][0]["frame"] == 5
    api(supervisor).delete(f"/api/videos/{video.pk}/")
    assert (
        api(supervisor).delete(f"/api/projects/{video.project_id}/bin/video/{video.pk}/").status_code == 409
    )


def test_training_freezes_a_new_version_only_when_labels_changed(api, annotator, project, video):
    edit(api(annotator), video, "b1", ("a", None, square(0)))
    first = dataset_for_training(project, annotator)
    assert dataset_for_training(project, annotator) == first
    edit(api(annotator), video, "b2", ("a", "b1", square(1)))
    assert dataset_for_training(project, annotator).version == 2
