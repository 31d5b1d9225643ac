import type { Schemas } from "@/api/client";
import type { Point } from "@/canvas/geometry";

/** LabelMe's shape, with who made it and how. Never changed in place: caches are keyed on it. */
export type Shape = Required<Schemas["Shape"]>;

/** What one step does to one shape. `before` is the version that the person was looking at. */
export interface Change {
  before: Shape | null;
  after: Shape | null;
}

export const IGNORE = "__ignore__";
export const REGION = "__region__";
const BACKGROUND = "_background_";

/** `crypto.randomUUID` needs a secure context, which a lab's http address is not. */
export const newId = (): string =>
  Array.from(crypto.getRandomValues(new Uint32Array(3)), (part) => part.toString(36).padStart(7, "0")).join(
    "",
  );

export const toPoints = (pairs: number[][]): Point[] => pairs.map(([x, y]) => ({ x, y }));

/** A hundredth of a pixel is finer than any hand. Points that an edit does not touch are never rounded. */
export const toPair = ({ x, y }: Point): number[] => [x, y].map((value) => Math.round(value * 100) / 100);

export const newShape = (fields: Pick<Shape, "label" | "points"> & Partial<Shape>): Shape => ({
  shape_type: "polygon",
  group_id: null,
  flags: {},
  extra: {},
  origin: "drawn",
  origin_detail: "",
  proposal: false,
  rival_of: null,
  author: null,
  ...fields,
  id: newId(),
  version: "",
  order: Number.MAX_SAFE_INTEGER,
});

export function contentOf({ id: _id, version: _version, order: _order, author: _author, ...content }: Shape) {
  return content;
}

export function sameContent(a: Shape | null, b: Shape | null): boolean {
  if (!a || !b) return a === b;
  const content = contentOf(a);
  const keys = Object.keys(content) as (keyof typeof content)[];
  return keys.every((key) => a[key] === b[key] || JSON.stringify(a[key]) === JSON.stringify(b[key]));
}

export const isRegion = ({ label }: Shape): boolean => [IGNORE, REGION, BACKGROUND].includes(label);
export const isAxis = (shape: Shape): boolean => shape.shape_type === "line";

export const add = (after: Shape): Change => ({ before: null, after });
export const remove = (before: Shape): Change => ({ before, after: null });
export const alter = (before: Shape, fields: Partial<Shape>): Change => ({
  before,
  after: { ...before, ...fields },
});

export const idOf = ({ before, after }: Change): string => (before ?? (after as Shape)).id;
