import numpy as np
import pytest

from inference.engine.measure import Calibration, Measurer, MeasureSettings
from inference.engine.measure.errors import ErrorSums, pool
from inference.engine.measure.validation import AxisMark, Turntable, against_marks, against_turntable
from tests.inference.engine.measure.made_up import grains_for, poses_of

TIMES = np.arange(91) / 30
TIME = TIMES[:, None]


def measurer(poses):
    return Measurer([poses], grains_for(poses), MeasureSettings(calibration=Calibration(mm_per_px=0.5)))


def mark(grain, frame, centre, angle_deg):
    half = 20 * np.exp(-1j * np.radians(angle_deg))
    return AxisMark(grain, frame, [[end.real, end.imag] for end in (centre - half, centre + half)])


def test_the_papers_formulas_by_hand():
    first = ErrorSums.of(np.array([11.0, -18, 1, np.nan]), np.array([10.0, -20, 0, 5]))
    second = ErrorSums.of(np.array([14.0]), np.array([10.0]))
    figures = pool([first, second])
    assert (figures.delta_pct, figures.e_pct) == pytest.approx((25, 20))
    assert (figures.mean_absolute, figures.sigma) == pytest.approx((2, np.std([1, 2, 1, 4])))
    assert (figures.compared, figures.zero_truth, figures.missing) == (4, 1, 1)
    assert pool([ErrorSums()]).e_pct is None


@pytest.mark.parametrize("estimator", ["registration", "ellipse", "bisecting"])
@pytest.mark.parametrize(("speed", "unit"), [(-12, "deg/s"), (-2, "rpm"), (-4 * np.pi, "rad/min")])
def test_a_turntable_that_runs_one_percent_fast(speed, unit, estimator):
    arms = np.array([100, 50j, -80]) * np.exp(1j * np.radians(12.12 * TIME))
    poses = poses_of(300 + 200j + arms, TIMES, -12.12 * TIME)
    found = against_turntable(
        measurer(poses), Turntable(speed=speed, unit=unit, centre_px=(300, 200)), estimator
    )
    assert (found.spin_deg_s, found.orbit_deg_s) == pytest.approx((-12.12, -12.12), rel=1e-4)
    assert (found.rotation.relative_pct, found.translation.relative_pct) == pytest.approx((1, 1), abs=0.02)
    assert found.rotation.compared == 270 and found.curves[0].true_rotation_deg[-1] == pytest.approx(-36)


def test_marks_are_zeroed_at_the_first_marked_frame():
    seen = np.ones((91, 2), bool)
    seen[80:, 1] = False
    poses = poses_of([100, 400] + np.array([50, 0]) * TIME, TIMES, np.array([-110, 0]) * TIME, seen)
    marks = [mark("a", 30, 152, 7), mark("a", 60, 192, 7 - 100 + 180), mark("a", 90, 232, 7 - 200)]
    marks += [mark("still", frame, 400, 0) for frame in (0, 30, 90)]
    marks += [mark("nobody", frame, 900, 0) for frame in (0, 30)] + [mark("once", 0, 100, 0)]
    found = against_marks(measurer(poses), marks)
    assert (found.grains, found.unmatched_grains) == (2, 1)
    assert (found.translation.relative_pct, found.rotation.relative_pct) == pytest.approx((25, 10), rel=1e-4)
    assert (found.translation.zero_truth, found.translation.missing) == (1, 1)
    assert found.curves[0].true_translation == pytest.approx([0, 20, 40])


@pytest.mark.parametrize("hole", [0, 30])
def test_a_row_without_an_angle_adds_no_error(hole):
    sd = np.where(np.arange(91) == hole, np.nan, 0.1)[:, None]
    poses = poses_of(100 + 0 * TIME, TIMES, 120 * TIME, rotation_sd=sd)
    marks = [mark("a", frame, 100, 4 * frame) for frame in (0, 30, 60, 90)]
    marked = against_marks(measurer(poses), marks).rotation
    turning = against_turntable(measurer(poses), Turntable(speed=120, centre_px=(100, 0))).rotation
    assert (marked.compared, marked.missing, turning.compared) == (2, 1, 89)
    assert (marked.absolute, turning.absolute) == pytest.approx((0, 0), abs=0.01)
