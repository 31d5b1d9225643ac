"""Opens what a real server exports in the programs that it is meant for: LabelMe, VTK and LibreOffice.

    python -m venv /tmp/readers && /tmp/readers/bin/pip install labelme==6.3.1 vtk
    python -m benchmarks.other_readers /tmp/readers/bin/python [LABEL_FILE...]

`soffice` must be on the PATH. Each LABEL_FILE is converted to LabelMe and opened too. The readers are kept
out of the project's own environment, because LabelMe brings Qt and is under the GPL.
"""

import io
import json
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import pandas as pd

from annotation.formats.converting import convert
from inference.engine.simulate import SimulateOptions, simulate
from tests.browser.lab import Lab
from tests.live import Client, LiveSite

CLASSES = ["=1+1", "砾石, <b>é"]

READ_LABELME = """
from labelme._label_file import read_label_file
def read(path):
    shapes = read_label_file(filename=path).shapes
    return [[shape["label"], shape["shape_type"], shape["points"]] for shape in shapes]
"""
READ_VTK = """
from vtkmodules.util.numpy_support import vtk_to_numpy
from vtkmodules.vtkFiltersCore import vtkCellCenters
from vtkmodules.vtkIOXML import vtkXMLPolyDataReader
def read(path):
    reader, centres = vtkXMLPolyDataReader(), vtkCellCenters()
    reader.SetFileName(path)
    centres.SetInputConnection(reader.GetOutputPort())
    centres.Update()
    cells = reader.GetOutput().GetCellData()
    found = {name: vtk_to_numpy(cells.GetArray(name)).tolist() for name in ("id", "velocity_m_s")}
    return found | {"centre_m": vtk_to_numpy(centres.GetOutput().GetPoints().GetData()).tolist()}
"""


def read_with(python: str, code: str, paths: list[Path]) -> list[Any]:
    main = "import json, sys\nprint(json.dumps([read(path) for path in sys.argv[1:]]))"
    return json.loads(subprocess.check_output([python, "-c", code + main, *paths]))


def check_labelme(python: str, paths: list[Path]) -> None:
    for path, shapes in zip(paths, read_with(python, READ_LABELME, paths), strict=True):
        written = json.loads(path.read_bytes())["shapes"]
        assert shapes == [[shape["label"], shape["shape_type"], shape["points"]] for shape in written], path
    print(f"LabelMe reads every shape of {len(paths)} files.")


def check_vtk(python: str, series: Path, rows: pd.DataFrame) -> None:
    steps = [series.parent / step.attrib["file"] for step in ElementTree.parse(series).iter("DataSet")]
    for (_, expected), found in zip(rows.groupby("frame"), read_with(python, READ_VTK, steps), strict=True):
        assert found["id"] == expected.track_id.tolist()
        for name, columns in (("centre_m", ["x_mm", "y_mm"]), ("velocity_m_s", ["vx_mm_s", "vy_mm_s"])):
            np.testing.assert_allclose(1000 * np.array(found[name])[:, :2], expected[columns], atol=0.05)
    print(f"VTK finds each grain's id, place and velocity in {len(steps)} steps.")


def check_workbook(workbook: Path, rows: pd.DataFrame) -> None:
    second_sheet_as_utf8 = "csv:Text - txt - csv (StarCalc):44,34,76,1,,0,false,true,false,false,false,2"
    out = workbook.parent / "calc"
    profile = f"-env:UserInstallation={(out / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", second_sheet_as_utf8, "--outdir", str(out)]
    subprocess.run([*command, workbook], check=True, capture_output=True)
    shown = pd.read_csv(next(out.glob("*.csv")))
    assert set(shown.label) == set(CLASSES)
    expected = rows.astype(dict.fromkeys(rows.select_dtypes("category"), str))
    pd.testing.assert_frame_equal(shown, expected, check_dtype=False, rtol=1e-3, atol=1e-4)
    print(f"LibreOffice shows {len(shown):,} rows as the Parquet file has them, and labels as text.")


def fetch(client: Client, start: str, file: str, folder: Path, **body: Any) -> None:
    made = client.call("POST", start, **body)
    client.finished(made["job"] if isinstance(made["job"], dict) else {"id": made["job"]})
    zipfile.ZipFile(io.BytesIO(client.get(file.format(made["id"])).content)).extractall(folder)


def main() -> None:
    python, *label_files = sys.argv[1:]
    with tempfile.TemporaryDirectory() as name, LiveSite(Path(name)) as site:
        clip, labels, report = (Path(name, part) for part in ("clip", "labels", "report"))
        simulate(clip, SimulateOptions("turntable", 320, 240, frames=40, grain_px=30, grains=20))
        truth = pd.read_csv(clip / "truth.csv")
        truth.assign(label=np.take(CLASSES, truth.grain_id % 2)).to_csv(clip / "truth.csv")
        client = site.sign_in()
        lab = Lab.seeded(site, clip, labels=True, calibration={"mm_per_px": 0.5, "capture_fps": 30})
        project = f"projects/{lab.project}/"
        fetch(client, f"{project}exports/", "exports/{}/labels.zip", labels, format="labelme")
        wanted = {"runs": [lab.run], "chains": "all", "formats": ["xlsx", "parquet", "dem"]}
        fetch(client, f"{project}reports/", "reports/{}/file/", report, **wanted)
        for at, file in enumerate(label_files):
            convert(Path(file), "labelme", labels / str(at))

        rows = pd.read_parquet(next(report.glob("*.parquet")))
        check_labelme(python, sorted(labels.rglob("*.json")))
        check_vtk(python, next(report.rglob("*.pvd")), rows)
        check_workbook(next(report.glob("*.xlsx")), rows)


if __name__ == "__main__":
    main()
