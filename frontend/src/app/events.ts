import { useEffect, useEffectEvent, useMemo } from "react";
import { api, client, ofProject } from "@/api/client";
import type { ProjectEvent } from "@/api/projectFeed";
import type { Job } from "@/api/types";
import { useObserved } from "@/ui/useObserved";
import { useFeed, useProject } from "./context";

/** Calls `handler` for each event whose kind starts with `kind`, such as "video." or "shapes.changed". */
export function useProjectEvent<Data = Record<string, unknown>>(
  kind: string,
  handler: (event: ProjectEvent<Data>) => void,
): void {
  const feed = useFeed();
  const handle = useEffectEvent(handler);
  useEffect(
    () => feed.onEvent((event) => event.kind.startsWith(kind) && handle(event as ProjectEvent<Data>)),
    [feed, kind],
  );
}

export const isActive = (job?: Job | null): boolean => job?.state === "queued" || job?.state === "running";

/** A job, kept up to date. Give its id, or a copy that the server has just answered with. */
export function useJob(job: Job | number | null | undefined): Job | undefined {
  const id = typeof job === "number" ? job : job?.id;
  const live = useObserved(useFeed(), (feed) => feed.jobs.get(id ?? 0));
  const { data } = api.useQuery(
    "get",
    "/api/jobs/{job_id}/",
    { params: { path: { job_id: id ?? 0 } } },
    { enabled: typeof job === "number" && !live },
  );
  return live ?? (typeof job === "number" ? data : (job ?? undefined));
}

/** The project's recent jobs, newest first, kept up to date. */
export function useJobs(): Job[] {
  const { data } = api.useQuery("get", "/api/projects/{project_id}/jobs/", ofProject(useProject().id));
  const live = useObserved(useFeed(), (feed) => feed.jobs);
  return useMemo(() => {
    const fetched = (data ?? []).filter((job) => !live.has(job.id));
    return [...fetched, ...live.values()].sort((a, b) => b.id - a.id);
  }, [data, live]);
}

export const cancelJob = ({ id }: Job) =>
  client.POST("/api/jobs/{job_id}/cancel/", { params: { path: { job_id: id } } });
