import { useThrottledCallback } from "@mantine/hooks";
import { use } from "react";
import { api, queries, refresh, refreshAbout, type Schemas, type Topic } from "@/api/client";
import { useHasRole, useProject, useUser, VideoContext } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import { videoLink } from "@/app/links";

export type FrameRow = Schemas["LabelledFrame"];
type FrameEvent = Topic & { assignee?: number | null };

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
  const open = use(VideoContext)?.id;
  // Every stroke of every annotator changes a count, but a video's screens show only that video's.
  const recount = useThrottledCallback(() => void refresh(open ? LABELLED_FRAMES : QUEUE), COUNTS_DELAY_MS);
  const [me, queue] = [useUser().id, useQueueRequest()];
  const isOthersWork = ({ video, assignee }: FrameEvent) => {
    const known = queries.getQueryState<FrameRow[]>(api.queryOptions("get", QUEUE, queue).queryKey);
    const settled = queue.params.query.mine && known?.fetchStatus === "idle";
    return settled && assignee !== me && known.data?.every((row) => row.video !== video);
  };
  useProjectEvent<FrameEvent>("", ({ kind, data }) => {
    if (kind === "shapes.changed" && (!open || data.video === open)) recount();
    else if (/^(frame|comment)\./.test(kind) && isOthersWork(data)) void refreshAbout(data, LABELLED_FRAMES);
    else if (/^(frame|comment|labels|video)\./.test(kind)) void refreshAbout(data, QUEUE, LABELLED_FRAMES);
  });
}

/** While labelling, an annotator needs only their own frames. */
function useQueueRequest() {
  const [labelling, reviews] = [use(VideoContext) !== null, useHasRole("reviewer")];
  return { params: { path: { project_id: useProject().id }, query: { mine: labelling && !reviews } } };
}

/** Frames that are assigned or handed in. */
export const useQueue = () => api.useQuery("get", QUEUE, useQueueRequest());

/** A person's frames that need work, the returned ones first. */
export const toDo = (rows: FrameRow[], userId: number): FrameRow[] =>
  (["returned", "open"] as const).flatMap((status) =>
    rows.filter((row) => row.assignee === userId && row.status === status),
  );

export const toReview = (rows: FrameRow[]): FrameRow[] => rows.filter(({ status }) => status === "submitted");

/** The user's own frames or, once a reviewer has none, those to review. */
export function useWaitingFrames(except?: { video: number; frame: number }) {
  const reviews = useHasRole("reviewer");
  const rows =
    useQueue().data?.filter(({ video, frame }) => video !== except?.video || frame !== except.frame) ?? [];
  const mine = toDo(rows, useUser().id);
  const own = mine.length > 0 || !reviews;
  return { waiting: own ? mine : toReview(rows), own };
}

export const frameLink = (project: number, { video, frame }: FrameRow): string =>
  videoLink({ id: video, project }, "label", { frame });
