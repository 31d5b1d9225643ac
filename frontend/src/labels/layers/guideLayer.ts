import { ACCENT } from "@/canvas/colours";
import type { Point } from "@/canvas/geometry";
import type { Layer } from "@/canvas/stage";
import { middleOf } from "../figure";
import type { Driver } from "../tools/driver";
import { drawSketch } from "./handLayer";
import { crosshair, trace } from "./paint";

const RING = 1.35;

/** A ring says which grain is meant, and nothing about how it lies. */
export const guideLayer = (driver: Driver, centre: Point, radiusPx: number): Layer => ({
  subscribe: driver.subscribe,
  draw(context, view) {
    const pixel = 1 / view.scale;
    const ring = new Path2D();
    ring.arc(centre.x, centre.y, RING * radiusPx, 0, 2 * Math.PI);
    context.setLineDash([6 * pixel, 6 * pixel]);
    trace(context, ring, ACCENT, 1.5 * pixel);
    context.setLineDash([]);
    drawSketch(context, driver.sketch, pixel);
    if (driver.keyboard) crosshair(context, middleOf(view.visible), pixel);
    context.canvas.style.cursor = "crosshair";
  },
});
