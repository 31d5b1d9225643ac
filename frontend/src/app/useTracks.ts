import { useEffect, useEffectEvent, useMemo } from "react";
import { send } from "@/api/client";
import { openResumingSocket } from "@/api/resumingSocket";
import type { Run } from "@/api/types";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import { TrackLayer } from "@/canvas/trackLayer";
import { TrackStore } from "@/canvas/trackStore";
import { TrackWindow } from "@/canvas/trackWindow";
import { useLayer } from "@/ui/StageView";
import { isActive, useJob, useProjectEvent } from "./events";

async function loadWindow(runId: number, start: number, stop: number): Promise<TrackWindow> {
  const response = await send(`/api/runs/${runId}/window/?start=${start}&stop=${stop}`);
  return new TrackWindow(await response.arrayBuffer());
}

/** Feeds the store with windows as they are analysed. Returns the function that stops it. */
function streamWindows(runId: number, store: TrackStore): () => void {
  let next = store.framesReady;
  const close = openResumingSocket({
    path: () => `/ws/runs/${runId}/?start=${next}`,
    onMessage(data) {
      if (typeof data === "string") return close();
      const window = new TrackWindow(data);
      next = window.stop;
      store.add(window);
    },
  });
  return close;
}

/**
 * Draws a run's tracks on the stage, live while it is analysed. Change what is drawn with
 * `layer.setLook`.
 */
export function useTracks(run: Run, stage: Stage, player: Player): { store: TrackStore; layer: TrackLayer } {
  const { id, finished } = run;
  const store = useMemo(() => new TrackStore((start, stop) => loadWindow(id, start, stop)), [id]);
  const layer = useMemo(() => new TrackLayer(player, store), [player, store]);
  const job = useJob(run.job);
  const live = !finished && isActive(job);
  const framesReady = useEffectEvent(() => Math.max(run.frames_ready, job?.frames_ready ?? 0));
  useEffect(() => {
    // The finished tracks replace the provisional ones.
    if (finished) store.reload();
    store.setFramesReady(framesReady());
    return live ? streamWindows(id, store) : undefined;
  }, [id, store, finished, live]);
  useProjectEvent<{ run: number; moved: boolean; revision: number }>("review.changed", ({ data }) => {
    if (data.run === id && data.moved) store.reloadFor(data.revision);
  });
  useEffect(() => layer.connect(), [layer]);
  useLayer(stage, layer);
  return { store, layer };
}
