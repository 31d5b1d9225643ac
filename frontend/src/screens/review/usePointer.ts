import { useEffect, useMemo } from "react";
import { client, dataOf, showError } from "@/api/client";
import { useVideo } from "@/app/context";
import { distance, type Point } from "@/canvas/geometry";
import type { Tool } from "@/canvas/stage";
import { useLayer } from "@/ui/StageView";
import { useDesk } from "./context";
import { isDrawn } from "./draft";
import { MarksLayer } from "./marksLayer";
import { useNotes } from "./Notes";
import type { Drafting } from "./useDraft";

const CLICK_SLOP_PX = 6;
const ASSIST = "/api/videos/{video_id}/frames/{frame}/assist/";

const bearingDeg = (from: Point, to: Point) => (Math.atan2(from.y - to.y, to.x - from.x) * 180) / Math.PI;

/** What the left button does: it picks grains, or shapes the edit in hand. */
export function usePointer({ draft, change }: Drafting): Tool {
  const { stage, player, store, layer, selection, queue } = useDesk();
  const video = useVideo();
  const notes = useNotes();
  const marks = useMemo(() => new MarksLayer(player, store), [player, store]);
  useLayer(stage, marks, 2);
  useEffect(() => marks.connect(), [marks]);
  const suspect = queue.current;
  useEffect(
    () => marks.set({ suspect, draft, pins: notes.filter((note) => !note.resolved) }),
    [marks, suspect, draft, notes],
  );
  const drawing = draft !== null && isDrawn(draft.kind);
  useEffect(() => {
    const params = { path: { video_id: video.id, frame: player.target } };
    // Without an answer, the click itself will say what is wrong.
    if (drawing) client.POST(`${ASSIST}prepare/`, { params, body: {} }).catch(() => {});
  }, [drawing, video.id, player]);
  // A gesture outlives the renders that it causes.
  const gesture = useMemo(() => ({ startDeg: 0 }), []);

  if (draft?.kind === "turn") {
    const bearing = (at: Point) => bearingDeg(store.grain(player.frame, draft.tracks[0]) ?? at, at);
    return {
      cursor: "grab",
      down(at) {
        gesture.startDeg = bearing(at) - draft.angleDeg;
        return true;
      },
      drag: (at) =>
        change({ angleDeg: Math.round(10 * (((bearing(at) - gesture.startDeg + 900) % 360) - 180)) / 10 }),
    };
  }
  if (drawing) {
    const outlineAt = async ({ x, y }: Point, frame: number) => {
      const options = {
        params: { path: { video_id: video.id, frame } },
        body: { points: [[x, y]], include: [true] },
      };
      stage.setCursor("progress");
      await dataOf(client.POST(`${ASSIST}outline/`, options)).then(
        ({ points }) => change({ frame, outline: points }),
        (error) => showError(new Error(`${error.message} You can drag round the grain instead.`)),
      );
      stage.setCursor("crosshair");
    };
    return {
      cursor: "crosshair",
      down({ x, y }) {
        player.pause();
        marks.set({ stroke: [[x, y]] });
        return true;
      },
      drag: ({ x, y }) => marks.set({ stroke: [...(marks.marks.stroke ?? []), [x, y]] }),
      cancel: () => marks.set({ stroke: null }),
      up(at) {
        const stroke = marks.marks.stroke ?? [];
        marks.set({ stroke: null });
        const dragged = stroke.some(([x, y]) => distance({ x, y }, at) * stage.view.scale > CLICK_SLOP_PX);
        if (dragged) change({ frame: player.frame, outline: stroke });
        else void outlineAt(at, player.frame);
      },
    };
  }
  return {
    click(at, { shiftKey, ctrlKey, metaKey }) {
      const id = layer.grainAt(at)?.id;
      if (draft) return;
      if (shiftKey || ctrlKey || metaKey) return id === undefined ? undefined : selection.toggle(id);
      if (id === undefined || !suspect?.tracks.includes(id)) queue.leave();
      selection.set(id === undefined ? [] : [id]);
    },
    hover: (at) => stage.setCursor(layer.hover(at) ? "pointer" : ""),
  };
}
