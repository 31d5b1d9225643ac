import { Paper } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useMayChange } from "@/app/context";
import { cancelJob, isActive, useJobs } from "@/app/events";
import { ProgressBar } from "@/app/JobProgress";
import { count } from "@/ui/format";

/** How far the project's analyses have come, while there are several. */
export function BatchProgress() {
  const analyses = useJobs().filter(({ kind, state }) => kind === "analyse" && state !== "cancelled");
  const active = analyses.filter(isActive);
  const mine = active.filter(useMayChange());
  const cancel = useMutation({
    // Newest first, so that no waiting job starts in place of a cancelled one.
    mutationFn: async () => {
      for (const job of mine) await cancelJob(job);
    },
  });
  const since = active.at(-1)?.created_at ?? "9";
  const ended = analyses.filter(({ finished_at }) => finished_at && finished_at > since).length;
  if (active.length + ended < 2) return null;
  const underWay = active.reduce((sum, { done, total }) => sum + (total ? done / total : 0), 0);
  return (
    <Paper withBorder p="md">
      <ProgressBar
        title={`Analysing ${count(active.length + ended, "video")}`}
        fraction={(ended + underWay) / (active.length + ended)}
        doing={active.findLast(({ state }) => state === "running")?.title ?? "Waiting for a free worker"}
        left={`${active.length} to go`}
        onCancel={mine.length > 0 ? () => cancel.mutate() : undefined}
      />
    </Paper>
  );
}
