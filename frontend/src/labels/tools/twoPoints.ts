import { distance, type Point } from "@/canvas/geometry";
import { boxOf } from "../figure";
import { outlineAt } from "../hits";
import {
  type Command,
  intoPicture,
  type Machine,
  type Modifier,
  type Scene,
  SLOP_PX,
  sketchOf,
} from "./machine";

type Span = { from: Point; to: Point; modifier: Modifier; secondClick: boolean };

/**
 * Two points, from one drag or from two clicks. Where `onClick` has a use for a single click, that is all
 * that the click does.
 */
function twoPoints(
  type: string,
  onSpan: (span: Span) => Command,
  onClick?: (span: Span, scene: Scene) => Command | undefined,
): Machine<Span | null> {
  return {
    idle: null,
    step(state, input, scene) {
      if (!("at" in input)) return { state: null };
      const at = intoPicture(input.at, scene);
      if (input.kind === "down") {
        return {
          state: { from: at, modifier: input.modifier, ...state, to: at, secondClick: state !== null },
        };
      }
      if (!state) return { state };
      const span = { ...state, to: at };
      if (input.kind !== "up") return { state: span };
      if (distance(span.from, at) > SLOP_PX * scene.pixel) return { state: null, command: onSpan(span) };
      const command = onClick?.(span, scene);
      return { state: command || span.secondClick ? null : span, command };
    },
    sketch: (state) => (state ? { ...sketchOf(type, [state.from, state.to]), handles: [state.from] } : {}),
  };
}

const drawing = (type: string) =>
  twoPoints(type, ({ from, to, modifier }) => ({ kind: "draw", type, points: [from, to], modifier }));

/** From the centre to the rim, as in LabelMe. */
export const circle = drawing("circle");
export const rectangle = drawing("rectangle");

/** Drag from end to end, or click a grain to have its axis proposed. */
export const axis = twoPoints(
  "line",
  ({ from, to }) => ({ kind: "axis", ends: [from, to] }),
  ({ from }, { shapes }) => {
    const grain = outlineAt(shapes, from);
    return grain && { kind: "propose axis", grain };
  },
);

/** A click or a box for SAM. A plain click on what is already outlined selects it, rather than doubling it. */
export const clickOutline = twoPoints(
  "rectangle",
  ({ from, to }) => ({ kind: "outline", box: boxOf([from, to]), modifier: null }),
  ({ from, modifier }, { shapes }) => {
    const outlined = !modifier && outlineAt(shapes, from);
    return outlined ? { kind: "select", shapes: [outlined] } : { kind: "outline", at: from, modifier };
  },
);
