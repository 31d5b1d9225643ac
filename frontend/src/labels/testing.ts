/** A server and a browser's storage in memory, for tests. */
import { Viewport } from "@/canvas/viewport";
import { Editor, type Services } from "./editor";
import { type Answer, type Batch, Outbox, type Shelf } from "./outbox";
import { newShape, type Shape } from "./shape";
import { type ShapesChanged, Sheets } from "./sheets";

export const square = (left: number, top: number, side: number, fields: Partial<Shape> = {}): Shape =>
  newShape({
    label: "grain",
    points: [
      [left, top],
      [left + side, top],
      [left + side, top + side],
      [left, top + side],
    ],
    ...fields,
  });

export class MemoryShelf implements Shelf {
  readonly batches = new Map<string, Batch>();
  all = async () => structuredClone([...this.batches.values()].reverse());
  put = async (batch: Batch) => void this.batches.set(batch.id, batch);
  remove = async (batch: Batch) => void this.batches.delete(batch.id);
}

/** One frame. It applies a batch once, and saves a clashing shape as a rival. */
export class FakeServer {
  readonly shapes = new Map<string, Shape>();
  readonly events: ShapesChanged[] = [];
  /** A status to fail with; "lost" applies the batch and loses the answer. */
  failing: number | "lost" | null = null;
  private readonly answers = new Map<string, Answer>();

  labels = async () => {
    if (this.failing === 0) throw new Error("No answer");
    return structuredClone({ revision: this.events.length, shapes: [...this.shapes.values()] });
  };

  post = async (batch: Batch): Promise<Answer> => {
    const { failing } = this;
    if (typeof failing === "number") throw Object.assign(new Error("Refused"), { status: failing });
    const answer = this.answers.get(batch.id) ?? this.apply(batch);
    if (failing) throw Object.assign(new Error("No answer"), { status: 0 });
    return structuredClone(answer);
  };

  private apply(batch: Batch): Answer {
    const answer: Answer = { revision: this.events.length + 1, shapes: [], deleted: [], clashes: [] };
    for (const { id, base, shape } of structuredClone(batch.edits)) {
      const fits = (this.shapes.get(id)?.version ?? null) === base;
      if (shape) answer.shapes.push(fits ? shape : { ...shape, id: `${id}-${batch.id}`, rival_of: id });
      else if (fits) answer.deleted.push(id);
    }
    for (const shape of answer.shapes) this.shapes.set(shape.id, shape);
    for (const id of answer.deleted) this.shapes.delete(id);
    this.answers.set(batch.id, answer);
    this.events.push({ ...answer, video: batch.video, frame: batch.frame, batch: batch.id });
    return answer;
  }
}

/** One page, with the frame open at 100% zoom. */
export async function openPage(
  server = new FakeServer(),
  shelf = new MemoryShelf(),
  services: Partial<Services> = {},
) {
  const outbox = new Outbox(shelf, server.post);
  const sheets = new Sheets(1, outbox, server.labels);
  sheets.open();
  await outbox.resume();
  const sheet = sheets.of(0);
  await sheet.load();
  let lastId = 0;
  const editor = new Editor(sheet, new Viewport({ width: 640, height: 480 }), {
    outline: async () => [],
    takeGroupIds: async (count) => Array.from({ length: count }, () => ++lastId),
    ...services,
  });
  return { server, shelf, outbox, sheets, sheet, editor };
}
