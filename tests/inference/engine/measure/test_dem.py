import numpy as np
import pytest

from granreview.errors import InputError
from inference.engine.measure import Calibration
from inference.engine.measure.dem_compare import DemMapping, measure_simulation, read_trajectories
from inference.engine.measure.filters import design_filter
from tests.inference.engine.measure.made_up import poses_of
from tests.inference.engine.measure.test_bed import TIME, TIMES, bed_of

MAPPING = DemMapping(time="t", particle="id", x="x", y="y")
CLEAN = "t,id,x,y\n0,1,0.5,-1.25\n0.1,1,0.75,1e-2\n0.2,1,1,2\n"


def read(tmp_path, text, mapping=MAPPING):
    (tmp_path / "dem.csv").write_bytes(text if isinstance(text, bytes) else text.encode())
    return read_trajectories(tmp_path / "dem.csv", "dem.csv", mapping)


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", ";").replace(".", ","),
        CLEAN.replace(",", "\t").replace(".", ","),
        CLEAN.replace(",", "   "),
        CLEAN.replace("y\n", "y\ns,-,m,m\n"),
        "# " + CLEAN.replace(",", " ").replace("\n", " 7\n").replace("y 7", "y z"),
        "\ufeffRun 7, shaken at 25 Hz, 2 g, dry\n\n" + CLEAN.replace("\n", "\r\n") + ",,,\n\n",
        CLEAN.replace("0.2,", "t,id,x,y\n0.2,").replace("-1", "−1"),
    ],
)
def test_files_as_people_save_them_read_alike(tmp_path, text):
    rows = read(tmp_path, text)
    assert rows[["time_s", "x_mm", "y_mm"]].to_numpy().tolist() == [
        [0, 500, -1250],
        [0.1, 750, 10],
        [0.2, 1000, 2000],
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CLEAN.replace("0.75", "abc"), "Line 3 of dem.csv has “abc”"),
        (CLEAN.replace("0.5", "NaN"), "Line 2 of dem.csv has “NaN”"),
        ("t (s) id x y z\n0 1 2 3 4\n", "6 names and line 2 has 5 values"),
        (CLEAN.replace("0.75", ""), "Line 3 of dem.csv has nothing in the column “x”"),
        (CLEAN.replace("0.75", "0,75"), "Line 3 of dem.csv has more cells"),
        (CLEAN.replace(",", ";").replace("0.75", "0,75"), "has both"),
        ("t;id;x;y\n0;1;1.250;1\n1;1;1.500;1\n2;1;900;1\n", "decimal or thousands"),
        (CLEAN + "0.2,1,1,2\n", "Line 5 of dem.csv repeats"),
        (CLEAN.replace("x", "z"), "no column called “x”"),
        (CLEAN.encode("utf-16"), "not UTF-8"),
        ("", "no header"),
    ],
)
def test_a_doubtful_file_names_its_fault(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        read(tmp_path, text)


@pytest.mark.parametrize("preset", ["vibration", "trend"])
def test_the_same_motion_simulated_finely_gives_the_same_results(tmp_path, preset):
    def rise_mm(time_s):
        return 2 * np.sin(14 * np.pi * time_s) + 3 * time_s

    experiment = bed_of(poses_of(np.array([0, 80]) - 2j * rise_mm(TIME), TIMES, 200 * TIME), filter=preset)
    lines = [
        f"{ms + 700},{particle},{particle * 4},{rise_mm(ms / 1000) / 10},{np.radians(ms / 5 % 360)}"
        for ms in range(0, 6000, 2)
        for particle in (0, 1)
    ]
    mapping = MAPPING.model_copy(update={"angle": "phi", "length_unit": "cm", "time_unit": "ms"})
    rows = read(tmp_path, "\n".join(["t,id,x,y,phi", *lines]), mapping)
    simulation, warnings = measure_simulation(rows, experiment, design_filter(Calibration(filter=preset), 30))
    assert not warnings and simulation.time == pytest.approx(experiment.time)
    assert simulation.means.speed == pytest.approx(experiment.means.speed, rel=0.002)
    assert simulation.means.omega_deg_s == pytest.approx(200, rel=1e-4)


def test_a_particle_that_wraps_round_keeps_its_speed(tmp_path):
    experiment = bed_of(poses_of(np.array([0, 80]) + 20 * TIME, TIMES, 0 * TIME))

    def compare(place_mm):
        lines = [
            f"{step / 30},{particle},{place_mm(particle * 13 + step / 3)},{particle}"
            for step in range(181)
            for particle in range(4)
        ]
        mapping = MAPPING.model_copy(update={"length_unit": "mm"})
        rows = read(tmp_path, "\n".join(["t,id,x,y", *lines]), mapping)
        return measure_simulation(rows, experiment, design_filter(Calibration(), 30))

    (endless, no_warnings), (periodic, [warning]) = compare(lambda x: x), compare(lambda x: x % 50)
    assert not no_warnings and "in 4 of the steps" in warning
    assert periodic.means.speed == pytest.approx(endless.means.speed) == pytest.approx(10)
