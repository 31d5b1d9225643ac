import { use } from "react";
import { api, ofProject } from "@/api/client";
import type { Run, Video } from "@/api/types";
import { useProject, VideoContext } from "./context";

// Events refresh these; see `ProjectFrame`.
export const useVideos = () =>
  api.useQuery("get", "/api/projects/{project_id}/videos/", ofProject(useProject().id));

export const useModels = () =>
  api.useQuery("get", "/api/projects/{project_id}/models/", ofProject(useProject().id));

export const useRuns = () =>
  api.useQuery("get", "/api/projects/{project_id}/runs/", ofProject(useProject().id));

export const useMembers = () =>
  api.useQuery("get", "/api/projects/{project_id}/members/", ofProject(useProject().id));

/** Everyone's name, by id. */
export const usePeople = () =>
  new Map(api.useQuery("get", "/api/users/").data?.map(({ id, display_name }) => [id, display_name]));

export function useNameOf(): (userId: number | null) => string {
  const people = usePeople();
  return (userId) => people.get(userId ?? 0) ?? "";
}

/** A list of the project's, narrowed to the open video if there is one: a project may have thousands. */
export function useNearby() {
  const video = use(VideoContext)?.id;
  return { params: { path: { project_id: useProject().id }, query: video ? { video } : undefined } };
}

export const useNearbyRuns = () => api.useQuery("get", "/api/projects/{project_id}/runs/", useNearby());

/** Newest first. */
export const useRunsOf = (video: Video): Run[] =>
  useNearbyRuns().data?.filter((run) => run.video === video.id) ?? [];

export const isAbandoned = ({ job }: Run) => job?.state === "failed" || job?.state === "cancelled";
