import { distance, type Point } from "@/canvas/geometry";
import { simplify } from "../clipping";
import { areaOf, boxOf, spanOf } from "../figure";
import { REACH_PX } from "../hits";
import { intoPicture, type Machine, type Modifier, SLOP_PX, sketchOf } from "./machine";

/** `stroke` is what has been traced since the button went down; null while it is up. */
type Drawing = { points: Point[]; stroke: Point[] | null; pointer: Point; modifier: Modifier };

const TRACE_TOLERANCE_PX = 0.8;
/** A traced loop closes by itself when its ends are within this share of its size. */
const LOOP_GAP = 0.35;

function finish({ points, stroke, modifier }: Drawing) {
  const ring = [...points, ...(stroke ?? [])];
  if (ring.length < 3 || areaOf(ring) === 0) return { state: null };
  return { state: null, command: { kind: "draw", type: "polygon", points: ring, modifier } as const };
}

function release(state: Drawing, stroke: Point[], pixel: number) {
  const traced = spanOf(boxOf(stroke)) > SLOP_PX * pixel;
  const added = traced ? simplify(stroke, TRACE_TOLERANCE_PX * pixel) : [stroke[0]];
  const [first, last] = [state.points[0] ?? added[0], added[added.length - 1]];
  const points = [...state.points, ...added];
  const settled = { ...state, stroke: null };
  if (traced) {
    const loops = points.length > 3 && distance(first, last) < LOOP_GAP * spanOf(boxOf(points));
    return loops ? finish({ ...settled, points }) : { state: { ...settled, points } };
  }
  if (state.points.length >= 3 && distance(first, last) <= REACH_PX * pixel) return finish(settled);
  const repeats =
    state.points.length > 0 && distance(state.points[state.points.length - 1], last) < 2 * pixel;
  return { state: repeats ? settled : { ...settled, points } };
}

/** Click for corners, drag to trace, or mix the two. */
export const polygon: Machine<Drawing | null> = {
  idle: null,
  step(state, input, scene) {
    if (input.kind === "down") {
      const at = intoPicture(input.at, scene);
      // One Backspace too many would otherwise delete the shape that was drawn before.
      const command = state || input.modifier ? undefined : { kind: "select" as const, shapes: [] };
      return {
        state: { points: [], modifier: input.modifier, ...state, stroke: [at], pointer: at },
        command,
      };
    }
    if (!state || input.kind === "cancel") return { state: null };
    if (input.kind === "finish" || input.kind === "double") return finish(state);
    if (input.kind === "back") {
      return { state: state.points.length > 1 ? { ...state, points: state.points.slice(0, -1) } : null };
    }
    const pointer = intoPicture(input.at, scene);
    const stroke = state.stroke && [...state.stroke, pointer];
    if (input.kind === "up" && stroke) return release(state, stroke, scene.pixel);
    return { state: { ...state, stroke, pointer } };
  },
  sketch: (state) =>
    state
      ? {
          ...sketchOf("linestrip", [...state.points, ...(state.stroke ?? [state.pointer])]),
          handles: state.points,
        }
      : {},
};
