import type { Edit } from "./state";

export type Scope = "onward" | "until" | "frame" | "range" | "all";
export type Kind = Exclude<Edit["kind"], "relink" | "extend">;

/** An edit that is being set up. Nothing changes until it is applied. */
export interface Draft {
  kind: Kind;
  tracks: number[];
  /** Where it was begun, and what the reviewer saw then. */
  frame: number;
  revision: number;
  scope: Scope;
  angleDeg: number;
  outline: number[][] | null;
}

interface Rule {
  label: string;
  keys: string;
  /** How many tracks must be selected; "some" is one or more. */
  needs: 0 | 1 | 2 | "some";
  /** The first is the default. */
  scopes?: Scope[];
}

export const RULES: Record<Kind, Rule> = {
  swap: { label: "Swap two tracks", keys: "x", needs: 2, scopes: ["onward", "frame", "range"] },
  merge: { label: "Merge two tracks", keys: "m", needs: 2 },
  split: { label: "Split at this frame", keys: "Alt+m", needs: 1 },
  reassign: {
    label: "Give rows to the second track",
    keys: "g",
    needs: 2,
    scopes: ["onward", "frame", "range"],
  },
  trim: { label: "Trim", keys: "Shift+Delete", needs: 1, scopes: ["onward", "until", "frame", "range"] },
  delete: { label: "Delete", keys: "Delete", needs: "some" },
  restore: { label: "Restore", keys: "", needs: "some" },
  bridge: { label: "Bridge gaps", keys: "b", needs: "some", scopes: ["all", "frame", "range"] },
  turn: { label: "Correct the angle", keys: "r", needs: 1, scopes: ["onward", "frame", "range"] },
  reanchor: { label: "Re-anchor by the pictures", keys: "Shift+r", needs: 1 },
  outline: { label: "Redraw the outline", keys: "e", needs: 1 },
  add: { label: "Add a missed grain", keys: "s", needs: 0 },
};

export const fits = ({ needs }: Rule, selected: number) =>
  needs === 0 || (needs === "some" ? selected > 0 : selected === needs);

export const isDrawn = (kind: Kind) => kind === "outline" || kind === "add";

export function nextScope({ kind, scope }: Draft): Scope {
  const scopes = RULES[kind].scopes ?? [scope];
  return scopes[(scopes.indexOf(scope) + 1) % scopes.length];
}

/** A range runs from where the draft was begun to the frame now shown. Null until there is enough to apply. */
export function editOf(draft: Draft, shownFrame: number): Edit | null {
  const { kind, tracks, frame, scope, angleDeg, outline } = draft;
  if (isDrawn(kind)) return outline && { kind, tracks, first: frame, outline_px: outline };
  if (kind === "turn" && angleDeg === 0) return null;
  const range = {
    onward: { first: frame },
    until: { first: 0, last: frame },
    frame: { first: frame, last: frame },
    range: { first: Math.min(frame, shownFrame), last: Math.max(frame, shownFrame) },
    all: {},
  }[scope];
  return { kind, tracks, ...range, ...(kind === "turn" && { angle_deg: angleDeg }) };
}
