import { api, client, dataOf, queries, type Schemas } from "@/api/client";
import type { Batch, Mark } from "@/labels/outbox";

export type Session = Schemas["AxisSession"];
export type Step = Session["steps"][number];

export const SESSION = "/api/axis-sessions/{session_id}/";
export const ofSession = (id: number) => ({ params: { path: { session_id: id } } });

export const isDone = ({ points, skipped }: Step): boolean => Boolean(points) || Boolean(skipped);

export async function putMark({ session, index, points }: Mark, signal: AbortSignal): Promise<void> {
  const options = { params: { path: { session_id: session, index } }, body: { points }, signal };
  const saved = await dataOf(client.PUT("/api/axis-sessions/{session_id}/steps/{index}/", options));
  const { queryKey } = api.queryOptions("get", SESSION, ofSession(session));
  // A fetch that is under way may have been answered before this mark.
  await queries.cancelQueries({ queryKey });
  queries.setQueryData(queryKey, saved);
}

/** The session as it will be once the outbox is empty. */
export function withUnsent(session: Session, batches: readonly Batch[]): Session {
  const steps = [...session.steps];
  for (const { mark } of batches) {
    if (mark?.session !== session.id) continue;
    steps[mark.index] = { ...steps[mark.index], points: mark.points, skipped: !mark.points };
  }
  return { ...session, steps };
}
