"""Symptoms put into words, each with how likely it is an error and what would mend it."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inference.engine.chains.chain import LAST_FRAME, centres
from inference.engine.chains.chains import Chains
from inference.engine.chains.digest import digest
from inference.engine.chains.edits import Edit, Link, span
from inference.engine.chains.linking import RESEMBLING, Pairing, pair_cuts
from inference.engine.chains.scan import Scan, ends_early
from inference.engine.chains.symptoms import Break, Cut, Side, Spell
from inference.engine.results import Doubt

ALIKE, UNLIKE = 0.75, 0.5
SHORTEST_TRACK = 10  # Rows.
LONGEST_BRIDGE = 5  # Missing frames.
BRIEF_DOUBT = 10  # Rows.
SAME_TURN_DEG = 15
HARMLESS = 0.1  # The weight of a gap or a brief doubt after which it is surely the same grain.

_DOUBTS = {
    Doubt.WEAK_MATCH: (0.45, "stops looking like itself"),
    Doubt.AMBIGUOUS: (0.4, "fits another place or angle nearly as well"),
    Doubt.SHAPE_CHANGED: (0.3, "changes its outline, as if merged or split"),
    Doubt.TOO_FAST: (0.2, "moves too fast to be followed surely"),
}


@dataclass(frozen=True)
class Clue:
    kind: str
    weight: float  # From 0 to 1.
    reason: str
    tracks: tuple[int, ...]
    before: int  # The last frame before it, and the first after.
    after: int
    point: complex
    # What dismissing it records: "kind:tracklet:first:last". It names rows, so it outlasts edits.
    marks: tuple[str, ...]
    fix: Edit | None = None  # None: it is best left as it is.
    cuts: tuple[int, ...] = ()

    @property
    def links(self) -> Sequence[Link]:
        return self.fix.links if self.fix and self.fix.kind == "relink" else ()


def _mark(kind: str, side: Side, last: int | None = None) -> str:
    return f"{kind}:{side.key}:{side.frame if last is None else last}"


def _cut_marks(cut: Cut) -> tuple[str, ...]:
    return tuple(_mark(name, side) for name, side in (("tail", cut.tail), ("head", cut.head)) if side)


def _at(side: Side) -> complex:
    return complex(side.x_px, side.y_px)


def _pictures(likeness: float) -> str:
    if likeness >= ALIKE:
        return " It looks the same before and after."
    return " It looks different afterwards." if likeness < UNLIKE else ""


class Clues:
    def __init__(self, chains: Chains, scan: Scan, dismissed: Collection[str]) -> None:
        self.chains, self.scan = chains, scan
        self._dismissed: dict[tuple[str, int], list[tuple[int, int]]] = defaultdict(list)
        for kind, tracklet, first, last in (mark.split(":") for mark in dismissed):
            self._dismissed[kind, int(tracklet)].append((int(first), int(last)))

    def __iter__(self) -> Iterator[Clue]:
        symptoms = {track: self.scan.symptoms(self.chains, track) for track in self.chains.live}
        found = [(track, cut) for track, each in symptoms.items() for cut in each.cuts if self._is_open(cut)]
        tracks, cuts = [track for track, _ in found], [cut for _, cut in found]
        better, present = pair_cuts(cuts, tracks, self.scan)
        yield from (self._link(pairing, cuts, tracks) for pairing in better)
        relinked = {at for pairing in better for at in (pairing.tail, pairing.head)}
        for at, (track, cut) in enumerate(found):
            if at in present and (clue := self._break(track, cut, present[at])):
                yield replace(clue, fix=None, cuts=(at,)) if at in relinked else clue
            elif at not in present and at not in relinked:
                yield from self._loose_end(track, cut)
        across = {
            (tracks[at], frame): present[at]
            for at, cut in enumerate(cuts)
            if cut.tail and cut.head and cut.breaks & Break.DOUBT
            for frame in range(cut.tail.frame, cut.head.frame)
        }
        for track, each in symptoms.items():
            spells = [
                a for a in each.spells if not self._was_dismissed(a.kind, a.start.tracklet, a.start.frame)
            ]
            yield from self._hopeless(track, [spell for spell in spells if spell.kind == "doubt"])
            for spell in spells:
                yield from self._spell(track, spell, across.get((track, spell.start.frame)))
        yield from self._overlaps()

    def _was_dismissed(self, kind: str, tracklet: int, frame: int) -> bool:
        return any(first <= frame <= last for first, last in self._dismissed.get((kind, tracklet), ()))

    def _is_open(self, cut: Cut) -> bool:
        sides = [(name, side) for name, side in (("tail", cut.tail), ("head", cut.head)) if side]
        return not all(self._was_dismissed(name, side.tracklet, side.frame) for name, side in sides)

    def _at_edge(self, side: Side) -> bool:
        reach_px = side.minor_axis_px + 2 * abs(complex(side.vx_px, side.vy_px))
        return side.margin_px(self.scan.tracklets.summary) < reach_px

    def _link(self, pairing: Pairing, cuts: list[Cut], tracks: list[int]) -> Clue:
        early, late, one, other = (
            cuts[pairing.tail],
            cuts[pairing.head],
            tracks[pairing.tail],
            tracks[pairing.head],
        )
        tail, head = early.tail, late.head
        assert tail and head
        if early.head or late.tail:
            kind, reason = "swap", f"Track {other} takes over the grain of track {one} at frame {head.frame}."
        else:
            kind = "break"
            reason = f"Track {one} ends at frame {tail.frame}, and its grain goes on as track {other}."
        return Clue(
            kind,
            weight=float(np.interp(pairing.score, [1, 5, 12], [0.6, 0.85, 0.99])),
            reason=reason + (" The pictures agree." if pairing.likeness >= ALIKE else ""),
            tracks=(one, other),
            before=tail.frame,
            after=head.frame,
            point=_at(tail),
            marks=_cut_marks(early) + _cut_marks(late),
            fix=Edit("relink", (one, other), links=[Link(one, tail.frame, other, head.frame)]),
            cuts=(pairing.tail, pairing.head),
        )

    def _break(self, track: int, cut: Cut, own: Pairing) -> Clue | None:
        """A cut within a track, for which no better link was found."""
        tail, head, breaks = cut.tail, cut.head, cut.breaks
        assert tail and head
        alike, unlike, missing = own.likeness >= ALIKE, own.likeness < UNLIKE, head.frame - tail.frame - 1
        step_px, limit_px = abs(_at(head) - _at(tail)), self.scan.tracklets.mean_minor_axis_px
        split, reanchor = (Edit(kind, (track,), head.frame) for kind in ("split", "reanchor"))
        fix: Edit | None = split
        if breaks & Break.TOO_LONG:
            kind, weight, fix = ("step", 0.25, None) if alike else ("step", 0.8, split)
            reason = (
                f"moves {step_px / (missing + 1):.1f} px in one frame, more than the mean minor axis of all "
                f"grains ({limit_px:.1f} px)."
            )
        elif (
            alike and abs(own.turn_error_deg) > SAME_TURN_DEG and (breaks & Break.TURN or own.likeness > 0.85)
        ):
            kind, weight, fix = "rotation", 0.7, reanchor
            reason = f"slips by {abs(own.turn_error_deg):.0f}° against its pictures at frame {head.frame}."
        elif breaks & Break.JUMP and not alike and not breaks & Break.GAP:
            kind, weight = "jump", 0.65 if unlike else 0.4
            reason = f"jumps {step_px:.0f} px at frame {head.frame}."
        elif breaks & Break.LOOK and not alike and not breaks & Break.GAP:
            kind, weight, reason = "jump", 0.45, f"changes its look at frame {head.frame}."
        elif breaks == Break.TURN and not alike and tail.angle_deg is not None and head.angle_deg is not None:
            kind, weight, fix = "rotation", 0.3, None
            reason = f"suddenly turns {abs(head.angle_deg - tail.angle_deg):.0f}° at frame {head.frame}."
        elif breaks & (Break.GAP | Break.UNSURE):
            vouched = not breaks & (Break.UNSURE | Break.JUMP)
            sure = alike or vouched or (own.score > 3 and missing <= 2 and not unlike)
            kind, weight = "gap", HARMLESS if sure else 0.55 if unlike else 0.4
            reason = f"is not seen {span(tail.frame + 1, head.frame - 1)}" if missing else "is found again"
            if breaks & Break.DOUBT:  # Not all the frames between its sides are missing.
                reason = f"is lost for a while between frames {tail.frame} and {head.frame}"
            reason += "." if sure else ", and may return as another grain."
            short = 0 < missing <= LONGEST_BRIDGE and breaks & Break.GAP
            gap = Link(track, tail.frame, track, head.frame)
            fix = Edit("bridge", (track,), tail.frame + 1, head.frame - 1, [gap]) if short else None
            fix = split if own.score < -2 and not sure else fix
        else:
            return None
        reason = f"Track {track} {reason}{_pictures(own.likeness) if kind != 'rotation' else ''}"
        return Clue(kind, weight, reason, (track,), tail.frame, head.frame, _at(tail), _cut_marks(cut), fix)

    def _loose_end(self, track: int, cut: Cut) -> Iterator[Clue]:
        side, chain = cut.tail or cut.head, self.chains.live[track]
        assert side
        if not ends_early(cut.tail, cut.head, self.scan.tracklets) or self._at_edge(side):
            return
        if chain.last - chain.first + 1 < SHORTEST_TRACK <= self.scan.tracklets.summary.frame_count / 3:
            weight, fix = 0.35, Edit("delete", (track,))
            reason = f"Track {track} is seen only {span(chain.first, chain.last)}, in mid-picture."
        elif cut.by_hand:
            return
        elif cut.tail:
            weight, fix = 0.3, Edit("extend", (track,), side.frame, LAST_FRAME)
            reason = f"Track {track} ends in mid-picture at frame {side.frame}."
        else:
            weight, fix = 0.28, Edit("extend", (track,), 0, side.frame)
            reason = f"Track {track} starts in mid-picture at frame {side.frame}."
        kind, before = ("end", side.frame) if cut.tail else ("start", side.frame - 1)
        yield Clue(kind, weight, reason, (track,), before, before + 1, _at(side), _cut_marks(cut), fix)

    def _hopeless(self, track: int, doubts: list[Spell]) -> Iterator[Clue]:
        """It spans the track, so that all else that is wrong with it becomes the same item."""
        if (
            doubts
            and (share := sum(spell.rows for spell in doubts) / digest(self.chains, track).samples) > 0.5
        ):
            chain, marks = self.chains.live[track], (_mark("doubt", doubts[0].start, doubts[0].last),)
            reason = f"Track {track} is in doubt in {share:.0%} of its frames, and may not follow one grain."
            fix = Edit("delete", (track,))
            yield Clue(
                "doubt",
                0.82,
                reason,
                (track,),
                chain.first - 1,
                chain.last + 1,
                _at(doubts[0].start),
                marks,
                fix,
            )

    def _spell(self, track: int, spell: Spell, across: Pairing | None) -> Iterator[Clue]:
        start, where = spell.start, span(spell.start.frame, spell.last)
        fix: Edit | None = Edit("trim", (track,), start.frame, spell.last)
        if spell.kind == "doubt":
            weight, words = next(each for flag, each in _DOUBTS.items() if int(spell.value) & flag)
            weight += min(0.25, spell.rows / 100)
            reason = f"Track {track} {words} {where}."
            if across and across.likeness >= RESEMBLING and not abs(across.turn_error_deg) > SAME_TURN_DEG:
                weight = HARMLESS if spell.rows <= BRIEF_DOUBT else weight / 2
                fix, reason = None, reason + _pictures(ALIKE)
        elif self._at_edge(start):
            return
        elif spell.kind == "size":
            change = "grows, as if merged with a neighbour's," if spell.value > 1 else "shrinks, as if split,"
            weight = 0.35
            reason = f"The outline of track {track} {change} to {spell.value:.0%} of its usual area {where}."
        else:
            weight, fix = 0.15 + min(0.15, spell.rows / 100), None
            reason = f"Track {track} has no rotation {where}. Those cells stay empty; its positions are kept."
        marks = (_mark(spell.kind, start, spell.last),)
        yield Clue(
            spell.kind, weight, reason, (track,), start.frame - 1, spell.last + 1, _at(start), marks, fix
        )

    def _overlaps(self) -> Iterator[Clue]:
        chains = self.chains
        for overlap in self.scan.findings.overlaps:
            early, late = overlap.tracklets
            for one, *ends in chains.owners(early, overlap.first, overlap.last):
                for other, first, last in chains.owners(late, *ends):
                    live = one != other and one in chains.live and other in chains.live
                    if live and not self._was_dismissed(f"on{late}", early, first):
                        yield from self._overlap(one, other, first, last, f"on{late}:{early}:{first}:{last}")

    def _overlap(self, one: int, other: int, first: int, last: int, mark: str) -> Iterator[Clue]:
        live = self.chains.live
        brief, lasting = sorted((one, other), key=lambda track: live[track].last - live[track].first)
        rows = self.chains.tracklets.rows(int(mark.split(":")[1]), first, last)
        if not len(rows):
            return
        small, large = sorted((one, other), key=lambda track: live[track].area_px2)
        fix = Edit("trim", (brief,), first, last)
        if live[small].area_px2 < 0.65 * live[large].area_px2:
            kind = "overlap"
            reason = f"Track {small} lies within track {large} {span(first, last)}: outlines merged or split."
        else:
            kind, reason = "duplicate", f"Tracks {one} and {other} follow the same grain {span(first, last)}."
            together = min(live[one].last, live[other].last) - max(live[one].first, live[other].first)
            if last - first >= 0.7 * together:
                fix = Edit("merge", (lasting, brief))
        weight = 0.5 + min(0.25, (last - first) / 40)
        yield Clue(
            kind, weight, reason, (brief, lasting), first - 1, last + 1, centres(rows[0]), (mark,), fix
        )
