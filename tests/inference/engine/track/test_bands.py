import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inference.engine.track.bands import make_bands


@given(st.integers(1, 70), st.integers(1, 70), st.sampled_from([(np.uint8, 255), (np.uint16, 4095)]))
def test_nothing_of_an_earlier_frame_is_left_in_its_memory(height, width, depth):
    dtype, white_level = depth
    earlier, later = np.random.default_rng(0).integers(0, white_level, (2, height, width), dtype)
    reused = make_bands(later, white_level, make_bands(earlier, white_level))
    np.testing.assert_array_equal(reused.values, make_bands(later, white_level).values)
    assert not make_bands(np.full_like(later, 90), white_level, reused).values.any()
