import { type Box, boxAround, clamp, distance, type Point } from "@/canvas/geometry";
import { encloses, type Figure, figureOf, isOutline, middleOf, overlaps, spanOf } from "./figure";
import { isRegion, type Shape, toPoints } from "./shape";

/** How near the pointer must be, in screen pixels. */
export const REACH_PX = 7;
/** Below this size on screen, handles would cover the shape and be dragged by mistake. */
const LEAST_EDITABLE_PX = 30;

/** The nearest place on the path, and the vertex that it follows. */
export function nearestOnEdge({ path, kind }: Figure, at: Point) {
  let best = { after: 0, at: path[0], distancePx: Infinity };
  path.forEach((from, after) => {
    const to = kind === "dots" ? from : (path[after + 1] ?? (kind === "area" ? path[0] : from));
    const [dx, dy] = [to.x - from.x, to.y - from.y];
    const along = clamp(((at.x - from.x) * dx + (at.y - from.y) * dy) / (dx * dx + dy * dy || 1), 0, 1);
    const foot = { x: from.x + along * dx, y: from.y + along * dy };
    const distancePx = distance(at, foot);
    if (distancePx < best.distancePx) best = { after, at: foot, distancePx };
  });
  return best;
}

/**
 * The smallest shape under the pointer. Lines come first, and regions are hit only by their edge, so that
 * neither hides the other shapes. `pixel` is one screen pixel, in picture pixels.
 */
export function shapeAt(shapes: Shape[], at: Point, pixel: number): Shape | undefined {
  const reach = (REACH_PX * pixel) / 2;
  const near = boxAround(at, reach);
  const candidates = shapes
    .filter((shape) => overlaps(figureOf(shape).box, near))
    .sort((a, b) => figureOf(a).areaPx2 - figureOf(b).areaPx2);
  const touches = (shape: Shape) => nearestOnEdge(figureOf(shape), at).distancePx <= reach;
  const hit = (shape: Shape) =>
    figureOf(shape).kind === "area" ? !isRegion(shape) && encloses(figureOf(shape), at) : touches(shape);
  return candidates.find(hit) ?? candidates.find(touches);
}

/** The grain that this point lies in. */
export const outlineAt = (shapes: Shape[], at: Point): Shape | undefined =>
  shapeAt(shapes.filter(isOutline), at, 0);

/** Those whose middle is in the box. A region must lie wholly in it. */
export function shapesIn(shapes: Shape[], box: Box): Shape[] {
  const inside = (x: number, y: number) => overlaps(box, boxAround({ x, y }, 0));
  return shapes.filter((shape) => {
    const own = figureOf(shape).box;
    if (isRegion(shape)) return inside(own.left, own.top) && inside(own.right, own.bottom);
    const { x, y } = middleOf(own);
    return inside(x, y);
  });
}

/** The points that can be dragged, when exactly one shape is selected. */
export function handlesOf(selected: Shape[], pixel: number): Point[] {
  const [shape] = selected;
  if (selected.length !== 1 || shape.shape_type === "mask") return [];
  const { kind, box } = figureOf(shape);
  return kind === "area" && spanOf(box) < LEAST_EDITABLE_PX * pixel ? [] : toPoints(shape.points);
}

export const takesVertices = ({ shape_type }: Shape): boolean =>
  ["polygon", "linestrip"].includes(shape_type);

/** A vertex to drag, or the place on an edge where a new one would go, to become vertex `index`. */
export interface Grip {
  index: number;
  at: Point;
  isNew: boolean;
}

export function gripAt(selected: Shape[], at: Point, pixel: number): Grip | undefined {
  const handles = handlesOf(selected, pixel);
  if (!handles.length) return undefined;
  const distances = handles.map((handle) => distance(handle, at));
  const index = distances.indexOf(Math.min(...distances));
  if (distances[index] <= REACH_PX * pixel) return { index, at: handles[index], isNew: false };
  if (!takesVertices(selected[0])) return undefined;
  const edge = nearestOnEdge(figureOf(selected[0]), at);
  return edge.distancePx <= (REACH_PX * pixel) / 2
    ? { index: edge.after + 1, at: edge.at, isNew: true }
    : undefined;
}
