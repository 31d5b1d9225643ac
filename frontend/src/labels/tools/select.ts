import { distance, type Point } from "@/canvas/geometry";
import { move, reshape } from "../edits";
import { boxOf } from "../figure";
import { type Grip, gripAt, shapeAt, shapesIn, takesVertices } from "../hits";
import { type Change, type Shape, toPair } from "../shape";
import {
  type Command,
  intoPicture,
  type Machine,
  type Modifier,
  type Scene,
  SLOP_PX,
  sketchOf,
} from "./machine";

type Held =
  { kind: "vertex"; shape: Shape; grip: Grip } | { kind: "shapes"; shapes: Shape[] } | { kind: "box" };
/** `changes` is null until the pointer has really moved. */
type Gesture = Held & { from: Point; to: Point; modifier: Modifier; changes: Change[] | null };

const VERTEX_SLOP_PX = 2;

function hold(at: Point, modifier: Modifier, { shapes, selected, pixel }: Scene): Held | undefined {
  const grip = modifier !== "add" && gripAt(selected, at, pixel);
  if (grip) return { kind: "vertex", shape: selected[0], grip };
  if (modifier) return { kind: "box" };
  const under = shapeAt(shapes, at, pixel);
  return selected.some(({ id }) => id === under?.id) ? { kind: "shapes", shapes: selected } : undefined;
}

function withVertex({ points, shape_type }: Shape, { index, isNew }: Grip, at: Point): number[][] {
  if (shape_type === "circle" && index === 0) {
    const [[x, y], [rimX, rimY]] = points;
    return [at, { x: rimX + at.x - x, y: rimY + at.y - y }].map(toPair);
  }
  return points.toSpliced(index, isNew ? 0 : 1, toPair(at));
}

function dragged(state: Gesture, to: Point, scene: Scene): Gesture {
  const slop = (state.kind === "vertex" ? VERTEX_SLOP_PX : SLOP_PX) * scene.pixel;
  if (!state.changes && distance(state.from, to) <= slop) return state;
  const by = { x: to.x - state.from.x, y: to.y - state.from.y };
  if (state.kind === "box") return { ...state, to, changes: [] };
  if (state.kind === "shapes") return { ...state, to, changes: move(state.shapes, by, scene.shapes) };
  const at = intoPicture({ x: state.grip.at.x + by.x, y: state.grip.at.y + by.y }, scene);
  return { ...state, to, changes: [reshape(state.shape, withVertex(state.shape, state.grip, at))] };
}

function withoutVertex(shape: Shape, { index, isNew }: Grip): Command | undefined {
  const least = shape.shape_type === "polygon" ? 3 : 2;
  if (isNew || !takesVertices(shape) || shape.points.length <= least) return undefined;
  return {
    kind: "change",
    summary: "Deleted a vertex",
    changes: [reshape(shape, shape.points.toSpliced(index, 1))],
  };
}

function choose(shapes: Shape[], selected: Shape[], add: boolean): Command {
  const ids = new Set(shapes.map(({ id }) => id));
  return { kind: "select", shapes: [...selected.filter(({ id }) => !ids.has(id)), ...(add ? shapes : [])] };
}

function clicked(at: Point, modifier: Modifier, { shapes, selected, pixel }: Scene): Command {
  const shape = shapeAt(shapes, at, pixel);
  if (!modifier) return { kind: "select", shapes: shape ? [shape] : [] };
  return choose(shape ? [shape] : [], selected, !selected.some(({ id }) => id === shape?.id));
}

function released(state: Gesture, scene: Scene): Command | undefined {
  const { changes, from, to, modifier } = state;
  if (state.kind === "vertex") {
    const { shape, grip } = state;
    const summary = grip.isNew ? "Added a vertex" : "Moved a vertex";
    if (changes) return { kind: "change", summary, changes };
    if (modifier) return withoutVertex(shape, grip);
    return grip.isNew
      ? { kind: "change", summary, changes: [reshape(shape, withVertex(shape, grip, grip.at))] }
      : undefined;
  }
  if (!changes) return clicked(from, modifier, scene);
  if (state.kind === "shapes") return { kind: "change", summary: "Moved shapes", changes };
  return choose(shapesIn(scene.shapes, boxOf([from, to])), scene.selected, modifier === "add");
}

/** Selects, moves and reshapes. Only what is already selected can be dragged, so any other drag pans. */
export const select: Machine<Gesture | null> = {
  idle: null,
  step(state, input, scene) {
    if (!("at" in input)) return { state: null };
    const { kind, at, modifier } = input;
    if (kind === "click") return { state: null, command: clicked(at, modifier, scene) };
    if (kind === "down") {
      const held = hold(at, modifier, scene);
      return { state: held ? { ...held, from: at, to: at, modifier, changes: null } : null };
    }
    if (!state) return { state };
    const moved = dragged(state, at, scene);
    return kind === "up" ? { state: null, command: released(moved, scene) } : { state: moved };
  },
  sketch(state) {
    if (!state?.changes) return {};
    if (state.kind === "box") return sketchOf("rectangle", [state.from, state.to]);
    const shapes = state.changes.flatMap(({ after }) => after ?? []);
    return { shapes, handles: state.kind === "vertex" ? shapes[0].points.map(([x, y]) => ({ x, y })) : [] };
  },
};
