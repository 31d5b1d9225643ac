"""Results whose truth is known, and errors planted in them as a tracker would make them."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
from scipy.spatial import cKDTree

from inference.engine.chains.chain import pairs, turned
from inference.engine.chains.chains import Chains
from inference.engine.chains.edited import EditedResult
from inference.engine.chains.edits import Editor
from inference.engine.chains.suspects import find_suspects
from inference.engine.results import POSES, Result, ResultWriter, Summary, grains_table, outlines_of
from inference.engine.simulate.grains import make_grains
from inference.engine.simulate.motion import choose_diameters_px

APART_FRAMES = 8  # Between two errors planted on one grain.


@dataclass
class Tables:
    poses: pd.DataFrame
    outlines: dict[int, np.ndarray]  # Complex, by track.
    summary: Summary

    @classmethod
    def read(cls, result):
        grains = result.grains()
        outlines = outlines_of(grains).astype(float).view(complex)[..., 0]
        poses = pa.concat_tables(result.blocks()).to_pandas()
        return cls(poses, dict(zip(grains["track_id"].to_pylist(), outlines, strict=True)), result.summary())

    @classmethod
    def of_truth(cls, folder, options, *, own_outlines=False):
        """With a good tracker's noise. `own_outlines` imitates a method that segments each frame afresh."""
        rng, truth = np.random.default_rng(options.seed), pd.read_csv(folder / "truth.csv")
        truth = truth[truth.visible > 0.6].reset_index(drop=True)
        start_deg = truth.groupby("grain_id").rotation_deg.first()
        shapes = make_grains(choose_diameters_px(options), options).outlines[:, np.arange(48) * 128 // 48]
        outlines = {track: turned(shapes[track - 1], angle) for track, angle in start_deg.items()}
        sd_px, sd_deg = (0.4, 1.0) if own_outlines else (0.05, 0.15)
        poses = truth.assign(
            track_id=truth.grain_id,
            x_px=truth.x_px + rng.normal(0, sd_px, len(truth)),
            y_px=truth.y_px + rng.normal(0, sd_px, len(truth)),
            angle_deg=truth.rotation_deg - truth.grain_id.map(start_deg) + rng.normal(0, sd_deg, len(truth)),
            position_sd_px=sd_px,
            rotation_sd_deg=sd_deg,
            score=1.0,
            match=np.nan if own_outlines else 0.95,
            doubt=0,
        )[POSES.names]
        if own_outlines:
            placed = turned(np.array([outlines[t] for t in poses.track_id]), poses.angle_deg.values[:, None])
            poses["outline_px"] = list(pairs(placed).reshape(len(poses), -1).astype(np.float32))
        method = "masktrack" if own_outlines else "rigid"
        return cls(poses, outlines, Summary(method, options.width_px, options.height_px, options.frames, 0))

    def write(self, folder):
        poses = self.poses.sort_values(["frame", "track_id"])
        ids = np.unique(poses.track_id)
        schema = POSES
        if "outline_px" in poses:
            schema = POSES.append(pa.field("outline_px", pa.list_(pa.float32(), 96)))
        blocks = [
            pa.Table.from_pandas(block, schema, preserve_index=False).replace_schema_metadata()
            for _, block in poses.groupby(poses.frame // 30)
        ]
        grains = grains_table(ids, ["grain"] * len(ids), pairs(np.array([self.outlines[t] for t in ids])))
        writer = ResultWriter(folder)
        writer.finish([], grains, replace(self.summary, track_count=len(ids)))
        writer._write(folder / "poses.parquet", schema, blocks)
        return Result(folder)


@dataclass(frozen=True)
class Planted:
    kind: str
    grains: tuple[int, ...]  # Their tracks before anything was planted.
    tracks: tuple[int, ...]  # Those that it concerns afterwards.
    frame: int


def swap(poses, one, other, frame):
    """Each track's rotation carries on without a step, so that only the place gives the swap away."""
    later = {track: (poses.track_id == track) & (poses.frame >= frame) for track in (one, other)}
    angles_deg = {track: poses.angle_deg[rows].iloc[0] for track, rows in later.items()}
    for old, new in ((one, other), (other, one)):
        poses.loc[later[old], "track_id"] = new
        poses.loc[later[old], "angle_deg"] += angles_deg[new] - angles_deg[old]


def part(tables, track, frame, missing):
    """The grain comes back under a new id, with its rotation counted from there. Returns that id."""
    unseen = (tables.poses.track_id == track) & tables.poses.frame.between(frame, frame + missing - 1)
    poses = tables.poses = tables.poses[~unseen]
    new = max(tables.outlines) + 1
    later = (poses.track_id == track) & (poses.frame >= frame)
    start_deg = poses.angle_deg[later].iloc[0]
    tables.outlines[new] = turned(tables.outlines[track], start_deg)
    poses.loc[later, "track_id"] = new
    poses.loc[later, "angle_deg"] -= start_deg
    return new


def plant(clean, swaps, breaks, seed=0, longest_gap=5):
    """Swaps between touching neighbours, and breaks with gaps of up to `longest_gap` frames."""
    rng = np.random.default_rng(seed)
    tables = Tables(clean.poses.assign(grain=clean.poses.track_id), dict(clean.outlines), clean.summary)
    radii_px = {track: np.abs(outline).mean() for track, outline in clean.outlines.items()}
    kinds = rng.permutation(["swap"] * swaps + ["break"] * breaks)
    frames = np.sort(rng.integers(APART_FRAMES, clean.summary.frame_count - 2 * APART_FRAMES, len(kinds)))
    busy_until, planted = {}, []
    for kind, frame in zip(kinds, frames.tolist(), strict=True):
        near = clean.poses[clean.poses.frame.between(frame - 4, frame + longest_gap + 4)]
        seen = near.track_id.value_counts()
        free = [t for t in seen.index[seen == longest_gap + 9] if busy_until.get(t, 0) <= frame]
        now = tables.poses[(tables.poses.frame == frame) & tables.poses.grain.isin(free)]
        if kind == "swap":
            points, sizes_px = now[["x_px", "y_px"]].values, now.grain.map(radii_px).values
            a, b = cKDTree(points).query_pairs(2.2 * sizes_px.max(), output_type="ndarray").T
            touching = np.linalg.norm(points[a] - points[b], axis=1) < 1.1 * (sizes_px[a] + sizes_px[b])
            at = rng.choice(np.flatnonzero(touching))
            chosen = now.iloc[[a[at], b[at]]]
            tracks = chosen.track_id.tolist()
            swap(tables.poses, *tracks, frame)
        else:
            chosen = now.iloc[[rng.integers(len(now))]]
            [track] = chosen.track_id.tolist()
            tracks = [track, part(tables, track, frame, int(rng.integers(longest_gap + 1)))]
        planted.append(Planted(str(kind), tuple(chosen.grain.tolist()), tuple(tracks), frame))
        busy_until |= dict.fromkeys(planted[-1].grains, frame + longest_gap + APART_FRAMES)
    return tables, planted


def found_by(suspects, planted):
    return [
        error
        for error in planted
        if any(
            set(error.tracks) <= set(each.tracks)
            and any(abs(c.before - error.frame) <= 6 for c in each.clues)
            for each in suspects
        )
    ]


def accept_proposals(scan, register, kinds=("swap", "break")):
    """As a reviewer who presses Enter at the top of the queue until no such suspect is left."""
    chains, accepted = Chains(scan.tracklets), 0
    while fixes := [each.lead.fix for each in find_suspects(chains, scan) if each.lead.kind in kinds]:
        chains = chains.after(Editor(chains, register).apply(fixes[0]))
        accepted += 1
        assert accepted < 2000, "The proposals go round in a circle."
    return chains, accepted


def errors_of(chains, clean, tables, planted):
    """For each grain concerned: whether one track holds all its rows and, while it is seen, no others; and
    that track's largest errors of displacement and of rotation."""
    edited, errors = EditedResult(chains), {}
    for grain in {grain for error in planted for grain in error.grains}:
        kept = tables.poses[tables.poses.grain == grain].sort_values("frame")
        true = clean.poses[(clean.poses.track_id == grain) & clean.poses.frame.isin(kept.frame)]
        [(track, *_)] = chains.owners(grain, kept.frame.iloc[0], kept.frame.iloc[0])
        rows = edited.track(track).to_pandas()
        rows = rows[rows.frame.between(kept.frame.min(), kept.frame.max())]
        if rows.frame.tolist() != true.frame.tolist():
            errors[grain] = np.inf, np.inf
            continue
        off = rows[["x_px", "y_px", "angle_deg"]].values - true[["x_px", "y_px", "angle_deg"]].values
        off -= off[0]
        emptied = (rows.rotation_sd_deg.isna().values & true.rotation_sd_deg.notna().values).any()
        errors[grain] = np.hypot(off[:, 0], off[:, 1]).max(), np.inf if emptied else np.abs(off[:, 2]).max()
    return pd.DataFrame.from_dict(errors, "index", columns=["px", "deg"])
