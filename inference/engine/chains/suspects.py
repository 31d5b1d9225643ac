"""The queue: clues gathered into incidents, the likeliest errors first."""

from collections import defaultdict
from collections.abc import Collection, Iterable
from dataclasses import replace

from scipy.cluster.hierarchy import DisjointSet

from inference.engine.chains.chains import Chains
from inference.engine.chains.clues import HARMLESS, Clue, Clues
from inference.engine.chains.edits import Edit, is_swap, listed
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
MOST_LINKS = 2000  # In one edit.


class Suspect:
    def __init__(self, clues: Iterable[Clue]) -> None:
        self.clues = sorted(clues, key=lambda clue: (-bool(clue.links), -clue.weight, clue.marks))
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
        if is_swap(lead.links):
            # Both halves of a swap say the same; of that, only the papers' rule is news.
            steps = [clue for clue in others if clue.kind == "step"]
            others = [clue for clue in others if not clue.cuts] + steps[:1]
        return list(dict.fromkeys([lead.reason, *(clue.reason for clue in others)]))

    def _summary(self) -> Clue:
        lead = self.clues[0]
        if links := sorted((link for clue in self.clues for link in clue.links), key=lambda link: link.first):
            tracks = sorted({track for link in links for track in (link.tail, link.head)})
            lead = replace(lead, fix=Edit("relink", tracks, links=links))
            if is_swap(links):
                agree = " The pictures agree." if lead.reason.endswith("agree.") else ""
                reason = f"{listed(tracks).capitalize()} trade places at frame {links[0].first}.{agree}"
                return replace(lead, reason=reason)
        elif lead.weight == HARMLESS and len(self.clues) > 1:
            return self._harmless(lead)
        elif lead.fix and lead.fix.kind == "split":
            jumps = [
                clue for clue in self.clues if clue.kind in ("step", "jump") and clue.tracks == lead.tracks
            ]
            first, last = min([lead.after, *(c.after for c in jumps)]), max([0, *(c.before for c in jumps)])
            # One that leaps away and back is better rid of the rows between.
            return replace(lead, fix=Edit("trim", lead.tracks, first, last)) if first <= last else lead
        return lead

    def _harmless(self, lead: Clue) -> Clue:
        count, tracks = len(self.clues), sorted(self.tracks)
        reason = f"The tracker was briefly in doubt {count:,} times, in {listed(tracks)}."
        reason += " Each grain looks the same afterwards."
        if lead.kind == "gap":
            length = "short" if lead.fix else "long"
            reason = (
                f"There are {count:,} {length} gaps in {listed(tracks)}. Each grain was surely found again."
            )
        gaps = [link for clue in self.clues if clue.fix for link in clue.fix.links]
        return replace(lead, reason=reason, fix=Edit("bridge", tracks, links=gaps) if gaps else None)


def find_suspects(chains: Chains, scan: Scan, dismissed: Collection[str] = ()) -> list[Suspect]:
    clues: list[Clue] = []
    harmless: dict[tuple[str, bool], list[Clue]] = defaultdict(list)
    for clue in Clues(chains, scan, dismissed):
        alone = clue.weight == HARMLESS and not clue.cuts
        (harmless[clue.kind, clue.fix is None] if alone else clues).append(clue)
    batches = [
        each[at : at + MOST_LINKS] for each in harmless.values() for at in range(0, len(each), MOST_LINKS)
    ]
    suspects = map(Suspect, [*_incidents(clues), *batches])
    return sorted(suspects, key=lambda each: (-round(each.lead.weight, 2), each.lead.after, each.key))


def _incidents(clues: list[Clue]) -> list[list[Clue]]:
    """Clues belong together if they share a cut, or a track and a moment."""
    incidents = DisjointSet(range(len(clues)))
    at_cut: dict[int, int] = {}
    latest_of: dict[int, int] = {}
    for at, clue in sorted(enumerate(clues), key=lambda each: each[1].before):
        for cut in clue.cuts:
            incidents.merge(at, at_cut.setdefault(cut, at))
        for track in clue.tracks:
            latest = latest_of.setdefault(track, at)
            if clue.before <= clues[latest].after + SAME_SPELL:
                incidents.merge(at, latest)
            if clue.after > clues[latest].after:
                latest_of[track] = at
    return [[clues[at] for at in members] for members in incidents.subsets()]
