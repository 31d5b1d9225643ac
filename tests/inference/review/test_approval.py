from annotation.videos.actions import set_calibration
from inference.review.standing import standing_of, tallies_of
from inference.runs.models import Run


def standing(run):
    """Also checks that the tally, which lists show, says the same as the log."""
    found = standing_of(Run.objects.get(pk=run.pk))
    tally = tallies_of(Run.objects.all())[run.pk]
    assert (tally.approved, tally.rejected) == (len(found.approved), len(found.rejected))
    assert (tally.approvers, tally.signed_off_by or None) == (found.approvers, found.signed_off_by)
    return found


def tally(desk):
    [found] = desk.client.get(f"/api/projects/{desk.run.project_id}/reviews/").json()
    return found["approved"], found["rejected"], found["stale"]


def test_an_edit_makes_an_approval_stale_and_undoing_the_edit_revives_it(desk, run, scene):
    *_, track = scene.inner_tracks()
    desk.post("verdicts", tracks=[track], state="approved")
    assert (standing(run).approved, standing(run).approvers) == ({track}, {"reviewer": 1})
    desk.edit("trim", track, first=50)
    assert desk.row(track)["verdict"]["stale"] == "track" and tally(desk) == (0, 0, 1)
    assert not standing(run).approved and "edited after" in standing(run).left_out[track]
    desk.post("undo")
    assert standing(run).approved == {track}


def test_a_new_capture_rate_makes_approvals_stale_but_not_rejections(desk, run, supervisor, scene):
    *_, good, bad = scene.inner_tracks()
    desk.post("verdicts", tracks=[good], state="approved")
    assert desk.refusal("verdicts", 400, tracks=[bad], state="rejected") == "Give a reason for the rejection."
    desk.post("verdicts", tracks=[bad], state="rejected", reason="Chipped")
    set_calibration(run.video, supervisor, {"capture_fps": 240})
    assert [desk.row(track)["verdict"]["stale"] for track in (good, bad)] == ["calibration", None]
    assert tally(desk) == (0, 1, 1) and standing(run).left_out[bad] == "Rejected: Chipped"
    told = desk.refusal("verdicts", tracks=[good], state="approved", calibration_revision=0)
    assert "capture rate has changed" in told


def test_an_old_tab_can_neither_edit_past_an_approval_nor_approve_what_it_has_not_seen(desk, other, scene):
    *_, one, two = scene.inner_tracks()
    desk.edit("trim", one, first=55)
    other.post("verdicts", tracks=[one], state="approved")
    other.edit("trim", two, first=55)
    assert "Approve track" in desk.refusal("edits", revision=1, edit={"kind": "delete", "tracks": [one]})
    assert "Approve track" in desk.refusal("undo")
    assert "Trim track" in desk.refusal("verdicts", revision=1, tracks=[two], state="approved")


def test_a_chain_with_an_open_suspect_is_approved_only_knowingly(desk, scene):
    a, b, *_ = scene.inner_tracks()
    assert "open suspects" in desk.refusal("verdicts", tracks=[a, b], state="approved")
    assert (
        "despite" in desk.post("verdicts", tracks=[a, b], state="approved", despite_suspects=True)["summary"]
    )
    assert [each["kind"] for each in desk.suspects()] == ["break"]


def test_the_plain_csv_is_named_draft_unless_every_chain_is_approved(desk, run):
    def is_draft():
        return "draft" in desk.client.get(f"/api/runs/{run.pk}/measurements.csv")["Content-Disposition"]

    first, *others = (row["id"] for row in desk.get()["tracks"])
    desk.post("verdicts", tracks=others, state="approved", despite_suspects=True)
    assert is_draft()
    desk.post("verdicts", tracks=[first], state="approved", despite_suspects=True)
    assert not is_draft()
    desk.edit("trim", first, first=50)
    assert is_draft()


def test_bulk_approval_leaves_suspects_out_rejects_what_the_sample_caught_and_keeps_the_bound(desk, run):
    drawn = desk.get("sample/", size=10)
    suspected = {track for each in desk.suspects() for track in each["tracks"]}
    assert set(drawn["population"]) == {row["id"] for row in desk.get()["tracks"]} - suspected
    assert drawn["sample"] == desk.get("sample/", size=10)["sample"] != drawn["population"][:10]
    body = {"population": drawn["population"], "checked": 10}
    unsampled = min(set(drawn["population"]) - set(drawn["sample"]))
    desk.refusal("bulk-approval", 400, **body, wrong=[unsampled])
    desk.refusal("bulk-approval", **body | {"population": [*suspected]}, wrong=[])

    desk.post("bulk-approval", **body, wrong=drawn["sample"][:1])
    after = standing(run)
    assert (
        after.rejected == {drawn["sample"][0]} and after.approved == set(drawn["population"]) - after.rejected
    )
    assert (
        0 < drawn["upper_error_rates"][0] < drawn["upper_error_rates"][1] == after.samples[0].upper_error_rate
    )
    desk.post("undo")
    assert not standing(run).approved and not standing(run).samples


def test_a_signed_off_run_is_frozen_until_it_is_reopened(desk, other, run, supervisor):
    desk.edit("delete", 1)
    assert "changed meanwhile" in other.refusal("sign-off", revision=0)
    other.post("sign-off")
    assert standing(run).signed_off_by == "supervisor"
    for path, body in {
        "edits": {"edit": {"kind": "delete", "tracks": [2]}},
        "follow": {"edit": {"kind": "extend", "tracks": [2]}},
        "undo": {},
        "dismissals": {"kind": "swap"},
        "verdicts": {"tracks": [2], "state": "unreviewed"},
    }.items():
        assert "signed this run off" in desk.refusal(path, **body)
    assert other.client.delete(f"/api/runs/{run.pk}/").status_code == 409

    set_calibration(run.video, supervisor, {"mm_per_px": 0.5})
    assert desk.get()["sign_off"]["stale"] and standing(run).signed_off_by is None
    assert other.client.delete(f"{other.url}sign-off/").status_code == 200
    desk.post("undo")
