import { ACCENT, INK, SELECTED } from "@/canvas/colours";
import type { Layer } from "@/canvas/stage";
import type { Viewport } from "@/canvas/viewport";
import type { Editor } from "../editor";
import { cornersOf, figureOf, middleOf, overlaps } from "../figure";
import { gripAt, handlesOf, shapeAt } from "../hits";
import { isRegion, type Shape, toPoints } from "../shape";
import { type Sketch, sketchOf } from "../tools/machine";
import { crosshair, DOOMED, dot, pathOf, RIVAL, trace, wash } from "./paint";

const MANY = 200;
/** The tools that act on the shape under the pointer. */
const POINTING = ["select", "erase", "axis", "outline"];

export function drawSketch(context: CanvasRenderingContext2D, sketch: Sketch, pixel: number): void {
  const { shapes = [], handles = [], doomed = [] } = sketch;
  context.lineJoin = "round";
  for (const shape of doomed) {
    if (figureOf(shape).kind === "area") wash(context, pathOf(shape), DOOMED, 0.45);
    trace(context, pathOf(shape), DOOMED, 2 * pixel);
  }
  outlineAll(context, shapes, pixel);
  for (const handle of handles) dot(context, handle, 3, SELECTED, pixel);
}

function outlineAll(context: CanvasRenderingContext2D, shapes: NonNullable<Sketch["shapes"]>, pixel: number) {
  const many = shapes.length > MANY;
  for (const shape of shapes) {
    if (!many) trace(context, pathOf(shape), `${INK}99`, 3.5 * pixel);
    trace(context, pathOf(shape), SELECTED, (many ? 0.99 / devicePixelRatio : 1.5) * pixel);
    const { kind, path } = figureOf(shape);
    if (kind === "dots") for (const point of path) dot(context, point, 4, SELECTED, pixel);
  }
}

/** What follows the hand: the shape under the pointer, the selection and its handles, the stroke so far. */
export class HandLayer implements Layer {
  constructor(
    private readonly editor: Editor,
    private readonly setCursor: (cursor: string) => void,
  ) {}

  subscribe(listener: () => void): () => void {
    const stops = [this.editor, this.editor.driver, this.editor.outliner].map((each) =>
      each.subscribe(listener),
    );
    return () => {
      for (const stop of stops) stop();
    };
  }

  get loading(): boolean {
    return !this.editor.sheet.loaded;
  }

  draw(context: CanvasRenderingContext2D, view: Viewport): void {
    const { driver, tool, scene } = this.editor;
    const { pixel, selected } = scene;
    const { sketch, pointer } = driver;
    const { visible } = view;
    const reshaping = tool === "select" && sketch.shapes?.some((shape) => "id" in shape);
    const grip = tool === "select" && pointer && !driver.busy ? gripAt(selected, pointer, pixel) : undefined;
    const pointing = pointer && !driver.busy && !grip && POINTING.includes(tool);
    const under = pointing ? shapeAt(scene.shapes, pointer, pixel) : undefined;
    if (under) this.drawHovered(context, under, pixel);
    if (!reshaping) {
      outlineAll(
        context,
        selected.filter((shape) => overlaps(figureOf(shape).box, visible)),
        pixel,
      );
      if (selected.length === 1 && selected[0].rival_of)
        trace(context, pathOf(selected[0]), RIVAL, 2.5 * pixel);
      if (tool === "select")
        for (const handle of handlesOf(selected, pixel)) dot(context, handle, 3, SELECTED, pixel);
    }
    if (grip) dot(context, grip.at, grip.isNew ? 3.5 : 5, ACCENT, pixel);
    drawSketch(context, sketch, pixel);
    if (tool === "outline") this.drawPrompts(context, pixel);
    if (driver.keyboard) crosshair(context, middleOf(visible), pixel);
    const movable = grip || selected.some(({ id }) => id === under?.id);
    this.setCursor(tool !== "select" ? "crosshair" : movable || reshaping ? "move" : "");
  }

  private drawHovered(context: CanvasRenderingContext2D, shape: Shape, pixel: number): void {
    const colour = this.editor.tool === "erase" ? DOOMED : SELECTED;
    if (figureOf(shape).kind === "area" && !isRegion(shape)) wash(context, pathOf(shape), colour, 0.18);
    trace(context, pathOf(shape), colour, pixel);
  }

  private drawPrompts(context: CanvasRenderingContext2D, pixel: number): void {
    const { outliner, selected, sheet } = this.editor;
    const prompt = selected.length === 1 ? outliner.promptOf(selected[0]) : undefined;
    toPoints(prompt?.points ?? []).forEach((point, at) => {
      dot(context, point, 3.5, prompt?.include[at] ? ACCENT : DOOMED, pixel);
    });
    for (const { at, box } of outliner.waiting.filter((request) => request.sheet === sheet)) {
      if (at) dot(context, at, 4, SELECTED, pixel);
      if (box) drawSketch(context, sketchOf("polygon", cornersOf(box)), pixel);
    }
  }
}
