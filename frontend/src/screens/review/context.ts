import { createContext, use } from "react";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import type { TrackLayer } from "@/canvas/trackLayer";
import type { TrackStore } from "@/canvas/trackStore";
import type { Status } from "./state";
import type { Queue } from "./useQueue";
import type { ReviewState } from "./useReview";
import type { Selection } from "./useSelection";

export interface Picture {
  stage: Stage;
  player: Player;
  store: TrackStore;
  layer: TrackLayer;
}

export type Dialog = "reject" | "approve" | "bulk" | "sign-off" | "link" | "comment" | null;

export interface Desk extends ReviewState, Picture {
  selection: Selection;
  queue: Queue;
  statuses: Map<number, Status>;
  openDialog(dialog: Dialog): void;
}

export const DeskContext = createContext<Desk | null>(null);
export const useDesk = () => use(DeskContext) as Desk;
