import { client, dataOf } from "@/api/client";
import type { Job } from "@/api/types";
import { useUser, useVideo } from "@/app/context";
import { useJobs } from "@/app/events";
import { useModels } from "@/app/lists";
import type { Editor } from "@/labels/editor";
import type { Outbox } from "@/labels/outbox";
import { count } from "@/ui/format";
import { ofFrame } from "./saving";

export type AssistJob = Job & {
  params: { video?: number; frame?: number; to_frame?: number; model?: number | null };
  result: { proposed?: number; outlines?: number; matched?: number; lost?: number; frames?: number[] } | null;
};

/** This person's recent jobs of these kinds on this video, newest first. */
export function useAssistJobs(...kinds: string[]): AssistJob[] {
  const [video, user] = [useVideo(), useUser()];
  return (useJobs() as AssistJob[]).filter(
    ({ kind, params, created_by }) =>
      kinds.includes(kind) && params.video === video.id && created_by === user.id,
  );
}

export const useLatestModel = () => useModels().data?.find(({ ready }) => ready);

export interface ProposeOptions {
  source: "sam" | "model";
  inView?: boolean;
  grainPx?: number;
}

export async function propose(editor: Editor, outbox: Outbox, { source, inView, grainPx }: ProposeOptions) {
  const { sheet, view, label, levels } = editor;
  const { left, top, right, bottom } = view.visible;
  // The server skips what is outlined already, so it must have every outline.
  await outbox.flushed(sheet.video, sheet.frame);
  const body = {
    source,
    label,
    levels,
    grain_px: grainPx,
    region: inView ? [left, top, right, bottom] : null,
  };
  return dataOf(
    client.POST("/api/videos/{video_id}/frames/{frame}/assist/propose/", { ...ofFrame(sheet), body }),
  );
}

export function outcomeOf({ result }: AssistJob): string {
  const { proposed = 0, outlines, matched, lost } = result ?? {};
  const found = outlines ? `Found ${matched} of the ${count(outlines, "outline")} that were here. ` : "";
  return `${found}Proposed ${proposed || "no"} ${outlines ? "more" : "outlines"}.${lost ? ` Lost ${count(lost, "grain")} on the way.` : ""}`;
}
