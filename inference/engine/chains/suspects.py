"""The queue: clues gathered into incidents, the likeliest errors first."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet

from inference.engine.chains.chains import Chains
from inference.engine.chains.clues import HARMLESS, Clue, Clues
from inference.engine.chains.edits import Edit, is_swap, listed, span
from inference.engine.chains.scan import Scan
from inference.engine.chains.symptoms import SAME_SPELL

KINDS = [
    "swap",
    "break",
    "step",
    "jump",
    "duplicate",
    "overlap",
    "doubt",
    "size",
    "rotation",
    "gap",
    "start",
    "end",
]


class Suspect:
    def __init__(self, clues: Iterable[Clue]) -> None:
        self.clues = sorted(
            clues, key=lambda clue: (-bool(clue.fix and clue.fix.links), -clue.weight, clue.marks)
        )
        self.tracks = list(dict.fromkeys(track for clue in self.clues for track in clue.tracks))
        self.marks = sorted({mark for clue in self.clues for mark in clue.marks})
        # It speaks for the incident.
        self.lead = self._summary()

    @property
    def key(self) -> str:
        return self.lead.marks[0]

    @property
    def reasons(self) -> list[str]:
        """The lead's, then what else was noticed."""
        lead = self.lead
        others = [] if lead.weight == HARMLESS else self.clues[1:]
        if lead.fix and is_swap(lead.fix.links):
            # Both halves of a swap say the same; of that, only the papers' rule is news.
            steps = [clue for clue in others if clue.kind == "step"]
            others = [clue for clue in others if not clue.cuts] + steps[:1]
        return list(dict.fromkeys([lead.reason, *(clue.reason for clue in others)]))

    def _summary(self) -> Clue:
        lead = self.clues[0]
        links = sorted(
            (link for clue in self.clues if clue.fix for link in clue.fix.links), key=lambda a: a.first
        )
        if links:
            tracks = sorted({track for link in links for track in (link.tail, link.head)})
            lead = replace(lead, fix=Edit("relink", tracks, links=links))
            if is_swap(links):
                agree = " The pictures agree." if lead.reason.endswith("agree.") else ""
                reason = f"{listed(tracks).capitalize()} trade places at frame {links[0].first}.{agree}"
                return replace(lead, reason=reason)
        elif lead.weight == HARMLESS and len(self.clues) > 1:
            first, last = (
                min(clue.before for clue in self.clues) + 1,
                max(clue.after for clue in self.clues) - 1,
            )
            reason = (
                f"There are {len(self.clues):,} gaps in {listed(sorted(self.tracks))} {span(first, last)}. "
                "Each grain was found again with confidence."
            )
            fix = (
                Edit("bridge", sorted(self.tracks), first, last)
                if all(clue.fix for clue in self.clues)
                else None
            )
            return replace(lead, reason=reason, fix=fix)
        return lead


def find_suspects(chains: Chains, scan: Scan, dismissed: Collection[str] = ()) -> list[Suspect]:
    clues = list(Clues(chains, scan, dismissed))
    incidents = DisjointSet(range(len(clues)))
    # Clues belong together if they share a cut, or a track and a moment. Harmless gaps need only the moment.
    groups: dict[tuple[str, int], list[int]] = defaultdict(list)
    for at, clue in enumerate(clues):
        harmless = clue.weight == HARMLESS and not clue.cuts
        subjects = [("track", track) for track in clue.tracks] + [("cut", cut) for cut in clue.cuts]
        for subject in [("gaps", clue.fix is None)] if harmless else subjects:
            groups[subject].append(at)
    for (subject, _), members in groups.items():
        latest = None
        for at in sorted(members, key=lambda at: clues[at].before):
            if latest is not None and (
                subject == "cut" or clues[at].before <= clues[latest].after + SAME_SPELL
            ):
                incidents.merge(at, latest)
            if latest is None or clues[at].after > clues[latest].after:
                latest = at
    suspects = [Suspect(clues[at] for at in members) for members in incidents.subsets()]
    return sorted(suspects, key=lambda each: (-round(each.lead.weight, 2), each.lead.after, each.key))
