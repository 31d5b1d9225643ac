import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from annotation.formats import IGNORE
from annotation.labels import store
from annotation.videos.ingest import add_video_now
from inference.engine.chains.chain import pairs, turned
from inference.engine.chains.scan import scan_path
from tests.inference.engine.chains.planting import part
from tests.inference.review.desk import Desk, sealed_run
from tests.inference.runs.fixtures import unpack_window


def test_accepted_proposals_reach_the_window_the_curves_and_the_download(desk, run, scene):
    a, b, c, *_ = scene.inner_tracks()
    assert sorted(each["kind"] for each in desk.suspects()) == ["break", "swap"]
    while suspects := desk.suspects():
        assert desk.post("preview", edit=suspects[0]["edit"])["confirmed"]
        desk.post("edits", edit=suspects[0]["edit"])
    desk.edit("bridge", c)

    truth = scene.tables().poses.set_index(["track_id", "frame"]).sort_index()
    rows = desk.download().set_index(["track_id", "frame"]).sort_index()
    assert rows.index.equals(truth.index)
    assert np.abs(rows.x_px - truth.x_px).max() < 1 and np.abs(rows.rotation_deg - truth.angle_deg).max() < 2
    assert list(rows.origin[c][[29, 30, 31, 32]]) == ["tracked", "bridged", "bridged", "joined"]
    window = unpack_window(desk.client.get(f"/api/runs/{run.pk}/window/?start=40&stop=41").content)
    assert window["x_px"][window["track_id"] == a] == pytest.approx(truth.x_px[a, 40], abs=1)
    curves = desk.get(f"tracks/{b}/")
    assert curves["rotation_deg"] == pytest.approx(truth.angle_deg[b].tolist(), abs=2)
    assert [(each["origin"], each["first"]) for each in curves["spans"]] == [("tracked", 0), ("joined", 20)]


def test_a_preview_names_the_frames_and_the_doubts_and_changes_nothing(desk, scene):
    *_, d, e = scene.inner_tracks()
    desk.post("verdicts", tracks=[d], state="approved")
    preview = desk.post("preview", edit={"kind": "swap", "tracks": [d, e], "first": 10, "last": 14})
    assert (preview["first"], preview["last"], preview["confirmed"]) == (10, 14, False)
    assert "The pictures do not confirm the join at frame 10." in preview["warnings"]
    assert f"Track {d} was approved by reviewer; this makes that stale." in preview["warnings"]
    assert desk.get()["revision"] == 1


def test_a_preview_warns_of_a_join_that_would_empty_the_rotation(desk, run, scene, run_jobs):
    tables, (a, *_) = scene.tables(), scene.inner_tracks()
    later, poses = part(tables, a, 30, 0), tables.poses
    poses.loc[(poses.track_id == a) & (poses.frame >= 20), "rotation_sd_deg"] = np.nan
    desk = Desk(desk.client, sealed_run(run.video, tables))
    run_jobs()
    [warning] = desk.post("preview", edit={"kind": "merge", "tracks": [a, later]})["warnings"]
    assert warning.endswith("at frame 30, so the rotation after it becomes empty.")


def test_a_conflicting_edit_is_refused_with_who_did_what_but_others_go_through(desk, other):
    other.edit("split", 1, first=30)
    told = desk.refusal("edits", revision=0, edit={"kind": "trim", "tracks": [1], "first": 10})
    assert told.startswith("supervisor changed track 1 (“Split track 1 at frame 30”) meanwhile")
    desk.post("edits", revision=0, edit={"kind": "split", "tracks": [2], "first": 30})
    assert "no revision 9" in desk.refusal("edits", revision=9, edit={"kind": "delete", "tracks": [3]})


def test_each_undoes_their_own_steps_unless_later_work_rests_on_them(desk, other):
    desk.edit("split", 1, first=30)
    other.edit("delete", 2)
    other.edit("trim", 1, first=25)
    assert "supervisor changed track 1" in desk.refusal("undo")
    desk.post("undo", target=3)
    desk.post("undo")
    assert (desk.row(1)["edited"], desk.row(2)["deleted"]) == (False, True)
    log = desk.get("log/")
    assert (log["undo"], log["redo"]) == (None, "Split track 1 at frame 30")
    assert [(each["actor"], each["undone"]) for each in log["entries"][2:]] == [
        ("supervisor", True),
        ("supervisor", False),
        ("reviewer", True),
    ]


def test_a_dismissed_suspect_stays_away_until_that_is_undone(desk, other):
    first, second = desk.suspects()
    desk.post("dismissals", keys=[first["key"]])
    desk.edit("turn", first["tracks"][0], first=50, angle_deg=3)
    assert other.suspects() == [second]
    assert "dealt with meanwhile" in other.refusal("dismissals", keys=[first["key"]])
    desk.post("undo", target=1)
    assert len(other.suspects()) == 2


@pytest.mark.parametrize(
    ("edit", "told"),
    [
        ({"kind": "swap", "tracks": [1, 1]}, "Choose two different tracks for this."),
        ({"kind": "delete", "tracks": []}, "Choose some tracks for this."),
        ({"kind": "delete", "tracks": [999]}, "There is no track 999."),
        ({"kind": "split", "tracks": [1], "first": 0}, "Track 1 has nothing on one side of frame 0."),
        ({"kind": "trim", "tracks": [1], "first": 9, "last": 3}, "The range ends before it begins."),
        ({"kind": "trim", "tracks": [1], "first": 900}, "This would change nothing."),
        ({"kind": "bridge", "tracks": [1]}, "There is no open gap in track 1 throughout."),
        (
            {"kind": "outline", "tracks": [1], "outline_px": [[0, 0], [1, 1], [2, 2]]},
            "at least 9 square pixels",
        ),
        ({"kind": "turn", "tracks": [1], "angle_deg": "nan"}, "valid number"),
        ({"kind": "relink", "tracks": [1, 2]}, "This would change nothing."),
        ({"kind": "add", "tracks": []}, "must be started as a job"),
    ],
)
def test_an_edit_that_makes_no_sense_is_refused_in_a_sentence(desk, edit, told):
    assert told in desk.refusal("edits", 400, edit=edit)


def test_a_missed_grain_is_added_by_a_job_and_can_be_undone(desk, scene, run_jobs):
    *_, grain = scene.inner_tracks()
    tables = scene.tables()
    true = tables.poses.set_index(["track_id", "frame"]).loc[grain, 30]
    outline = pairs(complex(true.x_px, true.y_px) + turned(tables.outlines[grain], true.angle_deg))
    edit = {"kind": "add", "tracks": [], "first": 30, "outline_px": outline.tolist()}
    desk.post("follow", edit=edit)
    assert run_jobs()[0].error == f"Track {grain} already follows that grain in frame 30."
    desk.edit("delete", grain)
    desk.post("follow", edit=edit, grain_label="=pebble")
    track = run_jobs()[0].result["track"]
    assert (desk.row(track)["samples"], desk.row(track)["label"]) == (60, "=pebble")
    assert set(desk.download().query(f"track_id == {track}").origin) == {"added"}
    desk.post("undo")
    assert track not in set(desk.download().track_id)


def test_following_that_failed_is_not_proposed_again(desk, scene, run_jobs, monkeypatch):
    grain = scene.inner_tracks()[3]
    tables = scene.tables()
    tables.poses = tables.poses.query(f"track_id != {grain} or frame <= 40")
    desk = Desk(desk.client, sealed_run(desk.run.video, tables))
    run_jobs()
    [proposed] = [each for each in desk.suspects() if each["tracks"] == [grain]]
    monkeypatch.setattr("inference.engine.chains.grafts.follow_outlines", lambda *_: iter(()))
    desk.post("follow", edit=proposed["edit"])
    [job] = run_jobs()
    [left] = [each for each in desk.suspects() if each["tracks"] == [grain]]
    assert left["reasons"] == [*proposed["reasons"], job.error] and "past frame 40" in job.error
    assert (left["key"], left["edit"], left["proposal"]) == (proposed["key"], None, "Keep it as it is")


def test_a_comment_stays_on_its_grain_when_ids_are_swapped(desk, scene):
    a, b, *_ = scene.inner_tracks()
    desk.post("notes", track=a, frame=40, text="<b>Rolls here</b>")
    desk.edit("swap", a, b, first=20)
    [note] = desk.get("notes/")
    assert (note["track"], note["frame"], note["text"]) == (b, 40, "<b>Rolls here</b>")
    desk.client.put(f"/api/review-notes/{note['id']}/", {"resolved": True})
    assert desk.get("notes/")[0]["resolved"]


def test_the_strip_shows_a_swapped_grain_in_its_rivals_row_at_the_same_angle(desk, scene):
    a, b, *_ = scene.inner_tracks()
    response = desk.client.get(f"{desk.url}strip.jpg", {"tracks": f"{a},{b}", "before": 19, "after": 20})
    tiles = np.asarray(Image.open(io.BytesIO(response.content)).convert("L"), float).reshape(2, 96, 6, 96)
    middle = tiles[:, 30:66, :, 30:66].transpose(0, 2, 1, 3).reshape(12, -1)
    likeness = np.corrcoef(middle)
    assert min(likeness[0, 11], likeness[6, 5]) > 0.85 and likeness[2, 3] < 0.6


def test_a_reviewed_frame_becomes_labels_in_which_the_unapproved_are_ignored(desk, run):
    assert "approve some first" in desk.refusal("training-labels", 400, frame=5)
    desk.post("verdicts", tracks=[1, 2], state="approved", despite_suspects=True)
    sent = desk.post("training-labels", frame=5)
    labels = [record["label"] for record in store.records(run.video.frames.get(frame=5)).values()]
    assert (labels.count("grain"), labels.count(IGNORE)) == (sent["labelled"], sent["ignored"])
    assert sent["labelled"] == 2 and len(labels) == (desk.download().frame == 5).sum()
    assert "has labels already" in desk.refusal("training-labels", frame=5)


def test_analysing_again_leaves_the_review_and_a_lost_scan_can_be_made_again(desk, run, scene, run_jobs):
    desk.edit("delete", 1)
    again = Desk(desk.client, sealed_run(run.video, scene.tables()))
    assert again.get()["scan"]["state"] == "queued" and not again.get()["ready"]
    scan_path(run.folder).unlink()
    desk.post("scan")
    run_jobs()
    assert desk.row(1)["deleted"] and not again.row(1)["deleted"]


def test_a_run_without_tracks_can_be_reviewed(desk, run, scene, run_jobs):
    tables = scene.tables()
    tables.poses = tables.poses[:0]
    empty = Desk(desk.client, sealed_run(run.video, tables))
    assert run_jobs()[0].state == "done"
    assert (empty.get()["tracks"], empty.suspects(), empty.get("sample/", size=20)["sample"]) == ([], [], [])


def test_a_photographs_grains_can_be_seen_and_deleted(desk, project, supervisor, scene, run_jobs):
    tables = scene.tables()
    tables.poses, tables.summary = tables.poses.query("frame == 0"), replace(tables.summary, frame_count=1)
    photo = add_video_now(project, supervisor, scene.folder / "labels" / "frame_000000.jpg")
    still = Desk(desk.client, sealed_run(photo, tables))
    assert run_jobs()[0].state == "done" and still.suspects() == []
    assert still.client.get(f"{still.url}strip.jpg?tracks=1")["Content-Type"] == "image/jpeg"
    still.edit("delete", 1)
    assert 1 not in set(still.download().track_id)
