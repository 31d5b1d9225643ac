import { type Box, clamp, type Point } from "@/canvas/geometry";
import type { Change, Shape } from "../shape";

/** Shift adds, and Alt or Ctrl takes away, in every tool. */
export type Modifier = "add" | "remove" | null;

/** A `down` that leaves the state as it was is not claimed: the drag pans, or a `click` follows. */
export type Input =
  | { kind: "down" | "move" | "up" | "click" | "double"; at: Point; modifier: Modifier }
  | { kind: "finish" }
  | { kind: "back" }
  | { kind: "cancel" };

/** What a tool may look at. Points are picture pixels; `pixel` is the length of one screen pixel. */
export interface Scene {
  shapes: Shape[];
  selected: Shape[];
  pixel: number;
  size: { width: number; height: number };
}

export type Command =
  | { kind: "draw"; type: string; points: Point[]; modifier: Modifier }
  | { kind: "select"; shapes: Shape[] }
  | { kind: "change"; summary: string; changes: Change[] }
  | { kind: "erase"; shapes: Shape[] }
  | { kind: "split"; stroke: Point[] }
  | { kind: "axis"; ends: Point[] }
  | { kind: "propose axis"; grain: Shape }
  | { kind: "outline"; at?: Point; box?: Box; modifier: Modifier }
  | { kind: "pin"; at: Point };

/** What a tool shows while it works. */
export interface Sketch {
  shapes?: Pick<Shape, "shape_type" | "points">[];
  handles?: Point[];
  /** Shapes that are about to go. */
  doomed?: Shape[];
}

export interface Machine<State> {
  idle: State;
  step(state: State, input: Input, scene: Scene): { state: State; command?: Command };
  sketch(state: State): Sketch;
}

/** A hand moves this many screen pixels during a hurried click. */
export const SLOP_PX = 6;

export const intoPicture = ({ x, y }: Point, { size }: Scene): Point => ({
  x: clamp(x, 0, size.width),
  y: clamp(y, 0, size.height),
});

export const sketchOf = (shape_type: string, points: Point[]): Sketch => ({
  shapes: [{ shape_type, points: points.map(({ x, y }) => [x, y]) }],
});
