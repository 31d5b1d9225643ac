"""Random work by two people, through the API."""

from dataclasses import asdict

import pandas as pd
from django.db import transaction
from hypothesis import given, settings
from hypothesis import strategies as st

from inference.review import ledger
from inference.runs.tracks import tracks_of
from tests.inference.engine.chains.fixtures import all_rows, edits


def act(data, desk):
    chains = ledger.ledger_of(desk.run).chains
    edit = data.draw(edits(chains))
    match data.draw(st.sampled_from(["edit"] * 4 + ["undo", "redo", "verdict", "dismiss"])):
        case "edit":
            response = desk.attempt("edits", edit=asdict(edit))
        case "verdict":
            state = data.draw(st.sampled_from(["approved", "rejected", "unreviewed"]))
            response = desk.attempt(
                "verdicts", tracks=edit.tracks, state=state, reason="Any", despite_suspects=True
            )
        case "dismiss":
            response = desk.attempt("dismissals", keys=[each["key"] for each in desk.suspects()[:1]])
        case way:
            response = desk.attempt(way)
    assert response.status_code in (200, 400, 409), response.content
    return response.status_code == 200


def snapshot(desk):
    return desk.get()["tracks"], desk.suspects(), all_rows(tracks_of(desk.run))


def assert_same(one, other):
    assert one[:2] == other[:2]
    pd.testing.assert_frame_equal(one[2], other[2], check_exact=True)


examples = settings(max_examples=8)


@examples
@given(data=st.data())
def test_the_earlier_state_and_its_events_equal_a_fresh_fetch(desk, other, project, data):
    with transaction.atomic():
        held = desk.get()
        for _ in range(10):
            act(data, data.draw(st.sampled_from([desk, other])))
        rows = {row["id"]: row for row in held["tracks"]}
        for event in project.events.filter(kind="review.changed"):
            change = event.data
            assert change["revision"] == held["revision"] + 1
            rows = {id: row for id, row in rows.items() if id not in change["gone"]}
            rows |= {row["id"]: row for row in change["tracks"]}
            held |= {name: change[name] for name in ("revision", "sign_off", "samples")}
        assert held | {"tracks": [rows[id] for id in sorted(rows)]} == desk.get()

        before_restart = snapshot(desk)
        store = ledger.ledger_of(desk.run).store
        store.latest = store.empty
        assert_same(snapshot(desk), before_restart)
        transaction.set_rollback(True)


@examples
@given(data=st.data())
def test_undo_and_redo_restore_exactly(desk, data):
    with transaction.atomic():
        history = [snapshot(desk)]
        for _ in range(8):
            edit = data.draw(edits(ledger.ledger_of(desk.run).chains))
            if desk.attempt("edits", edit=asdict(edit)).status_code == 200:
                history.append(snapshot(desk))
        for way, states in (("undo", history[:-1][::-1]), ("redo", history[1:])):
            for state in states:
                desk.post(way)
                assert_same(snapshot(desk), state)
            assert desk.refusal(way, 400) == f"There is nothing to {way}."
        transaction.set_rollback(True)
