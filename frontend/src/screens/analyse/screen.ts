import type { Video } from "@/api/types";
import { isActive } from "@/app/events";
import { useRunsOf } from "@/app/lists";
import type { Screen, Standing } from "@/app/screens";
import { count } from "@/ui/format";

function useStanding(video: Video): Standing {
  const runs = useRunsOf(video);
  const finished = runs.find((run) => run.finished);
  if (runs.some((run) => isActive(run.job))) return { state: "running", note: "Under way" };
  if (finished?.track_count === 0) return { state: "attention", note: "No grain found" };
  if (finished) return { state: "done", note: count(finished.track_count ?? 0, "track") };
  return runs[0]?.job?.state === "failed" ? { state: "attention", note: "Failed" } : { state: "todo" };
}

export default [
  {
    scope: "video",
    path: "analyse",
    load: () => import("./Analyse"),
    step: { label: "Analyse", order: 40, action: "Analyse", useStanding, forPhotos: true },
  },
] satisfies Screen[];
