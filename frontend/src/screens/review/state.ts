import type { Schemas } from "@/api/client";
import { ACCENT, WARNING } from "@/canvas/colours";

export type Overview = Schemas["Review"];
export type Change = Schemas["ReviewChange"];
export type TrackRow = Schemas["TrackRow"];
export type Suspect = Schemas["Suspect"];
export type Edit = Schemas["TrackEditRequest"];

/** The review after a change, or null if it must be fetched again. */
export function applyChange(review: Overview, change: Change): Overview | null {
  if (change.revision <= review.revision) return review;
  const next = change.revision === review.revision + 1;
  if (!next || !change.tracks || change.calibration_revision !== review.calibration_revision) return null;
  const replaced = new Set([...change.gone, ...change.tracks.map(({ id }) => id)]);
  const tracks = replaced.size
    ? [...review.tracks.filter(({ id }) => !replaced.has(id)), ...change.tracks].sort((a, b) => a.id - b.id)
    : review.tracks;
  return { ...review, revision: change.revision, sign_off: change.sign_off, samples: change.samples, tracks };
}

export const STATUSES = {
  attention: { label: "Needs attention", short: "Attention", colour: WARNING },
  unreviewed: { label: "Unreviewed", short: "Unreviewed", colour: "#b4b4b9" },
  approved: { label: "Approved", short: "Approved", colour: ACCENT },
  rejected: { label: "Rejected", short: "Rejected", colour: "#e0679f" },
  deleted: { label: "Deleted", short: "Deleted", colour: "#66666b" },
};
export type Status = keyof typeof STATUSES;

export function statusOf({ deleted, verdict }: TrackRow, openSuspects: number): Status {
  if (deleted) return "deleted";
  if (verdict && !verdict.stale) return verdict.state;
  return verdict || openSuspects ? "attention" : "unreviewed";
}

export const KINDS: Record<Suspect["kind"], string> = {
  swap: "Likely swap",
  break: "Broken track",
  step: "Step too long",
  jump: "Jump",
  duplicate: "Duplicate",
  overlap: "Merged or split",
  doubt: "Tracker in doubt",
  size: "Change of size",
  rotation: "Rotation",
  gap: "Gap",
  start: "Starts mid-picture",
  end: "Ends mid-picture",
};

export const frameSpan = (first: number, last: number) =>
  first === last ? `frame ${first}` : `frames ${first}–${last}`;
