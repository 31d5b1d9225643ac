import { Clipper, EndType, FillRule, JoinType } from "clipper2-ts";
import type { Point } from "@/canvas/geometry";
import { areaOf } from "./figure";

const DECIMALS = 3;
const BLADE_PX = 0.005;
const LEAST_PIECE_PX2 = 1;

/** Largest first. Holes are filled and slivers dropped, as a LabelMe polygon has neither. */
const piecesOf = (paths: Point[][]): Point[][] =>
  paths
    .filter((path) => Clipper.areaD(path) >= LEAST_PIECE_PX2)
    .map((path) => path.map(({ x, y }) => ({ x, y })))
    .sort((a, b) => areaOf(b) - areaOf(a));

/** Rings drawn in opposite directions would cancel where they overlap. */
const oriented = (ring: Point[]): Point[] => (Clipper.areaD(ring) < 0 ? ring.toReversed() : ring);

const grow = (paths: Point[][], byPx: number, ends = EndType.Polygon) =>
  Clipper.inflatePathsD(paths, byPx, JoinType.Miter, ends, 2, DECIMALS);

export const subtract = (ring: Point[], others: Point[][]): Point[][] =>
  piecesOf(Clipper.differenceD([ring], others, FillRule.NonZero, DECIMALS));

/** The pieces on either side of a stroke; one piece if it does not cross from edge to edge. */
export const cut = (ring: Point[], stroke: Point[]): Point[][] =>
  subtract(ring, grow([stroke], BLADE_PX, EndType.Butt));

/** The union, with gaps of up to `gapPx` between the rings closed. */
export function unite(rings: Point[][], gapPx = 0): Point[][] {
  const paths = rings.map(oriented);
  const bridged = gapPx ? grow(grow(paths, gapPx / 2), -gapPx / 2) : [];
  const pieces = piecesOf(Clipper.unionD(paths, bridged, FillRule.NonZero, DECIMALS));
  // Closing leaves vertices along straight edges.
  return gapPx ? pieces.map((piece) => Clipper.simplifyPathD(piece, 0.02, true)) : pieces;
}

/** Drops the points of a freehand stroke that its shape does not need. */
export const simplify = (stroke: Point[], tolerancePx: number): Point[] =>
  Clipper.ramerDouglasPeuckerD(stroke, tolerancePx);
