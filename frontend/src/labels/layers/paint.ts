import { INK } from "@/canvas/colours";
import type { Point } from "@/canvas/geometry";
import { type Figure, figureOf } from "../figure";
import type { Shape } from "../shape";

export const PROPOSAL = "#ffe066";
export const RIVAL = "#ff5ca8";
export const DOOMED = "#ff6b6b";
export const REGION_EDGE = "#f1f1f1";

const paths = new WeakMap<Figure, Path2D>();

export function pathOf(shape: Pick<Shape, "shape_type" | "points">): Path2D {
  const figure = figureOf(shape);
  let path = paths.get(figure);
  if (!path) {
    path = new Path2D();
    if (figure.kind !== "dots") for (const { x, y } of figure.path) path.lineTo(x, y);
    if (figure.kind === "area") path.closePath();
    paths.set(figure, path);
  }
  return path;
}

/** A dark edge keeps a mark visible on pale grains. Sizes are screen pixels, of length `pixel`. */
export function dot(
  context: CanvasRenderingContext2D,
  { x, y }: Point,
  radius: number,
  fill: string,
  pixel: number,
) {
  context.beginPath();
  context.arc(x, y, radius * pixel, 0, 2 * Math.PI);
  context.fillStyle = fill;
  context.strokeStyle = INK;
  context.lineWidth = pixel;
  context.fill();
  context.stroke();
}

export function trace(context: CanvasRenderingContext2D, path: Path2D, colour: string, width: number) {
  context.strokeStyle = colour;
  context.lineWidth = width;
  context.stroke(path);
}

export function wash(context: CanvasRenderingContext2D, path: Path2D, colour: string, alpha: number) {
  context.fillStyle = colour;
  context.globalAlpha = alpha;
  context.fill(path);
  context.globalAlpha = 1;
}

/** The middle of the view, where a click made with the keyboard lands. */
export function crosshair(context: CanvasRenderingContext2D, { x, y }: Point, pixel: number) {
  const cross = new Path2D(`M${x - 7 * pixel} ${y}h${14 * pixel}M${x} ${y - 7 * pixel}v${14 * pixel}`);
  trace(context, cross, "#0009", 3 * pixel);
  trace(context, cross, "#fff", pixel);
}
