import { useSyncExternalStore } from "react";
import type { Observable } from "@/canvas/observable";

/** Renders again when the value read from a player, viewport or store changes. `read` must not allocate. */
export function useObserved<Source extends Observable, Value>(
  source: Source,
  read: (source: Source) => Value,
) {
  return useSyncExternalStore(source.subscribe, () => read(source));
}
