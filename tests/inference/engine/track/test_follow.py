import cv2
import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx

from annotation.media import Frame
from inference.engine.track.follow import follow_outlines, register_pieces

CENTRE = np.array([130.0, 90.0])
TEXTURE = (
    cv2.GaussianBlur(np.random.default_rng(0).normal(128, 200, (200, 260)), (0, 0), 2)
    .clip(0, 255)
    .astype(np.uint8)
)


def disc(radius_px):
    around = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    return CENTRE + radius_px * np.c_[np.cos(around), np.sin(around)]


def moved(dx, dy, turn_deg, gain=1.0):
    warp = cv2.getRotationMatrix2D(tuple(CENTRE - 0.5), turn_deg, 1)
    warp[:, 2] += dx, dy
    return cv2.convertScaleAbs(cv2.warpAffine(TEXTURE, warp, (260, 200), flags=cv2.INTER_CUBIC), alpha=gain)


@settings(max_examples=30)
@given(st.floats(-6, 6), st.floats(-6, 6), st.floats(-179, 179), st.floats(14, 60), st.floats(0.6, 1))
def test_a_grain_is_found_at_any_angle_size_and_brightness(dx, dy, turn_deg, radius_px, gain):
    x, y, turn, match = register_pieces(TEXTURE, disc(radius_px), moved(dx, dy, turn_deg, gain), CENTRE)
    assert (x, y) == approx(CENTRE + np.array([dx, dy]), abs=0.15)
    assert turn == approx(turn_deg, abs=0.5)
    assert match > 0.8


def test_a_hidden_grain_has_no_pose_until_it_is_back():
    pictures = [np.full_like(TEXTURE, 128) if n in (4, 5) else moved(n, 0, 3 * n) for n in range(9)]
    frames = [Frame.of_pixels(8 - n, picture.view) for n, picture in enumerate(pictures)]
    poses = {index: pose[0] for index, pose, _ in follow_outlines(frames, [disc(25)])}
    assert np.isnan([poses[4], poses[3]]).all()
    assert poses[0] == approx([138, 90, 24], abs=0.3)
