import { distinctColour, INK } from "@/canvas/colours";
import type { Box } from "@/canvas/geometry";
import { Observable } from "@/canvas/observable";
import type { Layer } from "@/canvas/stage";
import type { Viewport } from "@/canvas/viewport";
import { figureOf, overlaps } from "../figure";
import { isRegion, REGION, type Shape } from "../shape";
import { DrawingCache } from "./drawingCache";
import { MaskPictures } from "./masks";
import { dot, PROPOSAL, pathOf, REGION_EDGE, RIVAL, trace, wash } from "./paint";

/** Above this many on screen, shapes are unfilled hairlines, which the canvas draws several times faster. */
const CROWD = 500;
const FEW = 20;

/** Every shape of the frame. It is redrawn only when they or the view change. */
export class ShapeLayer extends Observable implements Layer {
  private shapes: Shape[] = [];
  private colours: ReadonlyMap<string, string> = new Map();
  private readonly masks = new MaskPictures(() => this.redraw());
  private readonly cache = new DrawingCache();
  private crowded = false;

  setShapes(shapes: Shape[]): void {
    if (shapes === this.shapes) return;
    const [before, now] = [new Set(this.shapes), new Set(shapes)];
    const changed = [
      ...this.shapes.filter((shape) => !now.has(shape)),
      ...shapes.filter((shape) => !before.has(shape)),
    ];
    this.shapes = shapes;
    // A labelled region darkens what lies outside it.
    const local = changed.length <= FEW && !changed.some(isRegion);
    this.redraw(local ? changed.map((shape) => figureOf(shape).box) : undefined);
  }

  setColours(colours: ReadonlyMap<string, string>): void {
    this.colours = colours;
    this.redraw();
  }

  private redraw(boxes?: Box[]): void {
    this.cache.spoil(boxes);
    this.notify();
  }

  private colourOf(shape: Shape): string {
    if (shape.rival_of) return RIVAL;
    return shape.proposal ? PROPOSAL : (this.colours.get(shape.label) ?? distinctColour(this.colours.size));
  }

  draw(context: CanvasRenderingContext2D, view: Viewport): void {
    this.cache.draw(context, view, (target, boxes, afresh) => {
      const seen = this.shapes.filter(
        (shape) => boxes.some((box) => overlaps(figureOf(shape).box, box)) && !isRegion(shape),
      );
      if (afresh) this.crowded = seen.length > CROWD;
      this.drawRegions(target, view);
      this.drawShapes(target, view, seen);
    });
  }

  private drawShapes(context: CanvasRenderingContext2D, view: Viewport, seen: Shape[]): void {
    const pixel = 1 / view.scale;
    const { crowded } = this;
    // From afar the tint shows what is done; close up it would hide the edge that is being judged.
    const tint = view.scale < 2.5 ? 0.22 : 0.08;
    context.lineJoin = "bevel";
    let dashed: number[] | undefined;
    const [solid, proposed, occluded] = [[], [5 * pixel, 3 * pixel], [1.5 * pixel, 2.5 * pixel]];
    for (const shape of seen) {
      const { kind, path, box } = figureOf(shape);
      const colour = this.colourOf(shape);
      const dash = shape.flags.occluded ? occluded : shape.proposal && !crowded ? proposed : solid;
      if (dash !== dashed) context.setLineDash(dash);
      dashed = dash;
      if (shape.shape_type === "mask") {
        context.imageSmoothingEnabled = false;
        const picture = this.masks.get(shape, colour);
        if (picture) context.drawImage(picture, box.left, box.top);
        continue;
      }
      if (kind === "area" && !crowded && !shape.proposal) wash(context, pathOf(shape), colour, tint);
      // Thin marks vanish on sand without a dark edge.
      if ((kind === "line" || dash !== solid) && !crowded) trace(context, pathOf(shape), INK, 3.25 * pixel);
      const width = shape.rival_of ? 2.5 : crowded ? 0.99 / devicePixelRatio : 1.5;
      trace(context, pathOf(shape), colour, width * pixel);
      if (kind === "dots") for (const point of path) dot(context, point, 3.5, colour, pixel);
    }
  }

  /** What training will not see is darkened: everything outside the labelled regions, and the ignored ones. */
  private drawRegions(context: CanvasRenderingContext2D, { picture, scale }: Viewport): void {
    const regions = this.shapes.filter(isRegion);
    const labelled = regions.filter(({ label }) => label === REGION);
    if (labelled.length) {
      wash(context, new Path2D(`M0 0H${picture.width}V${picture.height}H0z`), "#000", 0.5);
      context.globalCompositeOperation = "destination-out";
      for (const region of labelled) context.fill(pathOf(region));
      context.globalCompositeOperation = "source-over";
    }
    for (const region of regions) {
      if (region.label !== REGION) wash(context, pathOf(region), "#000", 0.5);
      context.setLineDash(region.label === REGION ? [] : [8 / scale, 4 / scale]);
      trace(context, pathOf(region), region.rival_of ? RIVAL : REGION_EDGE, 1.25 / scale);
    }
  }
}
