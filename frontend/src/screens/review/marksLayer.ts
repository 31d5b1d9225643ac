import { ACCENT, CANVAS_FONT, INK, SELECTED, WARNING } from "@/canvas/colours";
import { Observable } from "@/canvas/observable";
import type { Player } from "@/canvas/player";
import { inScreenPixels, type Layer } from "@/canvas/stage";
import { atPose } from "@/canvas/trackLayer";
import type { TrackStore } from "@/canvas/trackStore";
import type { Viewport } from "@/canvas/viewport";
import type { Draft } from "./draft";
import type { Suspect } from "./state";

interface Marks {
  suspect?: Suspect;
  draft: Draft | null;
  /** A line that is still being drawn. */
  stroke: number[][] | null;
  pins: { track: number | null; frame: number }[];
}

/** Where the suspect is, what the edit in hand would make, and the comments' pins. */
export class MarksLayer extends Observable implements Layer {
  marks: Marks = { draft: null, stroke: null, pins: [] };

  constructor(
    private readonly player: Player,
    private readonly store: TrackStore,
  ) {
    super();
  }

  /** Most frames have no marks that depend on the frame, and those need no redrawing. */
  connect(): () => void {
    const redraw = () => (this.marks.draft || this.marks.pins.length > 0) && this.notify();
    const stops = [this.player.subscribe(redraw), this.store.subscribe(redraw)];
    return () => {
      for (const stop of stops) stop();
    };
  }

  set(changes: Partial<Marks>): void {
    this.marks = { ...this.marks, ...changes };
    this.notify();
  }

  draw(context: CanvasRenderingContext2D, view: Viewport): void {
    const { suspect, draft, stroke, pins } = this.marks;
    const { frame } = this.player;
    const pixel = 1 / view.scale;
    if (suspect && !draft) {
      context.strokeStyle = WARNING;
      context.lineWidth = 1.5 * pixel;
      context.setLineDash([2 * pixel, 6 * pixel]);
      context.beginPath();
      context.arc(suspect.x_px, suspect.y_px, 0.9 * suspect.size_px, 0, 2 * Math.PI);
      context.stroke();
      context.setLineDash([]);
    }
    context.strokeStyle = ACCENT;
    context.lineWidth = 2 * pixel;
    const line = stroke ?? (draft?.frame === frame ? draft.outline : null);
    if (line) {
      context.beginPath();
      for (const [x, y] of line) context.lineTo(x, y);
      context.closePath();
      context.stroke();
    }
    const turning = draft?.kind === "turn" && this.store.grain(frame, draft.tracks[0]);
    if (turning) {
      const turned = { ...turning, angleDeg: turning.angleDeg + draft.angleDeg };
      atPose(context, turned, () => context.stroke(turning.shape.path));
    }
    inScreenPixels(context, () => {
      for (const pin of pins) {
        const grain = pin.frame === frame && pin.track !== null && this.store.grain(frame, pin.track);
        if (grain) drawPin(context, view.toScreen({ x: grain.x, y: grain.y - grain.shape.radiusPx }));
      }
    });
  }
}

function drawPin(context: CanvasRenderingContext2D, { x, y }: { x: number; y: number }): void {
  context.fillStyle = SELECTED;
  context.beginPath();
  context.roundRect(x, y - 16, 20, 16, [8, 8, 8, 0]);
  context.fill();
  context.fillStyle = INK;
  context.font = CANVAS_FONT;
  context.textAlign = "center";
  context.fillText("…", x + 10, y - 7);
}
