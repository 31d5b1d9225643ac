import { CANVAS_FONT, INK, WARNING } from "@/canvas/colours";
import type { Point } from "@/canvas/geometry";
import { inScreenPixels, type Layer } from "@/canvas/stage";
import { dot } from "./paint";

const LIFT_PX = 20;

/** Numbered pins, whose heads stand clear of the places that they point at. */
export const pinLayer = (pins: (Point & { text: string })[]): Layer => ({
  draw: (context, view) =>
    inScreenPixels(context, () => {
      context.font = CANVAS_FONT;
      context.textAlign = "center";
      context.textBaseline = "middle";
      for (const pin of pins) {
        const { x, y } = view.toScreen(pin);
        context.fillStyle = WARNING;
        context.fill(new Path2D(`M${x} ${y}l-5 ${6 - LIFT_PX}h10z`));
        dot(context, { x, y: y - LIFT_PX }, 10, WARNING, 1);
        context.fillStyle = INK;
        context.fillText(pin.text, x, y - LIFT_PX + 0.5);
      }
    }),
});
