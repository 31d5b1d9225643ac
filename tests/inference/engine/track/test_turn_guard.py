import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inference.engine.track.moment import ROW
from inference.engine.track.turn_guard import GUARD, guard_turns


def guarded(angles_deg, sds_deg=1, shortfall=0.3, frames=None, is_round=False, cut=0):
    """Angles in degrees with NaN where they are left empty, and which rows are suspect."""
    rows, guards = np.zeros(len(angles_deg), ROW), np.zeros(2, GUARD)
    rows["id"], rows["frame"] = 1, np.arange(len(rows)) if frames is None else frames
    rows["pose"][:, 2], rows["angle_sd"] = np.radians(angles_deg), np.radians(sds_deg)
    rows["shortfall"], guards["round"] = shortfall, is_round
    guard_turns(rows[:cut], guards)
    guard_turns(rows[cut:], guards)
    return np.where(np.isnan(rows["angle_sd"]), np.nan, np.degrees(rows["pose"][:, 2])), rows["doubt"] > 0


@given(st.lists(st.floats(-15, 15), min_size=1, max_size=60), st.integers(0, 60))
def test_a_spin_that_changes_gradually_is_left_alone_however_fast(changes_deg, cut):
    angles_deg = np.cumsum(np.cumsum(changes_deg))
    found, suspect = guarded(angles_deg, cut=cut)
    np.testing.assert_allclose(found, angles_deg, atol=1e-9)
    assert not suspect.any()


def test_a_flip_is_left_empty_and_its_return_adds_no_whole_turn():
    found, suspect = guarded([0, 1, 2, 183, 184, 365, 366])
    np.testing.assert_allclose(found, [0, 1, 2, np.nan, np.nan, 5, 6])
    assert suspect.tolist() == [False, False, False, True, False, True, False]


def test_a_sharp_knock_that_matches_well_is_kept():
    np.testing.assert_allclose(guarded([0, 1, 2, 62, 100], shortfall=0)[0], [0, 1, 2, 62, 100])


def test_the_same_knock_is_not_believed_of_an_angle_that_was_hardly_held():
    found, suspect = guarded([0, 1, 2, 62, 63], sds_deg=[3, 4, 5, 3, 3], shortfall=0)
    assert np.isnan(found[3:]).all() and suspect[3]


def test_a_grain_may_turn_while_it_is_hidden():
    np.testing.assert_allclose(guarded([0, 1, 91, 92], frames=[0, 1, 50, 51])[0], [0, 1, 91, 92])


def test_only_an_outline_can_bring_back_an_angle_that_was_long_unsure():
    sds_deg = [1] * 5 + [9] * 20 + [1] * 5
    lopsided, suspect = guarded(np.zeros(30), sds_deg)
    assert np.isnan(lopsided).tolist() == [sd > 1 for sd in sds_deg] and suspect.any()
    assert np.isnan(guarded(np.zeros(30), sds_deg, is_round=True)[0][5:]).all()


def test_an_angle_that_jerks_about_is_suspect_only_where_it_is_also_unsure():
    angles_deg = [0, 12] * 6
    assert guarded(angles_deg, sds_deg=4.5)[1].any()
    assert not guarded(angles_deg, sds_deg=1)[1].any()
    assert not guarded(np.arange(12.0), sds_deg=4.5)[1].any()
