import { useMemo } from "react";
import type { Schemas } from "@/api/client";
import { distinctColour, SELECTED, WARNING } from "@/canvas/colours";
import type { Band } from "@/ui/Timeline";
import type { ChainCurves } from "./Curves";
import { useDesk } from "./context";
import { useNotes } from "./Notes";

/** Suspects and comments above; below, a line for each selected track, broken at its gaps. */
export function useBands(chains: ChainCurves[], preview?: Schemas["EditPreview"]): Band[] {
  const { queue, selection } = useDesk();
  const notes = useNotes();
  const suspectFrames = queue.data?.frames;
  return useMemo(() => {
    const lines = chains.flatMap(({ id, spans }, index): Band[] => {
      const share = 0.6 / Math.max(chains.length, 2);
      const height: Band["height"] = [0.4 + index * share, 0.4 + (index + 0.8) * share];
      const of = (origins: string[]) =>
        spans.flatMap(({ origin, first, last }) =>
          origins.includes(origin) ? [[first, last] as [number, number]] : [],
        );
      const colour = distinctColour(selection.ids.indexOf(id));
      return [
        { label: `Track ${id}`, colour, spans: of(["tracked", "joined"]), height },
        {
          label: `Track ${id}, bridged, added or edited`,
          colour: SELECTED,
          spans: of(["bridged", "added", "edited"]),
          height,
        },
      ];
    });
    const commented = notes.filter((note) => !note.resolved).map((note) => note.frame);
    return [
      { label: "Suspects", colour: WARNING, frames: suspectFrames, height: [0, 0.3] },
      { label: "Comments", colour: SELECTED, frames: commented, height: [0, 0.3] },
      ...lines,
      {
        label: "The edit changes this",
        colour: "#45c4b477",
        spans: preview && [[preview.first, preview.last]],
      },
    ];
  }, [chains, notes, suspectFrames, preview, selection.ids]);
}
