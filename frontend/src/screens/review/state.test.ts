import * as fc from "fast-check";
import { expect, test } from "vitest";
import { type Draft, editOf, nextScope } from "./draft";
import { applyChange, type Change, type Overview, statusOf, type TrackRow } from "./state";

const row = (id: number, version = 0): TrackRow => ({
  ...{ id, version, label: "grain", first: 0, last: 9, samples: 10, missing: 0, diameter_px: 40 },
  ...{ translation_px: 0, rotation_deg: null, edited: version > 0, deleted: false, verdict: null },
});
const header = (revision: number) => ({ revision, calibration_revision: 0, sign_off: null, samples: [] });
const reviewOf = (revision: number, tracks: TrackRow[]): Overview => ({
  ...header(revision),
  ready: true,
  scan: null,
  tracks,
});
const changeOf = (revision: number, tracks: TrackRow[] | null, gone: number[] = []): Change => ({
  ...{ ...header(revision), run: 1, video: 1, summary: "", moved: true, tracks, gone },
});

test("changes that arrive once or twice give what a fresh fetch would", () => {
  const ids = fc.uniqueArray(fc.integer({ min: 1, max: 8 }));
  const property = fc.property(fc.array(fc.tuple(ids, ids)), (steps) => {
    const server = new Map([1, 2, 3].map((id) => [id, row(id)]));
    let held: Overview | null = reviewOf(0, [...server.values()]);
    for (const [index, [written, removed]] of steps.entries()) {
      const gone = removed.filter((id) => !written.includes(id));
      const rows = written.map((id) => row(id, index + 1));
      for (const id of gone) server.delete(id);
      for (const each of rows) server.set(each.id, each);
      for (const _copy of ["answer", "event"])
        held = held && applyChange(held, changeOf(index + 1, rows, gone));
    }
    const fresh = [...server.values()].sort((a, b) => a.id - b.id);
    expect(held).toEqual(reviewOf(steps.length, fresh));
  });
  fc.assert(property, { seed: 1 });
});

test("a missed change, a large one or a new calibration asks for a fetch", () => {
  const held = reviewOf(3, [row(1)]);
  expect(applyChange(held, changeOf(5, []))).toBeNull();
  expect(applyChange(held, changeOf(4, null))).toBeNull();
  expect(applyChange(held, { ...changeOf(4, []), calibration_revision: 1 })).toBeNull();
});

test("a stale approval needs attention, and a current one outweighs suspects", () => {
  const verdict = { state: "approved", reason: "", by: "", at: "", revision: 1 } as const;
  expect(statusOf({ ...row(1), verdict: { ...verdict, stale: "track" } }, 0)).toBe("attention");
  expect(statusOf({ ...row(1), verdict: { ...verdict, stale: null } }, 2)).toBe("approved");
  expect([statusOf(row(1), 0), statusOf(row(1), 1)]).toEqual(["unreviewed", "attention"]);
});

test("a swap's key goes through its ranges, and a range may be dragged backwards", () => {
  const draft: Draft = {
    kind: "swap",
    tracks: [1, 2],
    frame: 20,
    revision: 0,
    scope: "onward",
    angleDeg: 0,
    outline: null,
  };
  const single = { ...draft, scope: nextScope(draft) };
  const range = { ...draft, scope: nextScope(single) };
  expect(editOf(draft, 5)).toEqual({ kind: "swap", tracks: [1, 2], first: 20 });
  expect(editOf(single, 5)).toMatchObject({ first: 20, last: 20 });
  expect(editOf(range, 5)).toMatchObject({ first: 5, last: 20 });
  expect(nextScope(range)).toBe("onward");
});
