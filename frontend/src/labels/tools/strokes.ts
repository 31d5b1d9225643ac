import { distance, type Point } from "@/canvas/geometry";
import { simplify } from "../clipping";
import { shapeAt } from "../hits";
import { isRegion, type Shape } from "../shape";
import { intoPicture, type Machine, type Scene, SLOP_PX, sketchOf } from "./machine";

type Cutting = { stroke: Point[]; straight: boolean };

/** Drag a cut, or click its two ends. */
export const knife: Machine<Cutting | null> = {
  idle: null,
  step(state, input, { pixel }) {
    if (!("at" in input)) return { state: null };
    if (input.kind === "down") return { state: { stroke: [input.at], straight: false, ...state } };
    if (!state) return { state };
    const stroke = [...(state.straight ? state.stroke.slice(0, 1) : state.stroke), input.at];
    if (input.kind !== "up") return { state: { ...state, stroke } };
    if (stroke.some((point) => distance(point, stroke[0]) > SLOP_PX * pixel)) {
      return { state: null, command: { kind: "split", stroke: simplify(stroke, pixel) } };
    }
    return { state: state.straight ? null : { stroke, straight: true } };
  },
  sketch: (state) => (state ? sketchOf("linestrip", state.stroke) : {}),
};

type Sweeping = { last: Point; doomed: Shape[] };

const SWEEP_STEP_PX = 3;

/** A quick sweep jumps over small grains, so the way between two events is searched too. */
function sweep({ last, doomed }: Sweeping, to: Point, { shapes, pixel }: Scene): Sweeping {
  const steps = Math.ceil(distance(last, to) / (SWEEP_STEP_PX * pixel));
  const found = new Set(doomed);
  for (let step = 1; step <= steps; step++) {
    const along = (start: number, end: number) => start + ((end - start) * step) / steps;
    const shape = shapeAt(shapes, { x: along(last.x, to.x), y: along(last.y, to.y) }, pixel);
    if (shape && !isRegion(shape)) found.add(shape);
  }
  return { last: to, doomed: [...found] };
}

/** Click a shape, or sweep over many. Nothing goes until the button is let go. */
export const eraser: Machine<Sweeping | null> = {
  idle: null,
  step(state, input, scene) {
    if (!("at" in input)) return { state: null };
    if (input.kind === "down") {
      const shape = shapeAt(scene.shapes, input.at, scene.pixel);
      return { state: { last: input.at, doomed: shape ? [shape] : [] } };
    }
    if (!state) return { state };
    const swept = sweep(state, input.at, scene);
    return input.kind === "up"
      ? { state: null, command: { kind: "erase", shapes: swept.doomed } }
      : { state: swept };
  },
  sketch: (state) => ({ doomed: state?.doomed }),
};

export const pin: Machine<null> = {
  idle: null,
  step: (state, input, scene) =>
    input.kind === "click"
      ? { state, command: { kind: "pin", at: intoPicture(input.at, scene) } }
      : { state },
  sketch: () => ({}),
};
