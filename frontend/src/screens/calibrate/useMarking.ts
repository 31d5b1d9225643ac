import { useMemo, useRef, useState } from "react";
import { distance, type Point } from "@/canvas/geometry";
import type { Stage, Tool } from "@/canvas/stage";
import { useLayer } from "@/ui/StageView";
import { useShortcuts } from "@/ui/shortcuts";
import { markLayer } from "./markLayer";
import { AXES, type Draft, type Mark, marksOf, type Pair } from "./marks";

const GRAB_PX = 9;

const rounded = ({ x, y }: Point): Pair => [Math.round(x * 100) / 100, Math.round(y * 100) / 100];

/** Placing a mark's points by clicks, and dragging the points of those placed. */
export function useMarking(stage: Stage, draft: Draft, setDraft: (draft: Draft) => void) {
  const [placing, setPlacing] = useState<{ mark: Mark; points: Pair[] } | null>(null);
  const held = useRef<{ mark: Mark; index: number; before: Draft } | null>(null);
  const enough =
    placing && placing.points.length >= (placing.mark.polygon ? 3 : placing.mark === AXES ? 1 : Infinity);
  const near = ([x, y]: Pair, at: Point) => distance({ x, y }, at) * stage.view.scale < GRAB_PX;

  function finish(mark: Mark, points: Pair[]) {
    setDraft(mark.write(draft, points));
    setPlacing(null);
  }
  function handleAt(at: Point) {
    const found = marksOf(draft).map((mark) => ({
      mark,
      index: mark.read(draft).findIndex((point) => near(point, at)),
    }));
    return found.find(({ index }) => index >= 0);
  }

  const tool: Tool = placing
    ? {
        cursor: "crosshair",
        click(at) {
          const { mark } = placing;
          const points = [...placing.points, rounded(at)];
          if (mark.polygon && enough && near(points[0], at)) finish(mark, placing.points);
          else if (!mark.polygon && points.length === mark.prompts.length) finish(mark, points);
          else setPlacing({ mark, points });
        },
      }
    : {
        hover: (at) => stage.setCursor(at && handleAt(at) ? "move" : ""),
        down(at) {
          const handle = handleAt(at);
          held.current = handle ? { ...handle, before: draft } : null;
          return Boolean(handle);
        },
        drag(at) {
          if (!held.current) return;
          const { mark, index, before } = held.current;
          setDraft(mark.write(before, mark.read(before).with(index, rounded(at))));
        },
        cancel: () => held.current && setDraft(held.current.before),
      };

  useShortcuts("Calibration", [
    {
      keys: ["Enter"],
      label: "Finish the mark",
      disabled: !enough,
      run: () => placing && finish(placing.mark, placing.points),
    },
    { keys: ["Escape"], label: "Cancel the mark", disabled: !placing, run: () => setPlacing(null) },
    {
      keys: ["Backspace"],
      label: "Take back the last point",
      disabled: !placing,
      run: () => placing && setPlacing({ ...placing, points: placing.points.slice(0, -1) }),
    },
  ]);
  const layer = useMemo(() => {
    const placed = marksOf(draft).filter((mark) => mark.name !== placing?.mark.name);
    const drawn = placed.map((mark) => ({ mark, points: mark.read(draft) }));
    return markLayer(placing ? [...drawn, { ...placing, open: true }] : drawn);
  }, [draft, placing]);
  useLayer(stage, layer, 2);

  const prompt = placing?.mark.prompts[placing.mark.polygon ? 0 : placing.points.length];
  return { tool, prompt, place: (mark: Mark | null) => setPlacing(mark && { mark, points: [] }) };
}
