import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useState } from "react";
import { api, client, dataOf, ofVideo, refresh } from "@/api/client";
import { useVideo } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import { Editor, type Services } from "@/labels/editor";
import type { FrameLabels } from "@/labels/sheet";
import { type ShapesChanged, Sheets } from "@/labels/sheets";
import { LABELLED_FRAMES } from "@/screens/work/queue";
import { ofFrame, useOutbox } from "./saving";

const ID_PATIENCE_MS = 2000;
/** Ids made up without the server lie far above those that it counts out, and far apart. */
const OFFLINE_IDS = 1e9;

export async function fetchLabels(video: number, frame: number, revision?: number): Promise<FrameLabels> {
  const params = { ...ofFrame({ video, frame }).params, query: { revision } };
  return (await dataOf(
    client.GET("/api/videos/{video_id}/frames/{frame}/labels/", { params }),
  )) as FrameLabels;
}

const servicesFor = (video: number): Services => ({
  async outline(frame, prompt, levels) {
    const options = { ...ofFrame({ video, frame }), body: { ...prompt, levels } };
    return (await dataOf(client.POST("/api/videos/{video_id}/frames/{frame}/assist/outline/", options)))
      .points;
  },
  async takeGroupIds(count) {
    const options = { ...ofVideo(video), body: { count }, signal: AbortSignal.timeout(ID_PATIENCE_MS) };
    const { first } = await dataOf(client.POST("/api/videos/{video_id}/group-ids/", options)).catch(() => ({
      first: Math.floor(OFFLINE_IDS * (1 + Math.random())),
    }));
    return Array.from({ length: count }, (_, index) => first + index);
  },
});

/** The frames of this video that have shapes or an assignee, in order. */
export const useLabelledFrames = () => api.useQuery("get", LABELLED_FRAMES, ofVideo(useVideo().id)).data;

/** An editor that stays on the player's frame, and hears other people's edits. */
export function useEditor(stage: Stage, player: Player) {
  const video = useVideo();
  const outbox = useOutbox();
  const [{ sheets, editor }] = useState(() => {
    const sheets = new Sheets(video.id, outbox, (frame) => fetchLabels(video.id, frame));
    return { sheets, editor: new Editor(sheets.of(player.frame), stage.view, servicesFor(video.id)) };
  });
  useEffect(() => sheets.open(), [sheets]);
  useEffect(
    () => player.subscribe(() => player.frame !== editor.sheet.frame && editor.show(sheets.of(player.frame))),
    [player, editor, sheets],
  );
  useEffect(() => () => void editor.driver.feed({ kind: "finish" }), [editor]);
  useEffect(
    () =>
      outbox.onConfirmed((batch, { clashes }) => {
        if (!clashes.some(({ rival }) => rival === null)) return;
        editor.say(`A shape that you deleted on frame ${batch.frame} stays, as someone had just changed it.`);
      }),
    [outbox, editor],
  );
  useProjectEvent<ShapesChanged>("shapes.changed", ({ data }) => sheets.hear(data));
  useProjectEvent("labels.imported", () => sheets.reload());
  useProjectEvent("member.", () => void refresh("/api/users/")); // A newcomer's shapes need their name.
  useWindowEvent("beforeunload", (event) => editor.unfinished && event.preventDefault());

  return { editor, sheets };
}
