import { api } from "@/api/client";
import type { Video } from "@/api/types";
import { useNearby, useRunsOf } from "@/app/lists";
import type { Screen, Standing } from "@/app/screens";
import { count, quantity } from "@/ui/format";

function useStanding(video: Video): Standing {
  const run = useRunsOf(video).find((each) => each.finished);
  const { data } = api.useQuery("get", "/api/projects/{project_id}/reviews/", useNearby());
  const tally = data?.find((each) => each.run === run?.id);
  if (!tally) return { state: "todo" };
  const { tracks, approved, rejected, stale } = tally;
  if (stale) return { state: "attention", note: count(stale, "stale verdict") };
  if (tally.signed_off) return { state: "done", note: "Signed off" };
  const note = approved ? `${quantity(approved)} of ${quantity(tracks)} approved` : undefined;
  return { state: approved > 0 && approved + rejected === tracks ? "done" : "todo", note };
}

export default [
  {
    scope: "video",
    path: "review",
    load: () => import("./Review"),
    step: { label: "Review", order: 50, action: "Review", useStanding, forPhotos: true },
  },
] satisfies Screen[];
