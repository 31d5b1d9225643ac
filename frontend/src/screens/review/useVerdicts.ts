import { client, type Schemas, showError } from "@/api/client";
import { useDesk } from "./context";

type Verdict = Pick<Schemas["JudgingRequest"], "state" | "reason" | "despite_suspects">;

/** Verdicts on the selected tracks. */
export function useVerdicts() {
  const { selection, rows, queue, send, ofRun, openDialog } = useDesk();
  const tracks = selection.ids.filter((id) => !rows.get(id)?.deleted);
  const suspected = tracks.filter((id) => queue.data?.by_track[id]);
  const judge = (verdict: Verdict) =>
    send((seen) =>
      client.POST("/api/runs/{run_id}/review/verdicts/", { ...ofRun, body: { ...seen, ...verdict, tracks } }),
    );
  const approve = () =>
    suspected.length ? openDialog("approve") : judge({ state: "approved" }).catch(showError);
  return { tracks, suspected, judge, approve };
}
