import { Observable } from "@/canvas/observable";
import type { Answer, Batch, Outbox } from "./outbox";
import { type Change, idOf, newId, type Shape, sameContent } from "./shape";
import { UndoHistory } from "./undo";

export interface FrameLabels {
  revision: number;
  shapes: Shape[];
}

/** One revision, as an event or an answer gives it. `shapes` is null where they were too many to send. */
export interface Revision {
  revision: number;
  shapes: Shape[] | null;
  deleted: string[];
}

/** One frame's shapes: what the server has, with this person's unconfirmed edits laid over it. */
export class Sheet extends Observable {
  byId: ReadonlyMap<string, Shape> = new Map();
  shapes: Shape[] = [];
  /** -1 until the server's shapes have arrived. Drawing does not wait for them. */
  revision = -1;
  failed = false;
  readonly history = new UndoHistory();

  private confirmed = new Map<string, Shape>();
  private waiting: Batch[] = [];
  /** Confirmed, but at a revision that has not been fetched yet. */
  private landed: { batch: Batch; revision: number }[] = [];
  private newestHeardOf = 0;
  private loading: Promise<void> | null = null;

  constructor(
    readonly video: number,
    readonly frame: number,
    private readonly outbox: Outbox,
    private readonly fetchLabels: () => Promise<FrameLabels>,
  ) {
    super();
    this.followOutbox();
  }

  get loaded(): boolean {
    return this.revision >= 0;
  }

  /** Fetches the frame if it is missing or behind. A failure sets `failed`. */
  load(): Promise<void> {
    if (this.revision < this.newestHeardOf) this.loading ??= this.catchUp();
    return this.loading ?? Promise.resolve();
  }

  /** Fetches the frame again, though no event said that it is behind. */
  suspect(): void {
    this.loading ??= this.catchUp();
  }

  /** One step: shown at once, sent by itself, and undone as a whole. */
  commit(summary: string, proposed: Change[]): void {
    const changes = proposed.filter(({ before, after }) => !sameContent(before, after));
    if (!changes.length) return;
    this.history.record({ summary, changes });
    this.send(summary, changes);
  }

  travel(way: "undo" | "redo") {
    const step = this.history.travel(way, this.byId);
    if (step?.changes.length)
      this.send(`${way === "undo" ? "Undid" : "Redid"}: ${step.summary}`, step.changes);
    else this.notify();
    return step;
  }

  /** Anyone's revision, from the project's events. */
  hear(change: Revision & { batch: string }): void {
    // The answer to our own batch is on its way, and always has the shapes.
    if (!change.shapes && this.waiting.some(({ id }) => id === change.batch)) return;
    this.receive(change);
  }

  confirm(batch: Batch, answer: Answer): void {
    this.waiting = this.waiting.filter((other) => other !== batch);
    this.landed.push({ batch, revision: answer.revision });
    this.receive(answer);
  }

  receive({ revision, shapes, deleted }: Revision): void {
    this.newestHeardOf = Math.max(this.newestHeardOf, revision);
    if (shapes && this.loaded && revision === this.revision + 1) {
      for (const id of deleted) this.confirmed.delete(id);
      for (const shape of shapes) this.adopt(shape, this.confirmed);
      this.revision = revision;
    }
    this.rebuild();
    void this.load();
  }

  /** Call whenever the outbox changes. */
  followOutbox(): void {
    const waiting = this.outbox.batches.filter(
      ({ video, frame }) => video === this.video && frame === this.frame,
    );
    if (waiting.length === this.waiting.length && waiting.every((batch, at) => batch === this.waiting[at]))
      return;
    this.waiting = waiting;
    this.rebuild();
  }

  private send(summary: string, changes: Change[]): void {
    const id = newId();
    const edits = changes.map((change) => ({
      id: idOf(change),
      base: change.before?.version ?? null,
      shape: change.after && { ...change.after, version: id },
    }));
    this.outbox.add({ id, video: this.video, frame: this.frame, summary: summary.slice(0, 200), edits });
    this.followOutbox();
  }

  private async catchUp(): Promise<void> {
    try {
      for (let wanted = -1; wanted < this.newestHeardOf;) {
        wanted = this.newestHeardOf;
        const { revision, shapes } = await this.fetchLabels();
        if (revision <= this.revision) continue;
        this.confirmed = new Map();
        for (const shape of shapes) this.adopt(shape, this.confirmed);
        this.revision = revision;
      }
      this.failed = false;
    } catch {
      this.failed = true;
    }
    this.loading = null;
    this.rebuild();
  }

  /** Keeps the points that are on screen when they are the same, as figures and paths are cached on them. */
  private adopt(shape: Shape, into: Map<string, Shape>): void {
    const shown = this.byId.get(shape.id);
    into.set(shape.id, shown?.version === shape.version ? { ...shape, points: shown.points } : shape);
  }

  private rebuild(): void {
    this.landed = this.landed.filter(({ revision }) => revision > this.revision);
    const byId = new Map(this.confirmed);
    for (const { edits } of [...this.landed.map(({ batch }) => batch), ...this.waiting]) {
      for (const { id, shape } of edits) {
        if (shape) byId.set(id, shape);
        else byId.delete(id);
      }
    }
    const shapes = [...byId.values()];
    const same = ({ id, version }: Shape, at: number) =>
      id === this.shapes[at].id && version === this.shapes[at].version;
    // A confirmation changes nothing that is drawn.
    const unchanged = shapes.length === this.shapes.length && shapes.every(same);
    this.byId = byId;
    if (!unchanged) this.shapes = shapes;
    this.notify();
  }
}
