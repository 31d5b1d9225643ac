"""Adding up the scores, one picture at a time."""

from collections import Counter
from collections.abc import Iterable

from scipy import sparse

from inference.engine.evaluate.identity import Identities, Pairs, best_pairs
from inference.engine.evaluate.overlap import Overlaps, compare
from inference.engine.evaluate.pictures import Picture
from inference.engine.evaluate.precision import NO_PRECISIONS, AveragePrecision
from inference.engine.evaluate.report import Mark, Report, Scores, WorstFrame

WORST_FRAMES = 6

NO_MASKS = "One side has no masks, so grains were matched by {} and the scores of masks are left out."
NO_IDENTITIES = "The {} no ids that follow the grains from frame to frame, so tracking is not scored."


def score(pairs: Iterable[tuple[Picture, Picture]]) -> Report:
    """`pairs` are true and found pictures, each video's in frame order."""
    tally = _Tally()
    for truth, result in pairs:
        tally.add(truth, result)
    return Report(tally.scores(), tally.worst, list(tally.notes))


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class _Tally:
    def __init__(self) -> None:
        self.counts: Counter[str] = Counter()
        self.precision = {"mask": AveragePrecision(), "box": AveragePrecision()}
        self.identities: Identities | None = Identities()
        self.worst: list[WorstFrame] = []
        self.notes: dict[str, None] = {}

    def add(self, truth: Picture, result: Picture) -> None:
        overlaps = compare(truth, result)
        true, found, pairs = overlaps.true, overlaps.found, best_pairs(overlaps.best)
        self.counts.update(frames=1, true=len(true), found=len(found), right=len(pairs))
        self.counts.update(right_px=overlaps.right_px, known_px=overlaps.known_px)
        for kind, matrix in (("mask", overlaps.masks), ("box", overlaps.boxes)):
            if matrix is None:
                self.precision.pop(kind, None)
                self.notes[NO_MASKS.format("their centres" if overlaps.boxes is None else "their boxes")] = (
                    None
                )
            elif kind in self.precision:
                true_labels, labels = ([grain.instance.label for grain in side] for side in (true, found))
                self.precision[kind].add(
                    sparse.coo_array(matrix), true_labels, labels, [one.score for one in found]
                )
        for picture, subject in ((truth, "truth has"), (result, "predictions have")):
            if not picture.has_identities:
                self.identities, self.notes[NO_IDENTITIES.format(subject)] = None, None
        pairs, switched = self.identities.add(truth.video, overlaps) if self.identities else (pairs, set())
        self._keep_if_bad(truth, overlaps, pairs, switched)

    def _keep_if_bad(self, truth: Picture, overlaps: Overlaps, pairs: Pairs, switched: set[int]) -> None:
        def errors(frame: WorstFrame) -> int:
            return frame.missed + frame.false + frame.id_switches

        missed, false = len(overlaps.true) - len(pairs), len(overlaps.found) - len(pairs)
        frame = WorstFrame(truth.video, truth.frame, missed, false, len(switched), [])
        if errors(frame) <= (errors(self.worst[-1]) if len(self.worst) == WORST_FRAMES else 0):
            return
        kinds = {column: "switched" if column in switched else "right" for _, column in pairs}
        hit = {row for row, _ in pairs}
        marked = [(kinds.get(at, "false"), grain) for at, grain in enumerate(overlaps.found)]
        marked += [("missed", grain) for at, grain in enumerate(overlaps.true) if at not in hit]
        frame.drawing.extend(
            Mark(kind, grain.instance.outline_px.round(1).tolist()) for kind, grain in marked
        )
        self.worst = sorted([*self.worst, frame], key=errors, reverse=True)[:WORST_FRAMES]

    def scores(self) -> Scores:
        true, found, right = (self.counts[name] for name in ("true", "found", "right"))
        mask, box = (
            self.precision[kind].precisions() if kind in self.precision else NO_PRECISIONS
            for kind in ("mask", "box")
        )
        has_masks, ids = "mask" in self.precision, self.identities
        motion = (ids or Identities()).motion
        return Scores(
            *(self.counts["frames"], true, found, true - right, found - right),
            *(_share(right, found), _share(right, true), _share(2 * right, true + found)),
            _share(self.counts["right_px"], self.counts["known_px"]) if has_masks else None,
            *mask,
            *box,
            *(ids.video_precisions() if ids and has_masks else NO_PRECISIONS),
            id_switches=ids.switches if ids else None,
            id_switch_rate=_share(ids.switches, found) if ids else None,
            mota=_share(2 * ids.matches - found - ids.switches, true) if ids else None,
            idf1=_share(2 * ids.identified(), true + found) if ids else None,
            translation_error_px=_share(motion.sum_px, motion.rows),
            rotation_error_deg=_share(motion.sum_deg, motion.turned_rows),
            rotation_measured=_share(motion.turned_rows, motion.rows),
        )
