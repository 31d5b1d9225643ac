import { createStore, del, set, values } from "idb-keyval";
import { client, dataOf } from "@/api/client";
import { useUser } from "@/app/context";
import { type Answer, type Batch, Outbox, type Shelf } from "@/labels/outbox";
import { contentOf } from "@/labels/shape";
import { putMark } from "@/screens/axes/session";

/** A request that hangs would hold up the rest; sending it again is safe. */
const PATIENCE_MS = 45_000;

export const ofFrame = ({ video, frame }: { video: number; frame: number }) => ({
  params: { path: { video_id: video, frame } },
});

async function post(batch: Batch): Promise<Answer | null> {
  const signal = AbortSignal.timeout(PATIENCE_MS);
  if (batch.mark) return putMark(batch.mark, signal).then(() => null);
  const edits = batch.edits.map((edit) => ({ ...edit, shape: edit.shape && contentOf(edit.shape) }));
  const body = { batch: batch.id, summary: batch.summary, edits };
  const options = { ...ofFrame(batch), body, signal };
  return (await dataOf(client.POST("/api/videos/{video_id}/frames/{frame}/edits/", options))) as Answer;
}

/** One database a person, so that nobody's edits are sent under the next person's login. */
function shelfOf(userId: number): Shelf {
  const store = createStore(`granreview-outbox-${userId}`, "batches");
  return {
    all: async () => values<Batch>(store),
    put: async (batch) => set(batch.id, batch, store),
    remove: async (batch) => del(batch.id, store),
  };
}

const outboxes = new Map<number, Outbox>();

/** The signed-in person's outbox. It outlives any screen. */
export function useOutbox(): Outbox {
  const { id } = useUser();
  if (!outboxes.has(id)) outboxes.set(id, new Outbox(shelfOf(id), post));
  return outboxes.get(id) as Outbox;
}
