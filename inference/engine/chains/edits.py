"""What a reviewer can do to chains. Each edit returns the tracks that it changes, and loses no row."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import count, pairwise

import numpy as np

from annotation.formats.geometry import polygon_area_px2, polygon_centre_px
from granreview.errors import InputError
from inference.engine.chains.chain import (
    LAST_FRAME,
    Chain,
    Join,
    Points,
    centres,
    flat_outline,
    stretches,
    turned,
)
from inference.engine.chains.chains import Chains, Changes
from inference.engine.chains.joining import Part, assemble, coalesced, sliced
from inference.engine.chains.registration import Register
from inference.engine.chains.tracklets import Rows
from inference.engine.results import evenly_spaced

BY_HAND_SD_DEG = 2.0
# Each stretch taken from a duplicate costs two joins, and each join adds uncertainty.
SHORTEST_FILL = 3


@dataclass(frozen=True)
class Link:
    """Track `tail` up to frame `last` goes on as track `head` from frame `first`."""

    tail: int
    last: int
    head: int
    first: int


@dataclass(frozen=True)
class Edit:
    kind: str
    tracks: Sequence[int] = ()
    first: int = 0
    last: int = LAST_FRAME
    links: Sequence[Link] = ()
    angle_deg: float = 0
    outline_px: Sequence[Sequence[float]] = ()  # In the picture of frame `first`.


def span(first: int, last: int) -> str:
    if last == LAST_FRAME:
        return f"from frame {first} on" if first else "throughout"
    return f"in frame {first}" if first == last else f"in frames {first}–{last}"


def listed(tracks: Sequence[int]) -> str:
    if len(tracks) == 1:
        return f"track {tracks[0]}"
    if len(tracks) > 4:
        return f"{len(tracks):,} tracks"
    return f"tracks {', '.join(map(str, tracks[:-1]))} and {tracks[-1]}"


def describe(edit: Edit) -> str:
    """In the imperative, for a proposal and for the log."""
    tracks, where = listed(edit.tracks), span(edit.first, edit.last)
    match edit.kind:
        case "relink":
            return _describe_links(edit.links)
        case "reassign":
            return f"Give track {edit.tracks[0]} to track {edit.tracks[-1]} {where}"
        case "split" | "reanchor":
            return f"{'Split' if edit.kind == 'split' else 'Re-anchor'} {tracks} at frame {edit.first}"
        case "extend":
            return f"Follow {tracks} {'further' if edit.last == LAST_FRAME else 'backwards'}"
        case "turn":
            return f"Turn {tracks} by {edit.angle_deg:+.1f}° {where}"
        case "outline":
            return f"Redraw the outline of {tracks}"
        case "bridge" if len(edit.links) > 1:
            return f"Bridge {len(edit.links):,} short gaps in {tracks}"
        case "swap" | "trim" | "bridge":
            return f"{edit.kind.capitalize()} {tracks} {where}"
    return f"{edit.kind.capitalize()} {tracks}"


def is_swap(links: Sequence[Link]) -> bool:
    if len(links) != 2:
        return False
    one, other = links
    return (one.tail, one.head) == (other.head, other.tail) and max(one.last, other.last) < min(
        one.first, other.first
    )


def _describe_links(links: Sequence[Link]) -> str:
    one, pair = links[0], listed(sorted([links[0].tail, links[0].head]))
    if is_swap(links):
        return f"Swap {pair} from frame {min(one.first, links[1].first)} on"
    if is_swap(links[:2]) and is_swap(links[2:]) and {one.tail, one.head} == {links[2].tail, links[2].head}:
        return f"Swap {pair} {span(one.first, links[2].last)}"
    steps = [f"track {link.tail} with {link.head} at frame {link.first}" for link in links[:3]]
    return f"Continue {', '.join(steps)}{f' and {len(links) - 3} more' if len(links) > 3 else ''}"


def resampled(polygon_px: Sequence[Sequence[float]]) -> tuple[complex, Points]:
    """A drawn polygon's centroid, and its outline about that in evenly spaced points."""
    polygon = np.array(polygon_px, float).reshape(-1, 2)
    if len(polygon) < 3 or not polygon_area_px2(polygon) >= 9:
        raise InputError("The outline must enclose at least 9 square pixels.")
    centre = complex(*polygon_centre_px(polygon))
    return centre, evenly_spaced(polygon).view(complex).ravel() - centre


class Editor:
    def __init__(self, chains: Chains, register: Register) -> None:
        self.chains = chains
        self.register = register
        self._new_ids = count(chains.next_id)

    def apply(self, edit: Edit) -> Changes:
        if edit.kind not in _ACTIONS:
            raise InputError(f"The edit {edit.kind} reads the video, so it must be started as a job.")
        action, needed = _ACTIONS[edit.kind]
        if len(set(edit.tracks)) != len(edit.tracks) or len(edit.tracks) != (needed or len(edit.tracks) or 1):
            raise InputError(
                f"Choose {['some tracks', 'one track', 'two different tracks'][needed]} for this."
            )
        if edit.first > edit.last:
            raise InputError("The range ends before it begins.")
        changes = {
            track: new for track, new in action(self, edit).items() if new != self.chains.all.get(track)
        }
        if not changes:
            raise InputError("This would change nothing.")
        return changes

    def build(self, *parts: Part) -> Chain | None:
        return assemble(self.chains.tracklets, parts, self.register)

    def new_track(self, *parts: Part, deleted: bool = False) -> Changes:
        chain = self.build(*parts)
        return {next(self._new_ids): replace(chain, deleted=deleted)} if chain else {}

    def seen(self, track: int, first: int, last: int) -> Rows:
        self.chains.get(track)
        if not len(rows := self.chains.rows(track, first, last)):
            raise InputError(f"Track {track} is not seen {span(first, last)}.")
        return rows

    def thirds(self, track: int, first: int, last: int) -> tuple[Part, Part, Part]:
        chain = self.chains.get(track)
        return Part(chain, 0, first - 1), Part(chain, first, last), Part(chain, last + 1)

    def _swap(self, edit: Edit) -> Changes:
        one, other = (self.thirds(track, edit.first, edit.last) for track in edit.tracks)
        if not any(len(self.chains.rows(track, edit.first, edit.last)) for track in edit.tracks):
            raise InputError(f"Neither track is seen {span(edit.first, edit.last)}.")
        swapped = self.build(one[0], other[1], one[2]), self.build(other[0], one[1], other[2])
        return dict(zip(edit.tracks, swapped, strict=True))

    def _reassign(self, edit: Edit) -> Changes:
        giver, taker = edit.tracks
        first, last = self.seen(giver, edit.first, edit.last)["frame"][[0, -1]].tolist()
        given, taken = self.thirds(giver, first, last), self.thirds(taker, first, last)
        changed = {giver: self.build(given[0], given[2]), taker: self.build(taken[0], given[1], taken[2])}
        return changed | self.new_track(taken[1])

    def _merge(self, edit: Edit) -> Changes:
        """The earlier track's id stays. Where both are seen, the longer one's rows do."""
        early, late = sorted(edit.tracks, key=lambda track: (self.chains.get(track).first, track))
        rows = {track: self.chains.rows(track) for track in (early, late)}
        longer, shorter = sorted(rows, key=lambda track: -len(rows[track]))
        main, spare = self.chains.get(longer), self.chains.get(shorter)
        frames, spare_frames = rows[longer]["frame"], rows[shorter]["frame"]
        both, at, spare_at = np.intersect1d(frames, spare_frames, return_indices=True)
        apart_px = np.abs(centres(rows[longer][at]) - centres(rows[shorter][spare_at]))
        if len(both) and np.median(apart_px) > 0.5 * max(main.diameter_px, spare.diameter_px):
            raise InputError(
                f"Tracks {early} and {late} are in different places {span(both[0], both[-1])}, "
                "so they are two grains; swap, split or trim them first."
            )
        parts, unused, start = [], [], 0
        free = np.setdiff1d(spare_frames, both)
        for hole in np.split(free, np.flatnonzero(np.diff(np.searchsorted(frames, free))) + 1):
            if len(hole) >= (SHORTEST_FILL if len(both) else 1):
                first, last = int(hole[0]), int(hole[-1])
                parts += [Part(main, start, first - 1), Part(spare, first, last)]
                unused.append(Part(spare, start, first - 1))
                start = last + 1
        merged = {early: self.build(*parts, Part(main, start)), late: None}
        return merged | self.new_track(*unused, Part(spare, start), deleted=True)

    def _split(self, edit: Edit) -> Changes:
        [track] = edit.tracks
        before, rest, _ = self.thirds(track, edit.first, LAST_FRAME)
        if not before.source.first < edit.first <= before.source.last:
            raise InputError(f"Track {track} has nothing on one side of frame {edit.first}.")
        return {track: self.build(before)} | self.new_track(rest)

    def _trim(self, edit: Edit) -> Changes:
        """Doubtful rows may hide a slip, so the row after them is suspect unless the pictures clear it."""
        [track] = edit.tracks
        before, cut, after = self.thirds(track, edit.first, edit.last)
        doubtful = bool(self.chains.rows(track, edit.first, edit.last)["doubt"].any())
        if kept := self.build(before, replace(after, verify=doubtful)):
            return {track: kept} | self.new_track(cut, deleted=True)
        return self._delete(edit)

    def _delete(self, edit: Edit) -> Changes:
        return {track: replace(self.chains.get(track), deleted=True) for track in edit.tracks}

    def _restore(self, edit: Edit) -> Changes:
        chains = {track: self.chains.all.get(track) or self.chains.get(track) for track in edit.tracks}
        return {track: replace(chain, deleted=False) for track, chain in chains.items()}

    def _bridge(self, edit: Edit) -> Changes:
        """The gaps that reach into the range; with `links`, only those within them."""
        changes: Changes = {}
        within = defaultdict(list)
        for link in edit.links:
            within[link.tail].append((link.last, link.first))
        for track in edit.tracks:
            chain, segments = self.chains.get(track), []
            seen = stretches(self.chains.rows(track)["frame"])
            gaps = [(a, b) for (_, a), (b, _) in pairwise(seen) if a < edit.last and b > edit.first]
            ends = [b for a, b in gaps if not within or any(x <= a and b <= y for x, y in within[track])]
            for first, stop in pairwise([0, *ends, LAST_FRAME]):
                head, *rest = sliced(self.chains.tracklets, Part(chain, first, stop - 1))
                segments += [replace(head, bridged=first > 0), *rest]
            changes[track] = replace(chain, segments=tuple(segments))
        if all(chain == self.chains.all[track] for track, chain in changes.items()):
            raise InputError(f"There is no open gap in {listed(edit.tracks)} {span(edit.first, edit.last)}.")
        return changes

    def _turn(self, edit: Edit) -> Changes:
        """The reviewer's angle also restores a rotation that was lost at a join, up to the next such join."""
        [track] = edit.tracks
        self.seen(track, edit.first, edit.last)
        thirds = self.thirds(track, edit.first, edit.last)
        before, within, after = (sliced(self.chains.tracklets, part) for part in thirds)
        corrected, lost = [], False
        for each in within:
            lost |= each is not within[0] and each.extra_sd_deg is None and each.join != Join.NONE
            sd_deg = None if lost else float(np.hypot(each.extra_sd_deg or 0, BY_HAND_SD_DEG))
            turn_deg = each.turn_deg + edit.angle_deg
            corrected.append(replace(each, turn_deg=turn_deg, extra_sd_deg=sd_deg, turned=True))
        chain = thirds[0].source
        bridged = {each.first for each in chain.segments if each.bridged}
        segments = (replace(each, bridged=each.first in bridged) for each in (*before, *corrected, *after))
        return {track: replace(chain, segments=coalesced(segments))}

    def _reanchor(self, edit: Edit) -> Changes:
        """Registers the rows from `first` on against those before. `last` is unused."""
        [track] = edit.tracks
        before, rest, _ = self.thirds(track, edit.first, LAST_FRAME)
        first = self.seen(track, edit.first, LAST_FRAME)["frame"][0]
        chain = self.build(before, replace(rest, reanchor=True))
        if not chain or not any(
            each.first == first and each.join == Join.PICTURES for each in chain.segments
        ):
            raise InputError(f"The pictures of track {track} before and from frame {first} do not match.")
        return {track: chain}

    def _outline(self, edit: Edit) -> Changes:
        """The centre moves to the new outline's, in every frame."""
        [track] = edit.tracks
        [row], chain = self.seen(track, edit.first, edit.first), self.chains.get(track)
        centre, outline = resampled(edit.outline_px)
        if abs(centre - centres(row)) > max(chain.diameter_px, np.abs(outline).max()):
            raise InputError(f"That outline does not lie on track {track}.")
        shift_px, segments = turned(centre - centres(row), -row["angle_deg"]), []
        for each in chain.segments:
            moved = complex(*each.shift_px) + complex(turned(shift_px, each.turn_deg))
            segments.append(replace(each, shift_px=(moved.real, moved.imag)))
        outline_px = flat_outline(turned(outline, -row["angle_deg"]))
        return {track: replace(chain, outline_px=outline_px, segments=tuple(segments), redrawn=True)}

    def _relink(self, edit: Edit) -> Changes:
        """Rows between a link's end and another's beginning are neither grain's, and are deleted."""
        cuts: dict[int, set[int]] = {track: {0, LAST_FRAME} for track in edit.tracks}
        for link in edit.links:
            if link.last >= link.first or not {link.tail, link.head} <= cuts.keys():
                raise InputError("Each link must lead forward in time, between the tracks named.")
            self.seen(link.tail, link.last, link.last)
            self.seen(link.head, link.first, link.first)
            cuts[link.tail].add(link.last + 1)
            cuts[link.head].add(link.first)
        parts: dict[tuple[int, int], Part] = {}
        for track, frames in cuts.items():
            for first, stop in pairwise(sorted(frames)):
                if len(seen := self.chains.rows(track, first, stop - 1)["frame"]):
                    parts[track, int(seen[0])] = Part(self.chains.get(track), int(seen[0]), int(seen[-1]))
        following = {(link.tail, link.last): (link.head, link.first) for link in edit.links}
        linked = set(following.values())
        if len(linked) < len(edit.links):
            raise InputError("Two links share an end.")
        changes: Changes = dict.fromkeys(edit.tracks)
        for start in sorted(parts.keys() - linked):
            path = [start]
            while step := following.get((path[-1][0], parts[path[-1]].last)):
                path.append(step)
            part, members = parts[start], [parts[key] for key in path]
            if part.first == part.source.first:
                changes[start[0]] = self.build(*members)
            else:
                changes |= self.new_track(*members, deleted=len(path) == 1 and part.last < part.source.last)
        return changes


# With how many tracks each needs; 0 is any number.
_ACTIONS: dict[str, tuple[Callable[[Editor, Edit], Changes], int]] = {
    "swap": (Editor._swap, 2),
    "merge": (Editor._merge, 2),
    "reassign": (Editor._reassign, 2),
    "split": (Editor._split, 1),
    "trim": (Editor._trim, 1),
    "delete": (Editor._delete, 0),
    "restore": (Editor._restore, 0),
    "bridge": (Editor._bridge, 0),
    "turn": (Editor._turn, 1),
    "reanchor": (Editor._reanchor, 1),
    "outline": (Editor._outline, 1),
    "relink": (Editor._relink, 0),
}
EDIT_KINDS = list(_ACTIONS)
