import { type Change, idOf, type Shape, sameContent } from "./shape";

export interface Step {
  summary: string;
  changes: Change[];
}

const MAX_STEPS = 500;

/** One person's steps on one frame. Undoing is a new edit, and never takes back a colleague's work. */
export class UndoHistory {
  readonly done: Step[] = [];
  readonly undone: Step[] = [];

  record(step: Step): void {
    this.done.push(step);
    if (this.done.length > MAX_STEPS) this.done.shift();
    this.undone.length = 0;
  }

  /** The changes that take the last step back, or make the last undone one again. `left` were changed since. */
  travel(way: "undo" | "redo", now: ReadonlyMap<string, Shape>): (Step & { left: number }) | undefined {
    const [from, to] = way === "undo" ? [this.done, this.undone] : [this.undone, this.done];
    const step = from.pop();
    if (!step) return undefined;
    const changes = step.changes
      .filter((change) => sameContent(change.after, now.get(idOf(change)) ?? null))
      .map((change) => ({ before: now.get(idOf(change)) ?? null, after: change.before }));
    if (changes.length) to.push({ summary: step.summary, changes });
    return { summary: step.summary, changes, left: step.changes.length - changes.length };
  }
}
