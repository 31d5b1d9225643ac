import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.engine.track.loose_ends import LooseEnds
from inference.engine.track.moment import ROW

WHOLE = (0, 199, 300)


def suspects(*tracks, cut=0):
    """Each track is its first and last frame and its x. Grains are 40 px wide, in a picture of 400."""
    rows = np.zeros(sum(last - first + 1 for first, last, _ in tracks), ROW)
    rows["frame"], rows["id"], rows["pose"][:, 0] = np.transpose(
        sorted(
            (frame, at, x) for at, (first, last, x) in enumerate(tracks) for frame in range(first, last + 1)
        )
    )
    rows["pose"][:, 1], ends = 200, LooseEnds(len(tracks))
    for block in np.split(rows, [np.searchsorted(rows["frame"], cut)]):
        ends.note(block)
    return ends.suspects(np.full(len(tracks), 40.0), (400, 400)).T.tolist()


@given(st.integers(0, 200))
def test_both_pieces_of_a_broken_chain_are_marked_at_the_break(cut):
    assert suspects((0, 80, 100), (95, 199, 110), WHOLE, cut=cut) == [[-1, 80], [95, -1], [-1, -1]]


@pytest.mark.parametrize(
    "pieces",
    [((0, 80, 100), (95, 199, 160)), ((0, 80, 100), (170, 199, 100)), ((0, 80, 5), (95, 199, 5))],
    ids=["elsewhere", "much later", "at the picture's edge"],
)
def test_another_grain_is_not_taken_for_a_piece(pieces):
    assert suspects(*pieces, WHOLE) == [[-1, -1]] * 3
