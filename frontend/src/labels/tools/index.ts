import type { Machine } from "./machine";
import { polygon } from "./polygon";
import { select } from "./select";
import { eraser, knife, pin } from "./strokes";
import { axis, circle, clickOutline, rectangle } from "./twoPoints";

export const MACHINES = {
  select,
  outline: clickOutline,
  polygon,
  circle,
  rectangle,
  axis,
  split: knife,
  erase: eraser,
  region: rectangle,
  ignore: polygon,
  comment: pin,
} satisfies Record<string, Machine<unknown>>;

export type ToolName = keyof typeof MACHINES;
