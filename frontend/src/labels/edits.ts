/** What each action does to the shapes, as changes that a sheet can commit. */
import { longAxis, type Point } from "@/canvas/geometry";
import { cut, subtract, unite } from "./clipping";
import { boxOf, figureOf, flatten, isCuttable, isOutline, overlaps } from "./figure";
import { add, alter, type Change, isAxis, isRegion, newShape, remove, type Shape, toPair } from "./shape";

/** Outlines this close become one polygon when joined; further apart, they stay parts of one grain. */
const JOIN_GAP_PX = 3;
export const FROM_OUTLINE = "From the outline";

/** The axes that follow these grains. Ground truth is independent, so it follows nothing. */
export function axesOf(grains: Shape[], all: Shape[]): Shape[] {
  const groups = new Set(grains.filter(isOutline).map(({ group_id }) => group_id));
  groups.delete(null);
  const own = new Set(grains.map(({ id }) => id));
  return all.filter(
    (shape) => isAxis(shape) && shape.origin !== "guided" && groups.has(shape.group_id) && !own.has(shape.id),
  );
}

/** Correcting a proposal accepts it, so that the next "Propose all" cannot replace the work. */
export const reshape = (shape: Shape, points: number[][], fields: Partial<Shape> = {}): Change =>
  alter(shape, { points, proposal: false, ...(isAxis(shape) && { origin_detail: "" }), ...fields });

export const move = (shapes: Shape[], by: Point, all: Shape[]): Change[] =>
  [...shapes, ...axesOf(shapes, all)].map((shape) =>
    alter(shape, {
      points: shape.points.map(([x, y]) => toPair({ x: x + by.x, y: y + by.y })),
      proposal: false,
    }),
  );

/** An axis goes with its grain, unless another part of that grain stays. */
export function erase(shapes: Shape[], all: Shape[]): Change[] {
  const ids = new Set(shapes.map(({ id }) => id));
  const staying = new Set(
    all.filter((shape) => !ids.has(shape.id) && isOutline(shape)).map((shape) => shape.group_id),
  );
  return [...shapes, ...axesOf(shapes, all).filter(({ group_id }) => !staying.has(group_id))].map(remove);
}

export function relabel(shapes: Shape[], label: string, all: Shape[]): Change[] {
  const old = new Set(shapes.map((shape) => shape.label));
  const axes = axesOf(shapes, all).filter((axis) => old.has(axis.label));
  return [...shapes, ...axes].map((shape) => alter(shape, { label, proposal: false }));
}

export const renumber = (shape: Shape, group_id: number | null, all: Shape[]): Change[] =>
  [shape, ...axesOf([shape], all)].map((each) => alter(each, { group_id }));

export const accept = (shapes: Shape[], all: Shape[]): Change[] =>
  [...shapes, ...axesOf(shapes, all)]
    .filter(({ proposal }) => proposal)
    .map((shape) => alter(shape, { proposal: false }));

export const setOccluded = (shapes: Shape[], occluded: boolean): Change[] =>
  shapes
    .filter(isOutline)
    .map((shape) => alter(shape, { flags: { ...shape.flags, occluded }, proposal: false }));

export const asPolygon = (shape: Shape, ring: Point[]) =>
  reshape(shape, ring.map(toPair), { shape_type: "polygon" });

/** Each outline that the stroke crosses from edge to edge. The largest piece keeps the grain's identity. */
export function split(shapes: Shape[], stroke: Point[]): Change[] {
  const reach = boxOf(stroke);
  return shapes
    .filter((shape) => !isRegion(shape) && isCuttable(shape) && overlaps(figureOf(shape).box, reach))
    .flatMap((shape) => {
      const [largest, ...others] = cut(figureOf(shape).path, stroke);
      if (!others.length) return [];
      const piece = (ring: Point[]) =>
        newShape({ ...(asPolygon(shape, ring).after as Shape), group_id: null, rival_of: null });
      return [asPolygon(shape, largest), ...others.map((ring) => add(piece(ring)))];
    });
}

const largestFirst = (shapes: Shape[]) =>
  shapes.toSorted((a, b) => figureOf(b).areaPx2 - figureOf(a).areaPx2);

export const joinedPieces = (shapes: Shape[]): Point[][] =>
  unite(
    shapes.map((shape) => figureOf(shape).path),
    JOIN_GAP_PX,
  );

/** One grain out of several outlines. Pieces that do not touch share `groupId`, as LabelMe's parts do. */
export function join(shapes: Shape[], groupId: number | null, all: Shape[]): Change[] {
  const [keeper, ...others] = largestFirst(shapes);
  const [first, ...parts] = joinedPieces(shapes).map((ring) => ({
    ...(asPolygon(keeper, ring).after as Shape),
    group_id: groupId,
  }));
  if (!first) return [];
  const orphans = axesOf(shapes, all).filter((axis) => axis.group_id !== groupId);
  return [
    { before: keeper, after: first },
    ...parts.map((part) => add(newShape(part))),
    ...[...others, ...orphans].map(remove),
  ];
}

export const groupOf = (shapes: Shape[]): number | null =>
  largestFirst(shapes).find(({ group_id }) => group_id !== null)?.group_id ?? null;

/** Adds a drawn area to an outline, or takes it away. Nothing, if they do not meet or nothing would be left. */
export function combine(shape: Shape, ring: Point[], how: "add" | "remove"): Change[] {
  const { path } = figureOf(shape);
  if (unite([path, ring]).length !== 1) return [];
  const [largest] = how === "add" ? unite([path, ring]) : subtract(path, [ring]);
  return largest ? [asPolygon(shape, largest)] : [];
}

/** Gives each grain its axis, in place of any that it had. Without `ends`, the outline proposes them. */
export function giveAxes(grains: Shape[], freeIds: number[], all: Shape[], ends?: Point[]): Change[] {
  const ids = freeIds.values();
  const made = grains.flatMap((grain) => {
    const group_id = grain.group_id ?? (ids.next().value as number);
    const points = (ends ?? longAxis(flatten(figureOf(grain).path))).map(toPair);
    const origin_detail = ends ? "" : FROM_OUTLINE;
    const axis = newShape({ label: grain.label, shape_type: "line", points, group_id, origin_detail });
    return [alter(grain, { group_id, proposal: false }), add(axis)];
  });
  return [...axesOf(grains, all).map(remove), ...made];
}

/** Ends a clash between `rival` and the shape that it could not replace, which may have been deleted. */
export function settle(
  rival: Shape,
  original: Shape | undefined,
  keep: "rival" | "original" | "both",
): Change[] {
  if (keep === "original") return [remove(rival)];
  // Two shapes with one group id would be parts of one grain.
  const kept = alter(rival, { rival_of: null, ...(keep === "both" && { group_id: null }) });
  return keep === "rival" && original ? [remove(original), kept] : [kept];
}
