import { api, ofProject } from "@/api/client";
import type { Run, Video } from "@/api/types";
import { useProject, useVideo } from "./context";
import { useUrlNumber } from "./url";

// Events refresh these; see `ProjectFrame`.
export const useVideos = () =>
  api.useQuery("get", "/api/projects/{project_id}/videos/", ofProject(useProject().id));

export const useModels = () =>
  api.useQuery("get", "/api/projects/{project_id}/models/", ofProject(useProject().id));

export const useRuns = () =>
  api.useQuery("get", "/api/projects/{project_id}/runs/", ofProject(useProject().id));

/** Newest first. */
export const useRunsOf = (video: Video): Run[] =>
  useRuns().data?.filter((run) => run.video === video.id) ?? [];

/** The run that the address names, or else the video's newest that did not fail. */
export function useChosenRun() {
  const runs = useRunsOf(useVideo());
  const [id, choose] = useUrlNumber("run");
  const usable = runs.find((run) => run.finished || !["failed", "cancelled"].includes(run.job?.state ?? ""));
  const run: Run | undefined = runs.find((each) => each.id === id) ?? usable;
  return { run, runs, choose, loading: useRuns().isPending };
}
