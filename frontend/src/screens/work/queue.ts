import { useThrottledCallback } from "@mantine/hooks";
import { api, ofProject, refresh, type Schemas } from "@/api/client";
import { useProject } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { videoLink } from "@/app/links";

export type FrameRow = Schemas["LabelledFrame"];

const QUEUE = "/api/projects/{project_id}/queue/";
export const LABELLED_FRAMES = "/api/videos/{video_id}/labelled-frames/";
const COUNTS_DELAY_MS = 2000;

export const STATUSES: Record<FrameRow["status"], { label: string; colour: string }> = {
  returned: { label: "Returned", colour: "yellow" },
  open: { label: "Open", colour: "gray" },
  submitted: { label: "Submitted", colour: "blue" },
  accepted: { label: "Accepted", colour: "accent" },
};

/** Keeps the lists of frames fresh. Call it once on a screen. */
export function useFreshFrames(): void {
  const refreshNow = () => void refresh(QUEUE, LABELLED_FRAMES);
  // Every stroke of every annotator changes a count.
  const refreshSoon = useThrottledCallback(refreshNow, COUNTS_DELAY_MS);
  useProjectEvent("", ({ kind }) => {
    if (kind === "shapes.changed") refreshSoon();
    else if (/^(frame|comment|labels|video)\./.test(kind)) refreshNow();
  });
}

/** Frames that are assigned or handed in. */
export const useQueue = () => api.useQuery("get", QUEUE, ofProject(useProject().id));

/** A person's frames that need work, the returned ones first. */
export const toDo = (rows: FrameRow[], userId: number): FrameRow[] =>
  (["returned", "open"] as const).flatMap((status) =>
    rows.filter((row) => row.assignee === userId && row.status === status),
  );

export const toReview = (rows: FrameRow[]): FrameRow[] => rows.filter(({ status }) => status === "submitted");

export const frameLink = (project: number, { video, frame }: FrameRow): string =>
  videoLink({ id: video, project }, "label", { frame });

export function useNameOf(): (userId: number | null) => string {
  const users = api.useQuery("get", "/api/users/").data;
  return (userId) => users?.find(({ id }) => id === userId)?.display_name ?? "";
}
