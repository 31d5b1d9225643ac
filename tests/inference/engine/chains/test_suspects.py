import numpy as np
import pandas as pd
import pytest

from inference.engine.chains.chains import Chains
from inference.engine.chains.edits import Edit, Editor, describe
from inference.engine.chains.suspects import find_suspects
from inference.engine.results import Doubt
from inference.engine.simulate import SimulateOptions, simulate
from tests.inference.engine.chains.fixtures import Scene
from tests.inference.engine.chains.planting import accept_proposals, errors_of, found_by, part, plant, swap


@pytest.fixture(scope="module")
def crowd(tmp_path_factory):
    options = SimulateOptions(width_px=720, height_px=540, frames=90, grain_px=40, speed=2, seed=5)
    simulate(folder := tmp_path_factory.mktemp("crowd"), options)
    return Scene(folder, options)


@pytest.mark.parametrize(("own_outlines", "most_px", "most_deg"), [(False, 1.5, 3), (True, 2.5, 6)])
def test_planted_swaps_and_breaks_are_found_and_the_proposals_restore_the_measurements(
    crowd, tmp_path, own_outlines, most_px, most_deg
):
    clean = crowd.tables(own_outlines=own_outlines)
    tables, planted = plant(clean, swaps=50, breaks=50)
    scan = crowd.scan(tables, tmp_path)
    assert len(found_by(find_suspects(Chains(scan.tracklets), scan), planted)) >= 98
    known = scan.findings.registrations
    chains, _ = accept_proposals(scan, lambda question: known.get(question.key) or crowd.register(question))
    errors = errors_of(chains, clean, tables, planted)
    assert ((errors.px <= most_px) & (errors.deg <= most_deg)).mean() >= 0.95


@pytest.fixture
def queue(scene, tmp_path):
    def suspects_of(tables):
        scan = suspects_of.scan = scene.scan(tables, tmp_path)
        return find_suspects(Chains(scan.tracklets), scan)

    return suspects_of


def rows(tables, track, first=0, last=99):
    return (tables.poses.track_id == track) & tables.poses.frame.between(first, last)


def told(suspects):
    return [(each.lead.kind, each.lead.fix and describe(each.lead.fix)) for each in suspects]


def test_a_clean_run_has_no_suspects(scene, queue):
    assert queue(scene.tables()) == []


def test_brief_holes_in_the_rotation_are_not_suspects(scene, queue):
    tables = scene.tables()
    tables.poses.loc[tables.poses.frame.isin([0, 10, 13, 16, 19, 40, 41, 42]), "rotation_sd_deg"] = np.nan
    assert queue(tables) == []


def test_each_kind_of_error_is_one_item_with_its_fix_and_the_likeliest_comes_first(scene, queue):
    tables, (a, b, c, d, e, f, g, h, *_) = scene.tables(), scene.inner_tracks()
    poses = tables.poses
    swap(poses, a, b, 20)
    swap(poses, a, b, 23)
    poses.loc[rows(tables, c, 30), "angle_deg"] += 90
    poses.loc[rows(tables, d, 40, 47), "rotation_sd_deg"] = np.nan
    poses.loc[rows(tables, e, 50), "doubt"] = Doubt.WEAK_MATCH.value
    twin = poses[rows(tables, f, 10, 40)].assign(track_id=90, x_px=lambda twin: twin.x_px + 2)
    tables.outlines[90] = tables.outlines[f]
    tables.poses = pd.concat([poses[~rows(tables, g, 45) & ~rows(tables, h, 12, 13)], twin])
    assert told(queue(tables)) == [
        ("swap", f"Swap tracks {a} and {b} in frames 20–22"),
        ("duplicate", f"Merge tracks {f} and 90"),
        ("rotation", f"Re-anchor track {c} at frame 30"),
        ("doubt", f"Trim track {e} in frames 50–59"),
        ("end", f"Follow track {g} further"),
        ("rotation", None),
        ("gap", f"Bridge track {h} in frames 12–13"),
    ]


def test_a_step_longer_than_the_mean_minor_axis_is_reported_as_the_papers_rule(scene, queue):
    tables, (a, *_) = scene.tables(), scene.inner_tracks()
    tables.poses.loc[rows(tables, a, 30), "x_px"] += 50
    [suspect] = queue(tables)
    limit_px = queue.scan.tracklets.mean_minor_axis_px
    assert 0.75 * 44 < limit_px < 44
    assert told([suspect]) == [("step", f"Split track {a} at frame 30")]
    assert f"more than the mean minor axis of all grains ({limit_px:.1f} px)" in suspect.reasons[0]


def test_gaps_that_the_tracker_vouches_for_are_one_item(scene, queue):
    tables, hidden = scene.tables(), scene.inner_tracks()[:6]
    tables.poses = tables.poses[~(tables.poses.track_id.isin(hidden) & tables.poses.frame.between(20, 35))]
    [suspect] = queue(tables)
    assert (sorted(suspect.tracks), suspect.lead.fix) == (hidden, None)


def test_bridging_the_short_gaps_leaves_the_long_ones_of_the_same_tracks_open(scene, queue):
    tables, (a, b, *_) = scene.tables(), scene.inner_tracks()
    unseen = rows(tables, a, 10, 11) | rows(tables, a, 20, 35) | rows(tables, b, 50, 50)
    tables.poses = tables.poses[~unseen]
    short, long = sorted(queue(tables), key=lambda each: each.lead.fix is None)
    chains = Chains(queue.scan.tracklets)
    chains = chains.after(Editor(chains, scene.register).apply(short.lead.fix))
    assert [each.marks for each in find_suspects(chains, queue.scan)] == [long.marks]


def test_a_track_that_takes_over_a_lost_grain_is_mended_in_one_step(scene, queue):
    tables, (a, b, *_) = scene.tables(), scene.inner_tracks()
    new = part(tables, a, 30, 0)
    tables.poses.loc[rows(tables, b, 30), "track_id"] = a
    [suspect] = queue(tables)
    chains = Chains(queue.scan.tracklets)
    chains = chains.after(Editor(chains, scene.register).apply(suspect.lead.fix))
    assert [[each.tracklet for each in chains.get(track).segments] for track in (a, b)] == [[a, new], [b, a]]
    assert find_suspects(chains, queue.scan) == []


def test_with_outlines_for_each_row_a_change_of_size_is_found(scene, queue):
    tables, (a, *_) = scene.tables(own_outlines=True), scene.inner_tracks()
    grown = rows(tables, a, 20, 24)
    tables.poses["outline_px"] = tables.poses.outline_px * np.where(grown, 1.4, 1).astype(np.float32)
    [suspect] = queue(tables)
    assert told([suspect]) == [("size", f"Trim track {a} in frames 20–24")]
    assert "merged" in suspect.reasons[0]


def test_a_dismissal_outlasts_edits_and_a_split_by_hand_is_not_questioned(scene, queue):
    tables, (a, b, *_) = scene.tables(), scene.inner_tracks()
    tables.poses.loc[rows(tables, a, 30, 45), "doubt"] = Doubt.AMBIGUOUS.value
    [suspect] = queue(tables)
    chains = Chains(queue.scan.tracklets)
    chains = chains.after(Editor(chains, scene.register).apply(Edit("split", [a], 38)))
    assert find_suspects(chains, queue.scan, suspect.marks) == []
    chains = chains.after(Editor(chains, scene.register).apply(Edit("swap", [a, b], 10, 15)))
    assert [each.lead.kind for each in find_suspects(chains, queue.scan, suspect.marks)] == ["swap"]
