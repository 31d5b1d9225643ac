import { useCallback, useEffect, useMemo, useState } from "react";
import { useUrlNumber } from "@/app/url";
import { boxAround } from "@/canvas/geometry";
import type { Picture } from "./context";
import type { TrackRow } from "./state";

const DIAMETERS_IN_VIEW = 3.5;
const URL_DELAY_MS = 400;

export const boxFor = (centre: { x: number; y: number }, diameterPx: number) =>
  boxAround(centre, DIAMETERS_IN_VIEW * diameterPx);

/** The selected tracks in the order of their choosing. The first two are kept in the address. */
export function useSelection({ stage, player, store, layer }: Picture, rows: Map<number, TrackRow>) {
  const [first, setFirst] = useUrlNumber("track");
  const [second, setSecond] = useUrlNumber("with");
  const [chosen, set] = useState(() => [first, second].filter((id) => id !== null));
  /** A track to bring into view once its frame has loaded. */
  const [sought, seek] = useState<{ id: number; frame: number } | null>(null);
  const ids = useMemo(() => chosen.filter((id) => rows.has(id)), [chosen, rows]);

  useEffect(() => layer.setLook({ selected: ids }), [layer, ids]);
  const [one = null, other = null] = ids;
  useEffect(() => {
    const timer = setTimeout(() => {
      setFirst(one);
      setSecond(other);
    }, URL_DELAY_MS);
    return () => clearTimeout(timer);
  }, [one, other, setFirst, setSecond]);

  useEffect(() => {
    if (!sought) return;
    const look = () => {
      if (!store.windowAt(sought.frame)) return;
      const grain = store.grain(sought.frame, sought.id);
      if (grain) stage.view.closeIn(boxFor(grain, 2 * grain.shape.radiusPx));
      seek(null);
    };
    look();
    return store.subscribe(look);
  }, [sought, stage, store]);

  /** Selects a track, and goes to it: in that frame, or else the nearest within its ends. */
  const show = useCallback(
    (id: number, frame?: number | null) => {
      const row = rows.get(id);
      const nearest = frame ?? Math.min(Math.max(player.target, row?.first ?? 0), row?.last ?? 0);
      set([id]);
      player.setLoop(null);
      player.seek(nearest);
      seek({ id, frame: nearest });
    },
    [rows, player],
  );
  const toggle = useCallback(
    (id: number) => set((now) => (now.includes(id) ? now.filter((each) => each !== id) : [...now, id])),
    [],
  );
  return useMemo(() => ({ ids, set, toggle, show }), [ids, toggle, show]);
}

export type Selection = ReturnType<typeof useSelection>;
