import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inference.engine.track.anchoring import smooth_drift
from inference.engine.track.edges import OFFSET, find_edges, fit_offsets
from inference.engine.track.grain import RAYS

OUTLINE_PX = RAYS * (30 + 6 * (RAYS**2).real + 3 * (RAYS**3).imag)
CENTRE_PX = 60 + 60j


def offset_of(shift_px, turn, speck=False):
    fine, points = np.zeros((960, 960), np.uint8), 8 * (CENTRE_PX + shift_px + OUTLINE_PX * np.exp(1j * turn))
    cv2.fillPoly(fine, [np.rint(np.c_[points.real, points.imag] - 0.5).astype(np.int32)], 255)
    ids = (cv2.resize(fine, (120, 120), interpolation=cv2.INTER_AREA) > 127).astype(np.int32)
    if speck:
        cv2.circle(ids, (60, 86), 7, 0, -1)
    outline, offsets = OUTLINE_PX[None].astype(np.complex64), np.zeros(1, OFFSET)
    fit_offsets(find_edges(ids, outline + CENTRE_PX) - CENTRE_PX, outline, offsets, np.arange(1))
    return offsets[0]


@given(st.complex_numbers(max_magnitude=2), st.floats(-0.15, 0.15), st.booleans())
def test_an_outline_is_fitted_to_the_edge_even_with_a_speck_on_it(shift_px, turn, speck):
    offset = offset_of(shift_px, turn, speck)
    assert abs(offset["shift_px"] - shift_px) < 0.3
    assert offset["turn"] == pytest.approx(turn, abs=0.025)


def test_slow_drift_is_found_under_noise_and_only_where_the_track_is_unsure():
    frames, rng = np.arange(0, 600, 10), np.random.default_rng(1)
    drift = np.tile(np.sin(frames / 100), 2)
    keys, sds = np.r_[1 << 32 | frames, 2 << 32 | frames], np.repeat([0.7, 0], len(frames))
    offsets = drift + rng.normal(0, 0.5, len(keys))
    offsets[20] = 15
    unsure, sure = np.split(smooth_drift(keys, offsets, np.full(len(keys), 0.25**2), sds), 2)
    assert np.abs(unsure - drift[: len(frames)]).mean() < 0.2
    assert not sure.any()
