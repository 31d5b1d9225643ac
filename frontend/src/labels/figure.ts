import { type Box, contains, distance, type Point } from "@/canvas/geometry";
import { isRegion, type Shape, toPoints } from "./shape";

/** Any type of shape as a path, for drawing, hitting and cutting. */
export interface Figure {
  path: Point[];
  kind: "area" | "line" | "dots";
  box: Box;
  areaPx2: number;
}

const CORNERED = ["polygon", "rectangle", "oriented_rectangle", "rotation", "quadrilateral"];
const CIRCLE_SIDES = 48;

export function boxOf(points: Point[]): Box {
  const box = { left: Infinity, top: Infinity, right: -Infinity, bottom: -Infinity };
  for (const { x, y } of points) {
    box.left = Math.min(box.left, x);
    box.top = Math.min(box.top, y);
    box.right = Math.max(box.right, x);
    box.bottom = Math.max(box.bottom, y);
  }
  return box;
}

export const cornersOf = ({ left, top, right, bottom }: Box): Point[] => [
  { x: left, y: top },
  { x: right, y: top },
  { x: right, y: bottom },
  { x: left, y: bottom },
];

export const middleOf = (box: Box): Point => ({
  x: (box.left + box.right) / 2,
  y: (box.top + box.bottom) / 2,
});

export const spanOf = (box: Box): number => Math.max(box.right - box.left, box.bottom - box.top);

export const overlaps = (a: Box, b: Box): boolean =>
  a.left <= b.right && b.left <= a.right && a.top <= b.bottom && b.top <= a.bottom;

export const flatten = (path: Point[]): number[] => path.flatMap(({ x, y }) => [x, y]);

export function areaOf(path: Point[]): number {
  let twice = 0;
  for (let i = 0, j = path.length - 1; i < path.length; j = i++)
    twice += path[j].x * path[i].y - path[i].x * path[j].y;
  return Math.abs(twice) / 2;
}

function pathOf({ shape_type, points }: Pick<Shape, "shape_type" | "points">): Pick<Figure, "path" | "kind"> {
  const path = toPoints(points);
  if (shape_type === "circle") {
    const [centre, radius] = [path[0], distance(path[0], path[1])];
    const rim = Array.from({ length: CIRCLE_SIDES }, (_, side) => {
      const angle = (2 * Math.PI * side) / CIRCLE_SIDES;
      return { x: centre.x + radius * Math.cos(angle), y: centre.y + radius * Math.sin(angle) };
    });
    return { path: rim, kind: "area" };
  }
  if (shape_type === "mask") {
    // Its second point is the last pixel inside, not the far corner.
    const { left, top, right, bottom } = boxOf(
      path.map(({ x, y }) => ({ x: Math.trunc(x), y: Math.trunc(y) })),
    );
    return { path: cornersOf({ left, top, right: right + 1, bottom: bottom + 1 }), kind: "area" };
  }
  if (shape_type === "rectangle" && path.length === 2) return { path: cornersOf(boxOf(path)), kind: "area" };
  if (CORNERED.includes(shape_type) && path.length >= 3) return { path, kind: "area" };
  return { path, kind: shape_type.startsWith("point") || path.length === 1 ? "dots" : "line" };
}

const figures = new WeakMap<Shape["points"], Figure>();

export function figureOf(shape: Pick<Shape, "shape_type" | "points">): Figure {
  let figure = figures.get(shape.points);
  if (!figure) {
    const { path, kind } = pathOf(shape);
    figure = { path, kind, box: boxOf(path), areaPx2: kind === "area" ? areaOf(path) : 0 };
    figures.set(shape.points, figure);
  }
  return figure;
}

/** A grain's outline, as against an axis, a point or a region. */
export const isOutline = (shape: Shape): boolean => !isRegion(shape) && figureOf(shape).kind === "area";

/** Whether its path is its true edge. A mask's is only its box. */
export const isCuttable = (shape: Shape): boolean =>
  figureOf(shape).kind === "area" && shape.shape_type !== "mask";

export const encloses = ({ kind, path }: Figure, at: Point): boolean =>
  kind === "area" && contains(flatten(path), at);

export const boxAroundAll = (shapes: Shape[]): Box =>
  boxOf(shapes.flatMap((shape) => cornersOf(figureOf(shape).box)));
