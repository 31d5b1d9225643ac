import { refresh, showError } from "@/api/client";
import type { Job } from "@/api/types";
import { useUser } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { useDesk } from "./context";
import { SUSPECTS } from "./useReview";

/** Following a grain is a job, so its outcome comes later: says why one failed, and selects an added grain. */
export function useFollowReports(): void {
  const { run, selection, queue } = useDesk();
  const me = useUser();
  useProjectEvent<{ job: Job }>("job.updated", ({ data: { job } }) => {
    if (job.kind !== "follow" || job.params.run !== run.id) return;
    if (job.state === "failed") void refresh(SUSPECTS);
    if (job.created_by !== me.id) return;
    if (job.state === "failed") showError(new Error(job.error));
    const added = job.state === "done" && job.params.track === null;
    if (added && !queue.current && selection.ids.length === 0) selection.set([job.result.track as number]);
  });
}
