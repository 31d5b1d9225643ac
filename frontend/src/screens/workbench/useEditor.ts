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
import { useObserved } from "@/ui/useObserved";
import { ofFrame, useOutbox } from "./saving";

const RELOAD_MS = 2000;
const PREFETCH_DELAY_MS = 60;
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
  async outline(frame, body) {
    const options = { ...ofFrame({ video, frame }), body };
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

/** An editor that stays on the player's frame, hears other people's edits, and loads the frames nearby. */
export function useEditor(stage: Stage, player: Player): Editor {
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
  useWindowEvent("beforeunload", (event) => editor.unfinished && event.preventDefault());

  const target = useObserved(player, (each) => (each.playing ? null : each.target));
  const labelled = useLabelledFrames();
  const outlined = labelled?.filter(({ outline_count }) => outline_count > 0).length ?? video.labelled_frames;
  useEffect(() => {
    if (outlined !== video.labelled_frames)
      void refresh("/api/videos/{video_id}/", "/api/projects/{project_id}/videos/");
  }, [outlined, video.labelled_frames]);
  const nextLabelled = labelled?.find(({ frame }) => frame > (target ?? 0))?.frame;
  const lastLabelled = labelled?.findLast(({ frame }) => frame < (target ?? 0))?.frame;
  useEffect(() => {
    if (target === null) return;
    let wanted = true;
    const timer = setTimeout(async () => {
      for (const frame of [target, target + 1, target - 1, nextLabelled, target + 2, lastLabelled]) {
        if (!wanted || frame === undefined || frame < 0 || frame > player.lastFrame) continue;
        await sheets.of(frame).load();
        // The player fetches the neighbours' pictures itself, and reports a failure when one is shown.
        if (wanted && frame === nextLabelled) void player.stills.load(frame).catch(() => {});
      }
    }, PREFETCH_DELAY_MS);
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, [sheets, player, target, nextLabelled, lastLabelled]);

  const failed = useObserved(editor, ({ sheet }) => sheet.failed);
  useEffect(() => {
    if (!failed) return;
    const timer = setInterval(() => editor.sheet.suspect(), RELOAD_MS);
    return () => clearInterval(timer);
  }, [editor, failed]);
  return editor;
}
