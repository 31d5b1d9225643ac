"""Poses made from formulas, for testing what is measured from them."""

import numpy as np
import pyarrow as pa

from inference.engine.measure import Calibration, MeasureSettings, measure_blocks
from inference.engine.results import OUTLINE_POINTS, POSES, grains_table


def poses_of(xy_px, times_s, angle_deg=0.0, seen=True, rotation_sd=0.1):
    """`xy_px` is complex (frames, tracks), y down."""
    xy_px = np.asarray(xy_px, complex).reshape(len(times_s), -1)
    frame, track = np.indices(xy_px.shape)
    values = [
        frame,
        np.asarray(times_s)[frame],
        track + 1,
        xy_px.real,
        xy_px.imag,
        angle_deg,
        0.05,
        rotation_sd,
    ]
    kept = np.broadcast_to(seen, xy_px.shape)
    columns = [np.broadcast_to(each, xy_px.shape)[kept] for each in [*values, 0.9, 0.9, 0]]
    return pa.table([c.astype(f.type.to_pandas_dtype()) for c, f in zip(columns, POSES, strict=True)], POSES)


def ellipses(count, major=40.0, minor=20.0, labels=None):
    around = np.linspace(0, 2 * np.pi, OUTLINE_POINTS, endpoint=False)
    major, minor = (np.broadcast_to(axis, count)[:, None] for axis in (major, minor))
    outlines = np.stack([major / 2 * np.cos(around), minor / 2 * np.sin(around)], axis=-1)
    return grains_table(np.arange(1, count + 1), labels or ["grain"] * count, outlines)


def grains_for(poses):
    return ellipses(int(poses["track_id"].to_numpy().max()))


def measured(poses, grains=None, rig=None, **calibration):
    settings = MeasureSettings(calibration=Calibration(**calibration), rig=rig)
    grains = grains_for(poses) if grains is None else grains
    return pa.concat_tables(measure_blocks([poses], grains, settings)).to_pandas()


def amplitude(times_s, values, hz):
    waves = np.exp(2j * np.pi * hz * np.asarray(times_s))
    design = np.column_stack([waves.real, waves.imag, np.ones(len(waves))])
    return np.hypot(*np.linalg.lstsq(design, np.asarray(values))[0][:2])
