import { useEffect } from "react";
import { refresh } from "@/api/client";
import { useVideo } from "@/app/context";
import type { Player } from "@/canvas/player";
import type { Editor } from "@/labels/editor";
import { pathOf } from "@/labels/layers/paint";
import type { Sheets } from "@/labels/sheets";
import { useObserved } from "@/ui/useObserved";
import { useLabelledFrames } from "./useEditor";

const RELOAD_MS = 2000;
const PREFETCH_DELAY_MS = 60;

/** Loads this frame's shapes and its neighbours'. A component, so that a step does not render the whole screen. */
export function LoadAhead({ editor, sheets, player }: { editor: Editor; sheets: Sheets; player: Player }) {
  const video = useVideo();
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
        const sheet = sheets.of(frame);
        await sheet.load();
        for (const shape of sheet.shapes) pathOf(shape); // Cached, so that the step itself only draws.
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
  return null;
}
