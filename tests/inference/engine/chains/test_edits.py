"""Each edit against a simulated clip's truth."""

import numpy as np
import pytest

from annotation.media import open_source
from granreview.errors import InputError
from inference.engine.chains.chain import centres, pairs, turned
from inference.engine.chains.chains import Chains
from inference.engine.chains.edits import Edit, Editor
from inference.engine.chains.grafts import add_grain, extend_track
from inference.engine.chains.tracklets import Tracklets
from inference.engine.progress import ignore_progress
from inference.engine.results import Doubt
from tests.inference.engine.chains.fixtures import track_rows
from tests.inference.engine.chains.planting import part, swap

POSE = ["x_px", "y_px", "angle_deg"]


@pytest.fixture
def bench(scene, tmp_path):
    class Bench:
        tables = scene.tables()
        truth = tables.poses.set_index(["track_id", "frame"])
        a, b, *_ = scene.inner_tracks()
        chains = None

        def open(self):
            self.chains = self.chains or Chains(Tracklets(self.tables.write(tmp_path)))
            return self.chains

        def apply(self, *edit, register=scene.register, **options):
            self.chains = self.open().after(Editor(self.open(), register).apply(Edit(*edit, **options)))

        def rows(self, track):
            return track_rows(self.open(), track)

        def assert_true(self, track, grain, px=0.6, deg=1.5):
            rows = self.rows(track)
            error = (rows[POSE] - self.truth.loc[grain].loc[rows.index, POSE]).abs().max()
            assert max(error.x_px, error.y_px) < px and error.angle_deg < deg
            assert rows.rotation_sd_deg.notna().all()

    return Bench()


@pytest.mark.parametrize("last", [None, 20, 35], ids=["from here on", "one frame", "a range"])
def test_a_swap_leaves_no_step_in_either_curve(bench, last):
    a, b = bench.a, bench.b
    swap(bench.tables.poses, a, b, 20)
    if last:
        swap(bench.tables.poses, a, b, last + 1)
    bench.apply("swap", [a, b], 20, **({"last": last} if last else {}))
    for track in (a, b):
        bench.assert_true(track, track)
        assert list(bench.rows(track).origin[[19, 20]]) == ["tracked", "joined"]
        assert bench.rows(track).rotation_sd_deg[59] > bench.rows(track).rotation_sd_deg[19]


def test_a_merge_carries_centre_and_rotation_over_a_gap_which_can_then_be_bridged(bench):
    later = part(bench.tables, bench.a, 20, 4)
    poses = bench.tables.poses
    rows = poses.track_id == later
    # The second tracklet took another point of the grain for its centre.
    poses.loc[rows, ["x_px", "y_px"]] += pairs(turned(4 + 2j, poses.angle_deg[rows].values))
    bench.apply("merge", [later, bench.a])
    assert later not in bench.chains.all
    bench.assert_true(bench.a, bench.a)

    bench.apply("bridge", [bench.a])
    rows = bench.rows(bench.a)
    assert rows.index[rows.origin == "bridged"].tolist() == [20, 21, 22, 23] and len(rows) == 60
    assert np.allclose(rows.time_s, rows.index / 30, atol=1e-5)
    bench.assert_true(bench.a, bench.a, px=2, deg=3)
    bench.apply("trim", [bench.a], 24, 25)
    assert "bridged" not in set(bench.rows(bench.a).origin)


def test_a_join_reaches_past_a_few_rows_without_an_angle(bench):
    later = part(bench.tables, bench.a, 20, 1)
    poses = bench.tables.poses
    loose = poses.track_id.isin([bench.a, later]) & poses.frame.isin([18, 19, 21])
    poses.loc[loose, "rotation_sd_deg"] = np.nan
    poses.loc[loose, "angle_deg"] += 70
    bench.apply("merge", [bench.a, later])
    rows = bench.rows(bench.a).dropna(subset="rotation_sd_deg")
    assert len(rows) == 56
    assert np.allclose(rows.angle_deg, bench.truth.angle_deg[bench.a][rows.index], atol=1.5)


def test_without_matching_pictures_rotation_after_a_long_gap_is_empty_until_it_is_set_by_hand(bench):
    later = part(bench.tables, bench.a, 20, 10)
    bench.apply("merge", [bench.a, later], register=lambda question: None)
    rows = bench.rows(bench.a)
    assert rows.rotation_sd_deg.isna().tolist() == (rows.index >= 30).tolist()
    assert rows.doubt[30] == Doubt.UNSURE_RETURN
    bench.apply("trim", [bench.a], 28, 33)
    assert bench.rows(bench.a).rotation_sd_deg.loc[34:].isna().all()
    bench.apply("turn", [bench.a], 34, angle_deg=12)
    after = bench.rows(bench.a).loc[34:]
    assert after.rotation_sd_deg.notna().all() and set(after.origin) == {"edited"}
    assert np.allclose(after[POSE] - rows.loc[34:, POSE], [0, 0, 12], atol=1e-3)


def test_a_split_keeps_the_id_on_the_earlier_half_and_merging_again_restores_it(bench):
    new, outline = bench.open().next_id, bench.open().get(bench.a).outline
    angle_deg = bench.rows(bench.a).angle_deg[25]
    bench.apply("split", [bench.a], 25)
    assert (bench.rows(bench.a).index.max(), bench.rows(new).index.min()) == (24, 25)
    assert bench.rows(new).angle_deg[25] == pytest.approx(0, abs=1e-3)
    assert np.allclose(bench.chains.get(new).outline, turned(outline, angle_deg), atol=0.01)
    bench.apply("merge", [bench.a, new])
    assert not bench.chains.edited and bench.chains.next_id == new + 1


def test_reassigning_keeps_the_displaced_rows_as_a_track(bench):
    new = bench.open().next_id
    bench.apply("reassign", [bench.a, bench.b], 10, 14)
    assert not set(range(10, 15)) & set(bench.rows(bench.a).index)
    assert np.allclose(bench.rows(bench.b).x_px.loc[10:14], bench.truth.x_px[bench.a].loc[10:14])
    assert np.allclose(bench.rows(new).x_px, bench.truth.x_px[bench.b].loc[10:14])
    assert np.allclose(bench.rows(bench.b).loc[15:, POSE], bench.truth.loc[bench.b].loc[15:, POSE], atol=1e-3)


def test_reanchoring_takes_out_a_slip_of_the_angle(bench):
    poses = bench.tables.poses
    poses.loc[(poses.track_id == bench.a) & (poses.frame >= 30), "angle_deg"] += 140
    bench.apply("reanchor", [bench.a], 30)
    bench.assert_true(bench.a, bench.a)


def test_trimming_doubtful_rows_mends_a_slip_among_them_or_else_leaves_a_suspect_row(bench):
    poses = bench.tables.poses
    poses.loc[poses.frame.between(28, 31), "doubt"] = Doubt.WEAK_MATCH.value
    poses.loc[(poses.track_id == bench.a) & (poses.frame >= 30), "angle_deg"] += 25
    bench.apply("trim", [bench.a], 28, 31)
    bench.apply("trim", [bench.b], 28, 31, register=lambda question: None)
    bench.assert_true(bench.a, bench.a)
    bench.assert_true(bench.b, bench.b, px=1e-3, deg=1e-3)
    assert [bench.rows(track).doubt.any() for track in (bench.a, bench.b)] == [False, True]


def test_a_redrawn_outline_lies_where_it_was_drawn_and_moves_with_the_grain(bench):
    [row] = bench.open().rows(bench.a, 30, 30)
    square = centres(row) + 3 + 16 * np.array([1 + 1j, -1 + 1j, -1 - 1j, 1 - 1j])
    bench.apply("outline", [bench.a], 30, outline_px=pairs(square).tolist())
    rows, truth = bench.rows(bench.a), bench.truth.loc[bench.a]
    placed = centres(rows.loc[[30]]).iloc[0] + turned(bench.chains.get(bench.a).outline, rows.angle_deg[30])
    assert np.allclose(placed[::12], square, atol=0.01)
    assert np.allclose(
        centres(rows) - centres(truth), turned(3, truth.angle_deg - truth.angle_deg[30]), atol=0.01
    )
    assert set(rows.origin) == {"edited"}


def test_two_grains_that_are_seen_together_cannot_be_merged(bench):
    with pytest.raises(InputError, match="different places in frames 0–59"):
        bench.apply("merge", [bench.a, bench.b])


def test_a_missed_grain_is_followed_both_ways(bench, scene):
    poses, true = bench.tables.poses, bench.truth.loc[bench.a, :].loc[30]
    outline = pairs(complex(true.x_px, true.y_px) + turned(bench.tables.outlines[bench.a], true.angle_deg))
    bench.tables.poses = poses[poses.track_id != bench.a]
    source = open_source(scene.clip)
    chain, _ = add_grain(bench.open(), source, 30, outline, "grain", ignore_progress)
    bench.chains = bench.chains.after({99: chain})
    assert len(bench.rows(99)) == 60 and set(bench.rows(99).origin) == {"added"}
    bench.assert_true(99, bench.a, px=1, deg=2)
    with pytest.raises(InputError, match="Track 99 already follows"):
        add_grain(bench.chains, source, 30, outline, "grain", ignore_progress)


def test_a_track_is_extended_until_it_meets_another(bench, scene):
    later, source = part(bench.tables, bench.a, 20, 15), open_source(scene.clip)
    forwards, _ = extend_track(bench.open(), source, bench.a, False, ignore_progress)
    backwards, _ = extend_track(bench.open(), source, later, True, ignore_progress)
    assert (forwards.last, backwards.first) == (34, 20)
    bench.chains = bench.chains.after({later: backwards})
    assert bench.rows(later).angle_deg[20] == pytest.approx(0, abs=1e-3)
    bench.apply("merge", [bench.a, later])
    bench.assert_true(bench.a, bench.a, px=1, deg=2)
