"""For a discrete-element model: the initial state, the outlines, and a VTK series. All in SI units, y up."""

import base64
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.measure.chunks import by_frame
from inference.engine.measure.csv_text import as_text
from inference.engine.measure.geometry import Points
from inference.engine.measure.placing import centres_of
from inference.engine.measure.rows import Measurer
from inference.engine.results import OUTLINE_POINTS
from inference.reports.subject import Subject

_MOST_OUTLINES = 500_000  # About 500 MB; a longer run gives every nth frame.
_M, _RAD = 1e-3, np.pi / 180
_STATE = {
    "x_m": ("x_mm", _M),
    "y_m": ("y_mm", _M),
    "vx_m_s": ("vx_mm_s", _M),
    "vy_m_s": ("vy_mm_s", _M),
    "rotation_rad": ("rotation_deg", _RAD),
    "omega_rad_s": ("omega_deg_s", _RAD),
    "radius_m": ("diameter_mm", _M / 2),
    "area_m2": ("area_mm2", _M**2),
    "major_m": ("major_mm", _M),
    "minor_m": ("minor_mm", _M),
    "axis_angle_rad": ("axis_angle_deg", _RAD),
}


def write_dem(subject: Subject, folder: Path, prefix: str) -> None:
    """`prefix` begins every file's name."""
    measurer, stride = subject.measurer(), int(subject.survey.rows.sum()) // _MOST_OUTLINES + 1
    poses_by_frame = by_frame(measurer.placer.select(subject.only_wanted(subject.tracks.blocks())))
    (folder / "steps").mkdir(parents=True)
    steps: list[str] = []
    for count, ((frame, rows), (_, poses)) in enumerate(zip(by_frame(measurer), poses_by_frame, strict=True)):
        placed = np.isfinite(rows["x_mm"].to_numpy())
        if count % stride or not placed.any():
            continue
        rows, poses = rows.filter(placed), poses.filter(placed)
        state = {name: rows[column].to_numpy().astype(float) * si for name, (column, si) in _STATE.items()}
        outlines_m, ids = _outlines_mm(measurer, poses) * _M, rows["track_id"].to_numpy()
        if not steps:
            _write_start(folder, prefix, rows, state, outlines_m)
        name = f"steps/{prefix}{frame:06d}.vtp"
        (folder / name).write_text(_polygons(outlines_m, ids, state), "ascii")
        when = rows["time_s"][0].as_py() if measurer.filter else frame
        steps.append(f'<DataSet timestep="{when:.10g}" file="{name}"/>')
    series = _vtk_file("Collection", "\n".join(steps))
    (folder / f"{prefix}series.pvd").write_text(series, "ascii")


def _outlines_mm(measurer: Measurer, poses: pa.Table) -> Points:
    own = measurer.shapes.outlines_seen(poses)
    in_picture = centres_of(poses)[:, None] + own
    frames = np.repeat(poses["frame"].to_numpy(), OUTLINE_POINTS)
    outlines = measurer.placer.locate(frames, in_picture.ravel())[0].at.reshape(own.shape)
    clockwise = np.sum((own.conj() * np.roll(own, -1, axis=1)).imag, axis=1) < 0
    return np.where(clockwise[:, None], outlines[:, ::-1], outlines)


def _write_start(
    folder: Path, prefix: str, rows: pa.Table, state: dict[str, NDArray[np.float64]], outlines_m: Points
) -> None:
    ids, labels = rows["track_id"].to_numpy(), [as_text(label) for label in rows["label"].to_pylist()]
    start = {
        "id": ids,
        "label": labels,
        "time_s": rows["time_s"].to_numpy(),
        **state,
        "filter": rows["filter"].to_pylist(),
    }
    about_centre = (outlines_m - (state["x_m"] + 1j * state["y_m"])[:, None]).ravel()
    outlines = {
        "id": np.repeat(ids, OUTLINE_POINTS),
        "vertex": np.tile(np.arange(OUTLINE_POINTS), len(ids)),
        "dx_m": about_centre.real,
        "dy_m": about_centre.imag,
    }
    for name, columns in (("initial_state", start), ("outlines", outlines)):
        pd.DataFrame(columns).to_csv(folder / f"{prefix}{name}.csv", index=False, float_format="%.7g")


def _polygons(outlines_m: Points, ids: NDArray[np.integer], state: dict[str, NDArray[np.float64]]) -> str:
    def vectors(x: NDArray[np.floating], y: NDArray[np.floating]) -> NDArray[np.floating]:
        return np.column_stack([x, y, np.zeros(len(x))])

    points, count = outlines_m.ravel(), len(ids)
    cells = {"id": ids, "velocity_m_s": vectors(state["vx_m_s"], state["vy_m_s"])} | {
        name: state[name] for name in ("rotation_rad", "omega_rad_s", "radius_m")
    }
    piece = f"""<Piece NumberOfPoints="{len(points)}" NumberOfPolys="{count}">
<Points>{_array("position_m", vectors(points.real, points.imag))}</Points>
<Polys>{_array("connectivity", np.arange(len(points)))}
{_array("offsets", OUTLINE_POINTS * np.arange(1, count + 1))}</Polys>
<CellData>{"".join(_array(name, values) for name, values in cells.items())}</CellData>
</Piece>"""
    return _vtk_file("PolyData", piece)


def _array(name: str, values: NDArray[np.number]) -> str:
    kind, stored = ("Int32", "<i4") if np.issubdtype(values.dtype, np.integer) else ("Float32", "<f4")
    data, components = values.astype(stored).tobytes(), values.size // len(values)
    text = base64.b64encode(len(data).to_bytes(4, "little") + data).decode()
    attributes = f'type="{kind}" Name="{name}" NumberOfComponents="{components}" format="binary"'
    return f"<DataArray {attributes}>{text}</DataArray>"


def _vtk_file(kind: str, content: str) -> str:
    head = f'<?xml version="1.0"?>\n<VTKFile type="{kind}" version="0.1" byte_order="LittleEndian">'
    return f"{head}\n<{kind}>\n{content}\n</{kind}>\n</VTKFile>\n"
