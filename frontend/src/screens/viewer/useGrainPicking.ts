import { useEffect, useMemo } from "react";
import type { Player } from "@/canvas/player";
import type { Stage, Tool } from "@/canvas/stage";
import type { TrackLayer } from "@/canvas/trackLayer";
import type { TrackStore } from "@/canvas/trackStore";
import { useShortcuts } from "@/ui/shortcuts";

/** Selecting a grain by click or key. Returns the tool for `StageView`. */
export function useGrainPicking(
  { stage, player, store, layer }: { stage: Stage; player: Player; store: TrackStore; layer: TrackLayer },
  trackId: number | null,
  select: (trackId: number | null) => void,
): Tool {
  useEffect(() => layer.setLook({ selected: trackId === null ? [] : [trackId] }), [layer, trackId]);
  const selectNext = (direction: 1 | -1) => {
    const grains = store.grains(player.frame);
    if (direction < 0) grains.reverse();
    const next = grains.find(({ id }) => trackId !== null && direction * (id - trackId) > 0) ?? grains.at(0);
    if (!next) return;
    select(next.id);
    if (!stage.view.fitted) stage.view.centreOn(next);
  };
  useShortcuts("Grains", [
    { keys: ["n"], label: "Select the next grain", run: () => selectNext(1) },
    { keys: ["Shift+n"], label: "Select the previous grain", run: () => selectNext(-1) },
    { keys: ["Escape"], label: "Select nothing", run: () => select(null), disabled: trackId === null },
  ]);
  return useMemo(
    () => ({
      click: (at) => select(layer.grainAt(at)?.id ?? null),
      hover: (at) => stage.setCursor(layer.hover(at) ? "pointer" : ""),
    }),
    [stage, layer, select],
  );
}
