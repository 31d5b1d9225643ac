import type { Box } from "@/canvas/geometry";
import type { Viewport } from "@/canvas/viewport";

/** Beyond this share of the screen, drawing the uncovered strips costs nearly as much as drawing it all. */
const MOST_UNCOVERED = 0.25;
/** Strokes reach this many screen pixels beyond their shape's box. */
const BLEED_PX = 6;

/** Draws what lies in any of these boxes. `afresh` is false when only patches are being filled in. */
type Paint = (context: CanvasRenderingContext2D, boxes: Box[], afresh: boolean) => void;

const grown = ({ left, top, right, bottom }: Box, by: number): Box => ({
  left: left - by,
  top: top - by,
  right: right + by,
  bottom: bottom + by,
});

function mapped({ left, top, right, bottom }: Box, { a, d, e, f }: DOMMatrix): Box {
  return { left: left * a + e, top: top * d + f, right: right * a + e, bottom: bottom * d + f };
}

/** Draws these boxes of the canvas's own pixels again. */
function patch(context: CanvasRenderingContext2D, transform: DOMMatrix, boxes: Box[], paint: Paint): void {
  context.save();
  context.resetTransform();
  context.beginPath();
  for (const { left, top, right, bottom } of boxes) {
    context.rect(Math.round(left), Math.round(top), Math.round(right - left), Math.round(bottom - top));
  }
  context.clip();
  context.clearRect(0, 0, context.canvas.width, context.canvas.height);
  context.setTransform(transform);
  const inPicture = boxes.map((box) => mapped(grown(box, BLEED_PX * devicePixelRatio), transform.inverse()));
  paint(context, inPicture, false);
  context.restore();
}

/** Keeps the last full drawing, so that a pan draws only the strips that it uncovers, and an edit only its place. */
export class DrawingCache {
  private readonly kept = document.createElement("canvas").getContext("2d") as CanvasRenderingContext2D;
  private keptAt: DOMMatrix | null = null;
  private stale: Box[] = [];

  /** Marks these boxes of the picture as changed, or else all of it. */
  spoil(boxes?: Box[]): void {
    if (boxes) this.stale.push(...boxes);
    else this.keptAt = null;
  }

  draw(context: CanvasRenderingContext2D, view: Viewport, paint: Paint): void {
    const now = context.getTransform();
    const { width, height } = context.canvas;
    if (!width || !height) return;
    const [dx, dy] = this.shiftTo(now, width, height) ?? this.paintAfresh(context, view, paint);
    const keptAt = this.keptAt as DOMMatrix;
    const stale = this.stale.splice(0).map((box) => grown(mapped(box, keptAt), BLEED_PX * devicePixelRatio));
    if (stale.length) patch(this.kept, keptAt, stale, paint);
    context.resetTransform();
    context.drawImage(this.kept.canvas, dx, dy);
    const strips = [
      { left: dx > 0 ? 0 : width + dx, right: dx > 0 ? dx : width, top: 0, bottom: height },
      { top: dy > 0 ? 0 : height + dy, bottom: dy > 0 ? dy : height, left: 0, right: width },
    ];
    if (dx || dy) patch(context, now, strips, paint);
  }

  /** Only whole device pixels will do: anything else would blur the lines, or move them off their grains. */
  private shiftTo(now: DOMMatrix, width: number, height: number): number[] | null {
    const { keptAt, kept } = this;
    if (keptAt?.a !== now.a || kept.canvas.width !== width || kept.canvas.height !== height) return null;
    const shift = [now.e - keptAt.e, now.f - keptAt.f];
    const whole = shift.every((length) => Math.abs(length - Math.round(length)) < 0.05);
    const uncovered = Math.abs(shift[0]) / width + Math.abs(shift[1]) / height;
    return whole && uncovered < MOST_UNCOVERED ? shift.map(Math.round) : null;
  }

  private paintAfresh(context: CanvasRenderingContext2D, view: Viewport, paint: Paint): number[] {
    const { kept } = this;
    Object.assign(kept.canvas, { width: context.canvas.width, height: context.canvas.height });
    this.keptAt = context.getTransform();
    this.stale = [];
    kept.setTransform(this.keptAt);
    paint(kept, [view.visible], true);
    return [0, 0];
  }
}
