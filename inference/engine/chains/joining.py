"""Building a chain from parts of others, so that its curves have no step where they meet."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from inference.engine.chains.chain import (
    LAST_FRAME,
    Chain,
    Join,
    Segment,
    centres,
    flat_outline,
    turned,
    wrapped_deg,
)
from inference.engine.chains.poses import rate, rows_of
from inference.engine.chains.registration import Question, Register
from inference.engine.chains.tracklets import Rows, Tracklets

LEAST_MATCH = 0.6
# Of one registration between two single frames.
REGISTRATION_SD_PX, REGISTRATION_SD_DEG = 0.3, 0.7
# The tracker's template is surer than two pictures far apart, so only a plain slip overrules it.
VERIFY_LEEWAY = 10
# Without pictures, a turn is extrapolated over at most this many frames.
LONGEST_GUESS = 3
# Rows without an angle that a join reaches past, and that the queue does not mention.
LONGEST_HOLE = 5


@dataclass(frozen=True)
class Part:
    """The rows of a chain from frame `first` to `last`. There may be none."""

    source: Chain
    first: int = 0
    last: int = LAST_FRAME
    # For one that continues the part before it, which is otherwise trusted: register it afresh,
    reanchor: bool = False
    # or only see whether the pictures bear its place out.
    verify: bool = False


@dataclass(frozen=True)
class _Anchor:
    """What to add to a part. `shift_px` is at its source chain's angle 0."""

    turn_deg: float
    shift_px: complex
    sd_px: float
    sd_deg: float | None
    join: Join
    # Where it was anchored. The uncertainty that this had from its old chain gives way to the new one's.
    at: Segment


def assemble(tracklets: Tracklets, parts: Sequence[Part], register: Register) -> Chain | None:
    """The parts are in frame order. The first one with rows gives the label and the outline."""
    chain, previous = None, None
    anchors: dict[int, _Anchor] = {}
    for part in parts:
        if not (segments := sliced(tracklets, part)):
            continue
        piece = replace(part.source, segments=segments)
        if chain is None:
            chain, anchor = _begin(tracklets, piece, piece.first != part.source.first)
        else:
            known = None if part.reanchor else anchors.get(id(part.source))
            if known and part.verify:
                anchor = _prefer(known, _join(tracklets, chain, piece, register), leeway=VERIFY_LEEWAY)
            elif known and previous is part.source:
                anchor = replace(known, join=segments[0].join)
            elif not part.reanchor and (inherited := _continuing(tracklets, chain, piece)):
                anchor = inherited
            else:
                anchor = _prefer(known, _join(tracklets, chain, piece, register))
            chain = replace(chain, segments=coalesced([*chain.segments, *_anchored(segments, anchor)]))
        anchors[id(part.source)], previous = anchor, part.source
    return chain


def sliced(tracklets: Tracklets, part: Part) -> tuple[Segment, ...]:
    kept: list[Segment] = []
    for each in part.source.segments:
        frames = tracklets.rows(each.tracklet, max(each.first, part.first), min(each.last, part.last))[
            "frame"
        ]
        if len(frames):
            join = each.join if frames[0] == each.first else Join.NONE
            kept.append(replace(each, first=int(frames[0]), last=int(frames[-1]), join=join))
    # A bridge holds only while both of its ends do.
    return (replace(kept[0], bridged=False), *kept[1:]) if kept else ()


def coalesced(segments: Iterable[Segment]) -> tuple[Segment, ...]:
    """Makes one of neighbours that differ in nothing."""
    kept: list[Segment] = []
    for each in segments:
        if kept and each == replace(
            kept[-1], first=kept[-1].last + 1, last=each.last, join=Join.NONE, bridged=False
        ):
            kept[-1] = replace(kept[-1], last=each.last)
        else:
            kept.append(each)
    return tuple(kept)


def counted_from_start(tracklets: Tracklets, chain: Chain) -> Chain:
    return _begin(tracklets, chain, True)[0]


def _begin(tracklets: Tracklets, piece: Chain, new_start: bool) -> tuple[Chain, _Anchor]:
    """A chain's angle counts from its first row."""
    head = piece.segments[0]
    if not new_start:
        return piece, _Anchor(0, 0, head.extra_sd_px, head.extra_sd_deg, Join.NONE, head)
    angle_deg = float(rows_of(tracklets, piece, piece.first, piece.first)["angle_deg"][0])
    anchor = _Anchor(-angle_deg, 0, 0, 0, Join.NONE, head)
    outline_px = flat_outline(turned(piece.outline, angle_deg))
    return replace(piece, outline_px=outline_px, segments=_anchored(piece.segments, anchor)), anchor


def _continuing(tracklets: Tracklets, chain: Chain, piece: Chain) -> _Anchor | None:
    """Puts back what an earlier edit parted, exactly as the tracker had it."""
    tail, head = chain.segments[-1], piece.segments[0]
    if tail.tracklet != head.tracklet or len(tracklets.rows(tail.tracklet, tail.last + 1, head.first - 1)):
        return None
    shift_px = turned(complex(*tail.shift_px) - complex(*head.shift_px), -head.turn_deg)
    turn_deg = tail.turn_deg - head.turn_deg
    return _Anchor(turn_deg, shift_px, tail.extra_sd_px, tail.extra_sd_deg, Join.NONE, head)


def _prefer(known: _Anchor | None, found: _Anchor, leeway: float = 1) -> _Anchor:
    """A part that returns to its old chain keeps its old anchor, unless the pictures say otherwise."""
    if known is None:
        return found
    agrees = (
        abs(wrapped_deg(known.turn_deg - found.turn_deg)) < leeway * REGISTRATION_SD_DEG
        and abs(known.shift_px - found.shift_px) < leeway * 2 * REGISTRATION_SD_PX
    )
    return replace(known, join=found.join) if agrees or found.join == Join.MOTION else found


def _join(tracklets: Tracklets, chain: Chain, piece: Chain, register: Register) -> _Anchor:
    last, first = chain.segments[-1], piece.segments[0]
    # A track often loses its angle just before it ends, so the nearest rows that have one are registered.
    early = _frames_with_angle(tracklets, last, chain.last - LONGEST_HOLE, chain.last)
    late = _frames_with_angle(tracklets, first, piece.first, piece.first + LONGEST_HOLE)
    rotation_seen = bool(early and late) and last.extra_sd_deg is not None
    end, start = (early[-1], late[0]) if rotation_seen else (chain.last, piece.first)
    before, after = rows_of(tracklets, chain, end - 3, end), rows_of(tracklets, piece, start, start + 3)
    tail, head, gap = before[-1], after[0], start - end
    raw_tail = centres(tracklets.rows(last.tracklet, end, end)[0])
    question = Question(
        key=f"{last.tracklet}:{end}:{first.tracklet}:{start}",
        before=end,
        after=start,
        outline=centres(tail) + turned(chain.outline, tail["angle_deg"]),
        point=raw_tail,
        near=centres(head),
    )
    turn_deg, guess_sd_deg = _expected_turn(before, after, gap)
    join, step_px = Join.MOTION, 0j
    sd_px, sd_deg = 0.05 * chain.diameter_px, guess_sd_deg if gap <= LONGEST_GUESS else None
    if (found := register(question)) and found.match >= LEAST_MATCH:
        there = complex(found.x_px, found.y_px) + turned(centres(tail) - raw_tail, found.turn_deg)
        if abs(there - centres(head)) < 0.5 * chain.diameter_px:
            join, sd_px, sd_deg = Join.PICTURES, REGISTRATION_SD_PX, REGISTRATION_SD_DEG
            # An offset turns with the grain, so it means nothing where the angle is not measured.
            if rotation_seen:
                step_px = there - centres(head)
                turn_deg += wrapped_deg(found.turn_deg - turn_deg)
    if sd_deg is not None and rotation_seen:
        sd_deg = float(np.hypot(sd_deg, tail["rotation_sd_deg"]))
    return _Anchor(
        turn_deg=float(tail["angle_deg"]) + turn_deg - float(head["angle_deg"]),
        shift_px=complex(turned(step_px, -head["angle_deg"])),
        sd_px=float(np.hypot(sd_px, np.nan_to_num(tail["position_sd_px"]))),
        sd_deg=sd_deg if rotation_seen else None,
        join=join,
        at=first,
    )


def _frames_with_angle(tracklets: Tracklets, segment: Segment, first: int, last: int) -> list[int]:
    rows = tracklets.rows(segment.tracklet, max(first, segment.first), min(last, segment.last))
    return list(rows["frame"][np.isfinite(rows["rotation_sd_deg"])].tolist())


def _expected_turn(before: Rows, after: Rows, gap: int) -> tuple[float, float]:
    """From the spin on both sides, with its uncertainty. Pictures cannot count whole turns; this does."""
    before, after = (
        rows[known] if (known := np.isfinite(rows["rotation_sd_deg"])).any() else rows
        for rows in (before, after)
    )
    early, late = (
        float(rate(before, before["angle_deg"], True)),
        float(rate(after, after["angle_deg"], False)),
    )
    sd_deg = 1 + abs(early - late) * gap
    return (early + late) / 2 * gap if sd_deg < 90 else 0.0, sd_deg


def _anchored(segments: tuple[Segment, ...], anchor: _Anchor) -> tuple[Segment, ...]:
    at, moved = anchor.at, []
    lost = anchor.sd_deg is None
    for each in segments:
        lost_later = at.extra_sd_deg is not None or (each is not at and each.join != Join.NONE)
        lost |= each.extra_sd_deg is None and lost_later
        shift_px = complex(*each.shift_px) + turned(anchor.shift_px, each.turn_deg)
        sd_deg = _rebased(each.extra_sd_deg or 0, at.extra_sd_deg or 0, anchor.sd_deg or 0)
        moved.append(
            replace(
                each,
                turn_deg=_tidy(each.turn_deg + anchor.turn_deg),
                shift_px=(_tidy(shift_px.real), _tidy(shift_px.imag)),
                extra_sd_px=_rebased(each.extra_sd_px, at.extra_sd_px, anchor.sd_px),
                extra_sd_deg=None if lost else sd_deg,
                join=anchor.join if each is segments[0] else each.join,
            )
        )
    return tuple(moved)


def _rebased(sd: float, old_base: float, new_base: float) -> float:
    return _tidy(np.sqrt(max(sd**2 - old_base**2, 0) + new_base**2))


def _tidy(value: float) -> float:
    """Rounded, so that an offset and its opposite cancel exactly."""
    return round(float(value), 4) + 0.0
