"""What holds after any edits at all."""

from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from granreview.errors import InputError
from inference.engine.chains.chains import Chains
from inference.engine.chains.edited import EditedResult
from inference.engine.chains.edits import Editor
from inference.engine.chains.registration import Registration
from inference.engine.chains.sampling import upper_error_rate
from inference.engine.chains.tracklets import Tracklets
from tests.inference.engine.chains.fixtures import all_rows, edits
from tests.inference.engine.chains.planting import part


@pytest.fixture(scope="module", params=[False, True], ids=["rigid", "own outlines"])
def tracklets(request, scene, tmp_path_factory):
    """Six grains, with gaps and broken tracks."""
    tables = scene.tables(own_outlines=request.param)
    poses = tables.poses
    gaps = (poses.track_id == 2) & (poses.frame % 9 > 5) | (poses.track_id == 3) & poses.frame.between(25, 34)
    tables.poses = poses[(poses.track_id <= 6) & ~gaps].copy()
    part(tables, 1, 20, 3)
    part(tables, 4, 30, 0)
    return Tracklets(tables.write(tmp_path_factory.mktemp("result")))


def any_answer(question):
    """Pictures that match in even frames only, so that both kinds of join are made."""
    return Registration(question.near.real + 0.5, question.near.imag, 10.0, 0.9 - question.after % 2)


def observations(chains):
    return Counter(
        pair for track in chains.all for pair in chains.rows(track)[["track_id", "frame"]].tolist()
    )


@settings(max_examples=60)
@given(data=st.data())
def test_no_row_is_lost_or_doubled_and_every_way_of_reading_agrees(tracklets, data):
    chains = Chains(tracklets)
    stored = observations(chains)
    for _ in range(data.draw(st.integers(1, 14))):
        try:
            chains = chains.after(Editor(chains, any_answer).apply(data.draw(edits(chains))))
        except InputError:
            continue
        assert observations(chains) == stored
        assert all((np.diff(chains.rows(track)["frame"]) > 0).all() for track in chains.all)

    edited = EditedResult(chains)
    rows = all_rows(edited)
    keys = list(zip(rows.frame, rows.track_id, strict=True))
    assert keys == sorted(set(keys))
    assert set(rows.track_id) == set(chains.live) == set(edited.grains()["track_id"].to_pylist())
    window, shapes = edited.window(17, 43)
    assert set(shapes["track_id"].to_pylist()) == set(window["track_id"].to_pylist())
    pd.testing.assert_frame_equal(window.to_pandas(), rows[rows.frame.between(17, 42)].reset_index(drop=True))
    for track in chains.edited.keys() & chains.live.keys():
        own = rows[rows.track_id == track].reset_index(drop=True)
        pd.testing.assert_frame_equal(edited.track(track).to_pandas(), own)
        seen = own[own.origin != "bridged"]
        assert np.array_equal(seen.x_px, chains.rows(track)["x_px"])
        assert np.isfinite(own[["x_px", "y_px", "angle_deg", "time_s"]]).all(axis=None)


def test_a_clean_sample_of_59_bounds_the_error_rate_at_5_percent_and_a_census_at_0():
    assert upper_error_rate(100_000, 59, 0) == pytest.approx(1 - 0.05 ** (1 / 59), abs=2e-4)
    assert upper_error_rate(40, 40, 3) == 0
    assert upper_error_rate(500, 50, 0) < upper_error_rate(500, 50, 2) < upper_error_rate(500, 20, 2)
