import type { Run, Video } from "@/api/types";

type Search = Record<string, number | string | null | undefined>;

function withSearch(path: string, search: Search): string {
  const given = Object.entries(search).flatMap(([name, value]) =>
    value == null ? [] : [[name, `${value}`]],
  );
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

export const projectLink = (projectId: number, path = "", search: Search = {}) =>
  withSearch(`/projects/${projectId}${path && `/${path}`}`, search);

/** `videoLink(video, "review", { run, frame, track })`; the empty path is the viewer. */
export const videoLink = (video: Pick<Video, "id" | "project">, path = "", search: Search = {}) =>
  projectLink(video.project, `videos/${video.id}${path && `/${path}`}`, search);

export const measurementsLink = (run: Run) => `/api/runs/${run.id}/measurements.csv`;
