import { CANVAS_FONT, INK } from "@/canvas/colours";
import { inScreenPixels, type Layer } from "@/canvas/stage";
import { type Mark, type Pair, PLANE } from "./marks";

export interface Drawn {
  mark: Mark;
  points: Pair[];
  open?: boolean;
}

function trace(context: CanvasRenderingContext2D, points: number[][]): void {
  context.beginPath();
  for (const [x, y] of points) context.lineTo(x, y);
}

/** The millimetre grid, which shows at a glance whether the calibration fits the picture. */
export const gridLayer = (lines: number[][][]): Layer => ({
  draw(context, { scale }) {
    context.strokeStyle = "rgb(255 255 255 / 35%)";
    context.lineWidth = 1 / scale;
    for (const line of lines) {
      trace(context, line);
      context.stroke();
    }
  },
});

export const markLayer = (drawn: Drawn[]): Layer => ({
  draw: (context, view) =>
    inScreenPixels(context, () => {
      context.font = CANVAS_FONT;
      context.lineJoin = "round";
      for (const { mark, points, open } of drawn.filter((each) => each.points.length)) {
        const onScreen = points.map(([x, y]) => view.toScreen({ x, y })).map(({ x, y }) => [x, y]);
        trace(context, onScreen);
        if (!open && (mark.polygon || mark === PLANE)) context.closePath();
        // Rings, so that the point itself stays in view.
        for (const [x, y] of onScreen) {
          context.moveTo(x + 6, y);
          context.arc(x, y, 6, 0, 2 * Math.PI);
        }
        const [left, top] = [onScreen[0][0] + 10, onScreen[0][1] - 10];
        Object.assign(context, { strokeStyle: INK, lineWidth: 3.5, fillStyle: mark.colour });
        context.stroke();
        context.strokeText(mark.name, left, top);
        Object.assign(context, { strokeStyle: mark.colour, lineWidth: 1.5 });
        context.stroke();
        context.fillText(mark.name, left, top);
      }
    }),
});
