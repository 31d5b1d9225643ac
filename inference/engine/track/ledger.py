"""What is kept of every tracklet, and how its rows become the rows of a track.

Rows are written as they are sealed and report a tracklet's anchor. Only at the end is it known
where the whole grain's centre lies, whether its angle meant anything, and whose track it is.
"""

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from inference.engine.options import MAX_CLASSES
from inference.engine.results import OUTLINE_POINTS, POSES, Doubt, grains_table
from inference.engine.track.grain import RAYS
from inference.engine.track.moment import ROW, Moment
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots, as_pairs, as_points, padded
from inference.engine.track.turn_cues import shows_turn, strengths
from inference.engine.track.turn_guard import GUARD, ROUND, guard_turns
from inference.engine.track.uncertainty import centre_sd_px, swing_sd_px

MIN_SCORE = 0.4  # A track that the segmenter found less often and less surely was never a grain.
WEAKEST_MATCH = 0.36  # A row below it is suspect.

ENTRY = np.dtype(
    [
        ("outline_px", "f4", (OUTLINE_POINTS, 2)),  # About the centre.
        ("centre_px", "c16"),  # From the anchor.
        ("centre_sd_px", "f8"),
        ("usual_iou", "f8"),
        ("real", "?"),
        ("cue_strength", "f8"),
        ("votes", "u4", MAX_CLASSES),
        ("label", "i8"),
        ("shows_turn", "?"),
        ("score", "f4"),
        # The tracklet of the grain that this one turned out to be, and that one's pose in this one's frame.
        ("elder", "i8"),
        ("elder_anchor_px", "c16"),
        ("elder_turn", "f8"),
        ("started", "?"),
        ("guard", GUARD),
        ("first_frame", "i8"),
        ("first_angle", "f8"),
        ("first_sd_px", "f8"),
        ("first_angle_sd", "f8"),
    ],
    align=True,
)


class Ledger:
    """Entries are indexed by tracklet id."""

    def __init__(self) -> None:
        self.entries = np.zeros(1, ENTRY)
        self.labels: dict[str, int] = {}

    def vote(self, ids: NDArray[np.int64], labels: list[str]) -> None:
        if ids.max(initial=0) >= len(self.entries):
            self.entries = padded(self.entries, 2 * int(ids.max()))
        numbers = [self.labels.setdefault(label, len(self.labels)) for label in labels]
        self.entries["votes"][ids, numbers] += 1

    def note(self, roster: Roster, slots: Slots) -> None:
        """Bring these grains' entries up to date."""
        tracks, grains, entries = roster.tracks[slots], roster.grains, self.entries
        ids, centres_px = tracks["id"], as_points(grains["centre_px"][slots])
        outlines_px = roster.radii_px(slots) * RAYS
        entries["outline_px"][ids] = as_pairs(outlines_px - centres_px[:, None])
        entries["centre_px"][ids] = centres_px - as_points(grains["anchor_px"][slots])
        entries["centre_sd_px"][ids] = centre_sd_px(roster.diameters_px(slots), tracks["usual_iou"])
        entries["usual_iou"][ids] = tracks["usual_iou"]
        glimpse = tracks["shadowed"] & (tracks["views"] < KNOWN_VIEWS) & ~tracks["active"]
        entries["real"][ids] = (tracks["score_sum"] >= MIN_SCORE * tracks["chances"]) & ~glimpse
        entries["cue_strength"][ids] = strengths(tracks)
        entries["label"][ids] = entries["votes"][ids].argmax(1)
        entries["shows_turn"][ids] = shows_turn(entries["cue_strength"][ids], entries["label"][ids])
        entries["score"][ids] = tracks["score_sum"] / np.maximum(tracks["chances"], tracks["views"])

    def link(self, younger: NDArray[np.void], elder: NDArray[np.void]) -> None:
        """Each pair of rows shows one grain in one frame."""
        entries, ids, apart = self.entries, younger["id"], elder["pose"] - younger["pose"]
        entries["elder"][ids], entries["elder_turn"][ids] = elder["id"], apart[:, 2]
        entries["elder_anchor_px"][ids] = as_points(apart) * np.exp(-1j * younger["pose"][:, 2])

    def seal(self, roster: Roster, moments: list[Moment]) -> NDArray[np.void]:
        """The moments' rows, which are of tracklets' anchors and in their own angles."""
        seen = [moment.seen(roster) for moment in moments]
        self.note(roster, np.unique(np.concatenate(seen)))
        return np.concatenate(
            [moment.rows(roster)[slots] for moment, slots in zip(moments, seen, strict=True)], dtype=ROW
        )

    def track_ids(self, ids: NDArray[np.integer]) -> NDArray[np.int64]:
        """The track of each tracklet; 0 for one that was never a grain."""
        ids = ids.astype(np.int64)
        while (elders := self.entries["elder"][ids]).any():
            ids = np.where(elders > 0, elders, ids)
        return np.where(self.entries["real"][ids], ids, 0)

    def resolve(self, sealed: NDArray[np.void]) -> NDArray[np.void]:
        """Rows of tracks' centres, with angles from each track's start. Give it the blocks in order."""
        entries, ids, angles = self.entries, sealed["id"].copy(), sealed["pose"][:, 2].copy()
        points = as_points(sealed["pose"])
        while len(young := np.flatnonzero(entries["elder"][ids])):
            points[young] += entries["elder_anchor_px"][ids[young]] * np.exp(1j * angles[young])
            angles[young] += entries["elder_turn"][ids[young]]
            ids[young] = entries["elder"][ids[young]]
        points += entries["centre_px"][ids] * np.exp(1j * angles)
        # Where linked tracklets overlap in time, the better match stays.
        order = np.lexsort((-sealed["match"], ids, sealed["frame"]))
        repeated = (np.diff(ids[order], prepend=0) == 0) & (np.diff(sealed["frame"][order], prepend=-1) == 0)
        order = order[~repeated & entries["real"][ids[order]]]
        rows, ids, angles = sealed[order], ids[order], angles[order]

        tracks, first = np.unique(ids, return_index=True)
        new, first = (x[~entries["started"][tracks]] for x in (tracks, first))
        entries["started"][new], entries["first_frame"][new] = True, rows["frame"][first]
        entries["first_angle"][new], entries["first_sd_px"][new] = (
            angles[first],
            rows["position_sd_px"][first],
        )
        entries["first_angle_sd"][new] = np.nan_to_num(rows["angle_sd"][first])
        rows["id"], rows["pose"][:, :2] = ids, as_pairs(points[order])
        rows["pose"][:, 2] = angles - entries["first_angle"][ids]
        measured = entries["shows_turn"][ids]
        rows["doubt"][measured & (rows["match"] < WEAKEST_MATCH)] |= Doubt.WEAK_MATCH.value
        rows["angle_sd"][~measured] = np.nan
        guard_turns(rows.view(ROW), entries["guard"])
        return rows

    def poses(self, rows: NDArray[np.void]) -> pa.Table:
        """Resolved rows as POSES. Motion counts from the first row, whose error is in every later one."""
        entries, ids, (x_px, y_px, turns) = self.entries, rows["id"], rows["pose"].T
        sd_px = np.hypot(rows["position_sd_px"], entries["first_sd_px"][ids])
        columns = {
            "frame": rows["frame"],
            "time_s": rows["time_s"],
            "track_id": ids,
            "x_px": x_px,
            "y_px": y_px,
            "angle_deg": 0 - np.degrees(turns),
            "position_sd_px": np.hypot(sd_px, swing_sd_px(entries["centre_sd_px"][ids], turns)),
            "rotation_sd_deg": np.degrees(np.hypot(rows["angle_sd"], entries["first_angle_sd"][ids])),
            "score": entries["score"][ids],
            "match": rows["match"],
            "doubt": rows["doubt"],
        }
        return pa.table([pa.array(columns[one.name], one.type, safe=False) for one in POSES], schema=POSES)

    def shapes_px(self, ids: NDArray[np.integer]) -> NDArray[np.complex64]:
        """Outlines at angle 0, of tracks whose first rows have been resolved."""
        turns = np.exp(1j * self.entries["first_angle"][ids])[:, None]
        return (as_points(self.entries["outline_px"][ids]) * turns).astype(np.complex64)

    def grains(self, ids: NDArray[np.integer]) -> pa.Table:
        labels = np.array([*self.labels])[self.entries["label"][ids]].tolist()
        return grains_table(ids, labels, as_pairs(self.shapes_px(ids)))

    def rewind(self) -> None:
        """Before resolving from the first block again."""
        entries = self.entries
        guards, real = np.zeros(len(entries), GUARD), entries["real"]
        radii_px = np.abs(as_points(entries["outline_px"]))
        guards["round"] = radii_px.std(1) < ROUND * radii_px.mean(1)
        entries["started"], entries["guard"] = False, guards
        entries["shows_turn"][real] = shows_turn(entries["cue_strength"][real], entries["label"][real])
