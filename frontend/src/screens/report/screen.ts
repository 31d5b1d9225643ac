import type { Video } from "@/api/types";
import type { Screen, Standing } from "@/app/screens";
import { useReports } from "./queries";

function useStanding(video: Video): Standing {
  const issued = useReports().data?.filter(
    (report) => report.issued && report.sources.some((source) => source.video === video.id),
  );
  if (!issued?.length) return { state: "todo" };
  return issued.some((report) => !report.outdated)
    ? { state: "done", note: "Issued" }
    : { state: "attention", note: "Changed since its report" };
}

export default [
  {
    scope: "video",
    path: "report",
    load: () => import("./VideoReport"),
    step: { label: "Report", order: 60, action: "See the results", useStanding, forPhotos: true },
  },
  {
    scope: "project",
    path: "reports",
    load: () => import("./Reports"),
    tab: { label: "Reports", order: 60 },
  },
] satisfies Screen[];
