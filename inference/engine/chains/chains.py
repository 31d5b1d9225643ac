"""All of a run's chains at one revision."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from granreview.errors import InputError
from inference.engine.chains.chain import LAST_FRAME, Chain
from inference.engine.chains.poses import rows_of
from inference.engine.chains.tracklets import Rows, Tracklets

# New values by track id. None: there is no such track, as after it is merged into another.
Changes = dict[int, Chain | None]


@dataclass(frozen=True, eq=False)
class Chains:
    """Every stored row belongs to exactly one of them, which may be a deleted one."""

    tracklets: Tracklets
    changes: Mapping[int, Chain | None] = field(default_factory=dict)

    def after(self, changes: Changes) -> Chains:
        return Chains(self.tracklets, {**self.changes, **changes})

    @cached_property
    def all(self) -> dict[int, Chain]:
        return {track: chain for track, chain in {**self.tracklets.chains, **self.changes}.items() if chain}

    @cached_property
    def live(self) -> dict[int, Chain]:
        return {track: chain for track, chain in self.all.items() if not chain.deleted}

    @cached_property
    def edited(self) -> dict[int, Chain]:
        stored = self.tracklets.chains
        return {track: chain for track, chain in self.changes.items() if chain and chain != stored.get(track)}

    @property
    def next_id(self) -> int:
        """An id is never used twice, even after an undo."""
        return max([0, *self.tracklets.chains, *self.changes]) + 1

    def get(self, track: int) -> Chain:
        if track not in self.live:
            raise InputError(
                f"Track {track} is deleted." if track in self.all else f"There is no track {track}."
            )
        return self.live[track]

    def rows(self, track: int, first: int = 0, last: int = LAST_FRAME) -> Rows:
        return rows_of(self.tracklets, self.all[track], first, last)

    def owners(self, tracklet: int, first: int, last: int) -> list[tuple[int, int, int]]:
        """The tracks that hold these frames of a tracklet, each with its first and last of them."""
        if tracklet not in self._edited_spans:
            return [(tracklet, first, last)] if tracklet in self.all else []
        spans = self._edited_spans[tracklet]
        return [(track, max(a, first), min(b, last)) for track, a, b in spans if a <= last and b >= first]

    @cached_property
    def _edited_spans(self) -> dict[int, list[tuple[int, int, int]]]:
        spans: dict[int, list[tuple[int, int, int]]] = {}
        for track, chain in self.edited.items():
            for segment in chain.segments:
                spans.setdefault(segment.tracklet, []).append((track, segment.first, segment.last))
        return spans
