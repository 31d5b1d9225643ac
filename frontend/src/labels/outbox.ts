import type { Schemas } from "@/api/client";
import { Observable } from "@/canvas/observable";
import type { Shape } from "./shape";

export type Answer = Omit<Schemas["SavedBatch"], "shapes"> & { shapes: Shape[] };

/** A long axis marked in a guided session; without `points` the step was skipped. */
export interface Mark {
  session: number;
  index: number;
  points: number[][] | null;
}

/** One step's edits. The server applies an `id` once, so sending it again is always safe. */
export interface Batch {
  id: string;
  /** Rises from batch to batch, across reloads too. */
  sequence: number;
  video: number;
  frame: number;
  summary: string;
  edits: { id: string; base: string | null; shape: Shape | null }[];
  /** Instead of edits. It has no answer, as the server makes the frame's line and announces it. */
  mark?: Mark;
}

/** Storage that outlives the page. */
export interface Shelf {
  all(): Promise<Batch[]>;
  put(batch: Batch): Promise<void>;
  remove(batch: Batch): Promise<void>;
}

const RETRY_MS = [500, 1000, 2000, 4000];
const sameFrame = (a: Batch, b: Batch) => a.video === b.video && a.frame === b.frame;

/** Whether the same request may succeed later: no answer, an expired login, or a server in trouble. */
const isPassing = ({ status = 0 }: { status?: number }) =>
  [0, 401, 408, 429].includes(status) || status >= 500;

/** Edits on their way to the server, in order. One leaves only when the server has confirmed it. */
export class Outbox extends Observable {
  batches: readonly Batch[] = [];
  /** Why the last attempt failed, while it is being retried. */
  trouble: "offline" | "signed out" | null = null;
  /** The same, as a sentence. */
  cause = "";
  /** The server's reasons. A refused batch holds up its own frame, until a person decides. */
  readonly refusals = new Map<Batch, string>();
  /** Batches that a reload would lose: not on the shelf yet, or the browser would not store them. */
  readonly unshelved = new Set<Batch>();
  ready = false;

  private readonly confirmations = new Set<(batch: Batch, answer: Answer) => void>();
  private sending = false;
  private failures = 0;
  private timer?: ReturnType<typeof setTimeout>;

  constructor(
    private readonly shelf: Shelf,
    private readonly post: (batch: Batch) => Promise<Answer | null>,
  ) {
    super();
  }

  /** Takes up what an earlier page, or another tab, left unsent. */
  async resume(): Promise<void> {
    const shelved = await this.shelf.all().catch(() => []);
    const known = new Set(this.batches.map(({ id }) => id));
    const all = [...shelved.filter(({ id }) => !known.has(id)), ...this.batches];
    this.batches = all.sort((a, b) => a.sequence - b.sequence);
    this.ready = true;
    this.notify();
    void this.send();
  }

  add(content: Omit<Batch, "sequence">): void {
    const batch = { ...content, sequence: Math.max(Date.now(), (this.batches.at(-1)?.sequence ?? 0) + 1) };
    this.batches = [...this.batches, batch];
    this.unshelved.add(batch);
    this.shelf
      .put(batch)
      .then(() => this.unshelved.delete(batch))
      .catch(() => {}) // It stays in `unshelved`, which warns before the page closes.
      .finally(() => this.notify());
    this.notify();
    if (!this.trouble) void this.send();
  }

  onConfirmed(listener: (batch: Batch, answer: Answer) => void): () => void {
    this.confirmations.add(listener);
    return () => this.confirmations.delete(listener);
  }

  /** Tries now, refused batches too. */
  retry(): void {
    this.refusals.clear();
    this.notify();
    void this.send();
  }

  /** Gives up the batches that the server refused; later ones are sent. */
  discardRefused(): void {
    for (const batch of [...this.refusals.keys()]) this.forget(batch);
    this.retry();
  }

  /** Resolves when a frame has nothing waiting, and rejects if that will not be soon. */
  flushed(video: number, frame: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const check = () => {
        const waiting = this.batches.find((batch) => batch.video === video && batch.frame === frame);
        if (waiting && !this.trouble && !this.refusals.has(waiting)) return;
        stop();
        if (waiting)
          reject(new Error("This frame has edits that are not saved yet; try again once they are."));
        else resolve();
      };
      const stop = this.subscribe(check);
      check();
    });
  }

  private next(): Batch | undefined {
    const refused = [...this.refusals.keys()];
    return this.batches.find((batch) => !refused.some((other) => sameFrame(batch, other)));
  }

  private async send(): Promise<void> {
    if (this.sending || !this.ready) return;
    this.sending = true;
    clearTimeout(this.timer);
    for (let batch = this.next(); batch; batch = this.next()) {
      await this.attempt(batch);
      this.notify();
      if (this.trouble) {
        this.timer = setTimeout(() => this.send(), RETRY_MS[this.failures++] ?? RETRY_MS.at(-1));
        break;
      }
      this.failures = 0;
    }
    this.sending = false;
  }

  private async attempt(batch: Batch): Promise<void> {
    let answer: Answer | null;
    try {
      answer = await this.post(batch);
    } catch (thrown) {
      const error = thrown as Error & { status?: number };
      // A batch that keeps crashing the server must not hold up every other frame.
      const hopeless = !isPassing(error) || (error.status === 500 && this.failures >= RETRY_MS.length);
      this.trouble = hopeless ? null : error.status === 401 ? "signed out" : "offline";
      this.cause = error.status ? error.message : "The server does not answer.";
      if (!this.trouble) this.refusals.set(batch, error.message);
      return;
    }
    this.trouble = null;
    this.forget(batch);
    if (answer) for (const listener of [...this.confirmations]) listener(batch, answer);
  }

  private forget(batch: Batch): void {
    this.batches = this.batches.filter((other) => other !== batch);
    this.unshelved.delete(batch);
    // Left on the shelf, it is only sent once more.
    this.shelf.remove(batch).catch(() => {});
  }
}
