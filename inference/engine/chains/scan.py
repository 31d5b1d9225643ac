"""The slow part of finding suspects, done once for a result: reading all its rows, and its pictures."""

from collections import defaultdict
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from annotation.media.frame import FrameSource
from annotation.media.playback import read_frames
from granreview.replacing import replacing
from inference.engine.chains.chain import Chain, centres
from inference.engine.chains.chains import Chains
from inference.engine.chains.looks import Looks, compare, ring_radii_px, take_looks
from inference.engine.chains.overlaps import Overlap, find_overlaps
from inference.engine.chains.registration import Registration
from inference.engine.chains.symptoms import Side, Symptoms, symptoms_of
from inference.engine.chains.tracklets import Tracklets
from inference.engine.progress import OnProgress, Progress


@dataclass
class Findings:
    symptoms: dict[int, Symptoms]
    overlaps: list[Overlap]
    changed_looks: dict[int, list[int]]
    look_rows: dict[str, int]  # By a side's key.
    # For the joins that the queue proposes, so that accepting one decodes nothing.
    registrations: dict[str, Registration | None] = field(default_factory=dict)


_FINDINGS = TypeAdapter(Findings)


def scan_path(result_folder: Path) -> Path:
    """The file that is written last. The number rises when a scan made earlier would no longer do."""
    return result_folder / "review" / "scan-2.json"


@dataclass(frozen=True, eq=False)
class Scan:
    tracklets: Tracklets
    findings: Findings
    looks: Looks
    radii_px: NDArray[np.float64]

    @classmethod
    def load(cls, tracklets: Tracklets) -> Scan:
        findings = _FINDINGS.validate_json(scan_path(tracklets.result.folder).read_bytes())
        with np.load(tracklets.folder / "looks.npz") as stored:
            return cls(tracklets, findings, stored["looks"], stored["radii_px"])

    def save(self) -> None:
        np.savez(self.tracklets.folder / "looks.npz", looks=self.looks, radii_px=self.radii_px)
        with replacing(scan_path(self.tracklets.result.folder)) as partial:
            partial.write_bytes(_FINDINGS.dump_json(self.findings))

    def symptoms(self, chains: Chains, track: int) -> Symptoms:
        chain = chains.edited.get(track)
        return _edited_symptoms(self, chain) if chain else self.findings.symptoms[track]


@lru_cache(maxsize=8192)
def _edited_symptoms(scan: Scan, chain: Chain) -> Symptoms:
    return symptoms_of(scan.tracklets, chain, scan.findings.changed_looks)


def scan_result(tracklets: Tracklets, source: FrameSource, on_progress: OnProgress) -> Scan:
    radii_px = ring_radii_px(chain.minor_axis_px for chain in tracklets.chains.values())
    changed_looks = _changed_looks(tracklets, source, radii_px, on_progress)
    symptoms: dict[int, Symptoms] = {}
    for track, chain in tracklets.chains.items():
        symptoms[track] = symptoms_of(tracklets, chain, changed_looks)
        on_progress(Progress("Checking tracks", len(symptoms), len(tracklets.chains)))
    overlaps = list(find_overlaps(tracklets))

    sides_in: dict[int, dict[str, Side]] = defaultdict(dict)
    for cut in (cut for each in symptoms.values() for cut in each.cuts):
        if not (cut.tail and cut.head) and not ends_early(cut.tail, cut.head, tracklets):
            continue
        for side in filter(None, (cut.tail, cut.head)):
            # What is left of a grain at the edge resembles nothing, which would count against it.
            if side.margin_px(tracklets.summary) > 0.3 * side.minor_axis_px:
                sides_in[side.frame][side.key] = side
    looks = [take_looks(np.zeros((1, 1)), np.empty(0, complex), radii_px)]
    keys: list[str] = []
    for frame in read_frames(source, sides_in):
        points = np.array([complex(side.x_px, side.y_px) for side in sides_in[frame.index].values()])
        looks.append(take_looks(frame.gray(), points, radii_px))
        keys += sides_in[frame.index]
        on_progress(Progress("Comparing pictures", frame.index + 1, tracklets.summary.frame_count))
    findings = Findings(symptoms, overlaps, changed_looks, {key: row for row, key in enumerate(keys)})
    return Scan(tracklets, findings, np.concatenate(looks), radii_px)


def ends_early(tail: Side | None, head: Side | None, tracklets: Tracklets) -> bool:
    """Whether a chain's end or start is not simply that of the footage."""
    return bool(tail.frame < tracklets.summary.frame_count - 1 if tail else head and head.frame > 0)


def _changed_looks(
    tracklets: Tracklets, source: FrameSource, radii_px: NDArray[np.float64], on_progress: OnProgress
) -> dict[int, list[int]]:
    """For methods that give no `match`: compares each grain's picture with its last one, in every frame."""
    if any(np.isfinite(tracklets.rows(track)["match"][:10]).any() for track in tracklets.chains):
        return {}
    size = max(tracklets.chains, default=0) + 1
    axes_px, usual, unlike_since = np.zeros(size), np.full(size, np.nan), np.zeros(size, int)
    axes_px[list(tracklets.chains)] = [chain.minor_axis_px for chain in tracklets.chains.values()]
    previous = take_looks(np.zeros((1, 1)), np.zeros(size, complex), radii_px)
    changed: dict[int, list[int]] = defaultdict(list)
    pictures = source.frames()
    for block in tracklets.result.blocks():
        columns = {name: block[name].to_numpy() for name in ("frame", "track_id", "x_px", "y_px")}
        for frame in np.unique(columns["frame"]).tolist():
            here = slice(*np.searchsorted(columns["frame"], [frame, frame + 1]))
            ids, points = columns["track_id"][here], centres({k: v[here] for k, v in columns.items()})
            picture = next(each for each in pictures if each.index == frame)
            looks = take_looks(picture.gray(), points, radii_px)
            likeness = compare(previous[ids], looks, axes_px[ids], radii_px)[0]
            # One poor outline spoils a look too, so the change must still be there in the next frame.
            unlike = (usual[ids] > 0.7) & (likeness < 0.65 * usual[ids])
            for tracklet in ids[unlike & (unlike_since[ids] > 0)].tolist():
                changed[tracklet].append(int(unlike_since[tracklet]))
            waits = unlike & (unlike_since[ids] == 0)
            unlike_since[ids] = frame * waits
            likeness[likeness == 0] = np.nan  # Its first frame.
            steadied = np.where(unlike, usual[ids], 0.8 * usual[ids] + 0.2 * likeness)
            usual[ids] = np.where(np.isnan(usual[ids]), likeness, steadied)
            previous[ids[~waits]] = looks[~waits]
            on_progress(Progress("Watching the grains", frame + 1, tracklets.summary.frame_count))
    return dict(changed)
