import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from pytest import approx
from scipy.special import logit

from annotation.formats.geometry import polygon_area_px2, polygon_centre_px
from inference.engine.segment.instances import separate_grains


@given(st.lists(st.floats(8, 30), min_size=1, max_size=5), st.floats(32, 40))
def test_touching_discs_come_apart_with_their_centres_and_areas(radii, y):
    centres = 4 + 2 * np.cumsum(radii) - radii
    ys, xs = 2 * np.mgrid[:40, :160] + 1
    inward = np.array([r - np.hypot(xs - x, ys - y) for x, r in zip(centres, radii, strict=True)])
    depth = (inward / np.reshape(radii, (-1, 1, 1)) / 0.7).max(0).clip(1e-3, 1 - 1e-3)
    second_class = inward.argmax(0) % 2 - 0.5
    logits = np.stack([2 * inward.max(0), logit(depth), -second_class, second_class]).astype(np.float32)

    found = separate_grains(logits, (320, 80), ["even", "odd"], 20)

    grains = sorted(zip(found.polygons(), found.labels, strict=True), key=lambda grain: grain[0][:, 0].mean())
    assert [label for _, label in grains] == (["even", "odd"] * 3)[: len(radii)]
    for (polygon, _), x, radius in zip(grains, centres, radii, strict=True):
        # Where two discs touch, the maps place the border only to within one of their 2 px cells.
        assert polygon_centre_px(polygon) == approx([x, y], abs=2.6 / np.sqrt(radius))
        assert np.sqrt(polygon_area_px2(polygon) / np.pi) == approx(radius, abs=2.6 / np.sqrt(radius))
