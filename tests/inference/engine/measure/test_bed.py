import numpy as np
import pytest

from inference.engine.measure import Calibration, Measurer, MeasureSettings
from inference.engine.measure.bed.summary import summarise_bed
from inference.engine.measure.survey import survey_tracks
from tests.inference.engine.measure.made_up import ellipses, grains_for, poses_of

TIMES = np.arange(150) / 30
TIME = TIMES[:, None]
LATTICE = (np.arange(12)[:, None] * 30 + 1j * np.arange(9) * 30).ravel() + 50 + 50j


def bed_of(poses, grains=None, **calibration):
    grains = grains_for(poses) if grains is None else grains
    settings = MeasureSettings(calibration=Calibration(**{"mm_per_px": 0.5} | calibration))
    return summarise_bed(Measurer([poses], grains, settings), survey_tracks([poses], grains, settings))


def curve(bed, grouping, quantity):
    return {each.group: each for each in bed.curves if (each.grouping, each.quantity) == (grouping, quantity)}


def test_a_turning_bed_has_a_field_but_no_temperature():
    arms = (LATTICE - LATTICE.mean()) * np.exp(-1j * np.radians(12 * TIME))
    bed = bed_of(poses_of(300 + 300j + arms, TIMES, 12 * TIME, rotation_sd=0.1))
    assert bed.means.omega_deg_s == pytest.approx(12, rel=1e-4)
    assert bed.means.granular_temperature < 1e-4 and bed.spectrum.peak_hz is None
    for cell in bed.field.cells:
        expected = 1j * np.radians(12) * complex(cell.x - 150, cell.y + 150)
        assert abs(complex(cell.vx, cell.vy) - expected) < np.radians(12) * bed.field.cell * 0.71
    assert (bed.roses[0].counts[0], bed.roses[1].counts[5]) == (108, 108)


def test_granular_temperature_is_the_variance_of_one_component():
    velocity = np.random.default_rng(0).normal(0, 4, (108, 2)) @ [1, 1j]
    bed = bed_of(poses_of(LATTICE + (velocity + 20) * TIME, TIMES))
    assert bed.means.granular_temperature == pytest.approx(2**2, rel=0.2)


def test_a_random_walk_spreads_linearly():
    steps = np.random.default_rng(1).normal(0, 1, (150, 108, 2)) @ [1, 1j]
    bed = bed_of(poses_of(LATTICE + steps.cumsum(axis=0), TIMES))
    expected = 2 * 0.5**2 * 30 * np.array(bed.displacement.lag_s)
    assert bed.displacement.msd == pytest.approx(expected, rel=0.15) and bed.spectrum.peak_hz is None


@pytest.mark.parametrize(("kept", "tolerance"), [(slice(None), 0.01), (np.arange(150) % 5 != 4, 0.05)])
def test_the_spectrum_finds_the_drive(kept, tolerance):
    spectrum = bed_of(poses_of((LATTICE + 4j * np.sin(14 * np.pi * TIME))[kept], TIMES[kept])).spectrum
    assert spectrum.peak_hz == pytest.approx(7, abs=0.03)
    assert spectrum.peak_amplitude == pytest.approx(2, rel=tolerance) and max(spectrum.amplitude_x) < 1e-3


def test_a_bed_that_compacts():
    sinking = (290 - LATTICE.imag) / 240 * 20j * TIME / TIMES[-1]
    labels = ["top" if y < 100 else "rest" for y in LATTICE.imag]
    region = [(0, 0), (400, 0), (400, 300), (0, 300)]
    bed = bed_of(poses_of(LATTICE + sinking, TIMES), ellipses(108, labels=labels), region_px=region)
    assert bed.history.surface_settlement[-1] == pytest.approx(10, rel=1e-3)
    assert bed.history.centre_settlement[-1] == pytest.approx(5, rel=1e-3)
    assert bed.history.area_fraction[0] == pytest.approx(108 * np.pi * 200 / 120_000, rel=0.005)
    layers = curve(bed, "layer", "rise")
    assert [layers[name].mean[-1] for name in ("Top third", "Bottom third")] == pytest.approx(
        [-8.75, -1.25], rel=1e-3
    )
    top = curve(bed, "class", "translation")["top"]
    assert (top.grains, top.mean[-1], top.sd[-1]) == pytest.approx((24, 9.375, 0.625), rel=1e-3)


def test_sizes_count_a_grain_once_however_it_is_cut():
    diameters = np.append(np.linspace(10, 110, 101), [10] * 9)
    seen = np.ones((150, 110), bool)
    seen[:, [0, *range(101, 110)]] = np.arange(150)[:, None] // 15 == np.arange(10)
    bed = bed_of(
        poses_of(np.zeros((150, 110)), TIMES, seen=seen), ellipses(110, diameters, diameters), mm_per_px=1
    )
    assert bed.sizes.by_number == pytest.approx([19.6, 60, 100.4], rel=0.005)
    assert bed.sizes.by_volume[1] == pytest.approx(110.5 * 0.5**0.25, rel=0.01)


def test_one_untimed_picture_still_has_sizes():
    bed = bed_of(poses_of(LATTICE[None], [np.nan]), mm_per_px=None)
    assert not bed.timed and bed.means.speed is None and bed.time == [0] and not bed.field.cells
    assert bed.sizes.by_number[1] == pytest.approx(800**0.5, rel=0.005)


def test_the_threshold_drops_a_chain_that_jumps_more_than_a_minor_axis():
    poses = poses_of((TIME > 2) * np.array([19, 21]), TIMES)
    assert list(survey_tracks([poses], ellipses(2), MeasureSettings()).within_threshold) == [True, False]
