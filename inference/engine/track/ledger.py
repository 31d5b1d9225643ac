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
from inference.engine.track.moment import Moment
from inference.engine.track.roster import KNOWN_VIEWS, Roster, Slots, as_pairs, as_points, padded
from inference.engine.track.turn_cues import shows_turn, strengths
from inference.engine.track.uncertainty import centre_sd_px, swing_sd_px

MIN_SCORE = 0.4  # A track that the segmenter found less often and less surely was never a grain.
WEAKEST_MATCH, LOOSEST_SD_DEG = 0.36, 6  # A row beyond either is suspect.

ENTRY = np.dtype(
    [
        ("outline_px", "f4", (OUTLINE_POINTS, 2)),  # About the centre.
        ("centre_px", "c16"),  # From the anchor.
        ("centre_sd_px", "f8"),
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
        ("first_angle", "f8"),
        ("first_sd_px", "f8"),
        ("first_sd_deg", "f8"),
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

    def seal(self, roster: Roster, moments: list[Moment]) -> pa.Table:
        """The moments' rows in the form of POSES, but of tracklets' anchors and in their own angles."""
        seen = [moment.seen(roster) for moment in moments]
        self.note(roster, np.unique(np.concatenate(seen)))
        blocks = [moment.rows(roster)[slots] for moment, slots in zip(moments, seen, strict=True)]
        rows, counts = np.concatenate(blocks), [len(slots) for slots in seen]
        columns = [
            np.repeat([moment.index for moment in moments], counts),
            np.repeat([np.nan if moment.time_s is None else moment.time_s for moment in moments], counts),
            rows["id"],
            rows["pose"][:, 0],
            rows["pose"][:, 1],
            -np.degrees(rows["pose"][:, 2]),
            rows["position_sd_px"],
            np.degrees(rows["angle_sd"]),
            np.zeros(len(rows)),  # The score is the whole track's, and comes when rows are resolved.
            rows["match"],
            rows["doubt"],
        ]
        return pa.table([np.ascontiguousarray(values) for values in columns], POSES.names)

    def track_ids(self, ids: NDArray[np.integer]) -> NDArray[np.int64]:
        """The track of each tracklet; 0 for one that was never a grain."""
        ids = ids.astype(np.int64)
        while (elders := self.entries["elder"][ids]).any():
            ids = np.where(elders > 0, elders, ids)
        return np.where(self.entries["real"][ids], ids, 0)

    def resolve(self, sealed: pa.Table) -> pa.Table:
        """Final rows from sealed ones, by what is known now. Give it the blocks in order."""
        entries, column = self.entries, {name: sealed[name].to_numpy() for name in sealed.column_names}
        ids, angles = column["track_id"].astype(np.int64), -np.radians(column["angle_deg"])
        points = column["x_px"] + 1j * column["y_px"]
        while len(young := np.flatnonzero(entries["elder"][ids])):
            points[young] += entries["elder_anchor_px"][ids[young]] * np.exp(1j * angles[young])
            angles[young] += entries["elder_turn"][ids[young]]
            ids[young] = entries["elder"][ids[young]]
        points += entries["centre_px"][ids] * np.exp(1j * angles)
        # Where linked tracklets overlap in time, the better match stays.
        order = np.lexsort((-column["match"], ids, column["frame"]))
        repeated = np.r_[False, (np.diff(ids[order]) == 0) & (np.diff(column["frame"][order]) == 0)][
            : len(order)
        ]
        order = order[~repeated & entries["real"][ids[order]]]
        ids, angles, points = ids[order], angles[order], points[order]
        column = {name: values[order] for name, values in column.items()}

        tracks, first = np.unique(ids, return_index=True)
        new = ~entries["started"][tracks]
        entries["first_angle"][tracks[new]], entries["started"][tracks] = angles[first[new]], True
        entries["first_sd_px"][tracks[new]] = column["position_sd_px"][first[new]]
        entries["first_sd_deg"][tracks[new]] = np.nan_to_num(column["rotation_sd_deg"][first[new]])
        turns = angles - entries["first_angle"][ids]
        # Motion counts from the first row, so that row's error is in every later one.
        sd_deg = np.hypot(column["rotation_sd_deg"], entries["first_sd_deg"][ids])
        sd_px = np.hypot(column["position_sd_px"], entries["first_sd_px"][ids])
        measured = entries["shows_turn"][ids]
        weak = measured & ((column["match"] < WEAKEST_MATCH) | (column["rotation_sd_deg"] > LOOSEST_SD_DEG))
        column |= {
            "doubt": column["doubt"] | weak * np.uint8(Doubt.WEAK_MATCH),
            "position_sd_px": np.hypot(sd_px, swing_sd_px(entries["centre_sd_px"][ids], turns)),
            "track_id": ids,
            "x_px": points.real,
            "y_px": points.imag,
            "angle_deg": 0 - np.degrees(turns),
            "rotation_sd_deg": np.where(measured, sd_deg, np.nan),
            "score": entries["score"][ids],
        }
        return pa.table(
            [pa.array(column[field.name], field.type, safe=False) for field in POSES], schema=POSES
        )

    def grains(self, ids: NDArray[np.integer]) -> pa.Table:
        """Shapes of tracks whose first rows have been resolved."""
        entries = self.entries[ids]
        outlines_px = as_pairs(
            as_points(entries["outline_px"]) * np.exp(1j * entries["first_angle"])[:, None]
        )
        return grains_table(ids, np.array([*self.labels])[entries["label"]].tolist(), outlines_px)

    def rewind(self) -> None:
        """Before resolving from the first block again."""
        entries = self.entries
        entries["started"], real = False, entries["real"]
        entries["shows_turn"][real] = shows_turn(entries["cue_strength"][real], entries["label"][real])
