import { CANVAS_FONT, distinctColour, INK, SELECTED } from "./colours";
import type { Point } from "./geometry";
import { Observable } from "./observable";
import type { Player } from "./player";
import { inScreenPixels, type Layer } from "./stage";
import { TRAIL_FRAMES, type TrackStore } from "./trackStore";
import { type Grain, type GrainShape, grainAt } from "./trackWindow";
import type { Viewport } from "./viewport";

export interface TrackLook {
  outlines: boolean;
  ids: boolean;
  axes: boolean;
  trails: boolean;
  selected: readonly number[];
  hovered: number | null;
  /** Null hides the grain. */
  colourOf(grain: Grain, frame: number): string | null;
}

/** Lines wider than a device pixel cost several times as much, so a crowd gets hairlines. */
const CROWD = 200;
const LEAST_TRAIL_STEP_PX = 3;
const SMALL_RADIUS_PX = 24;
const LEAST_RADIUS_FOR_ID_PX = 11;

type Coloured = Grain & { colour: string };

/** Outlines, ids, long axes and trails of the frame that the player shows. */
export class TrackLayer extends Observable implements Layer {
  look: TrackLook = {
    outlines: true,
    ids: false,
    axes: true,
    trails: false,
    selected: [],
    hovered: null,
    colourOf: (grain) => distinctColour(grain.id),
  };

  private drawnFrame: number | null = null;

  constructor(
    private readonly player: Player,
    private readonly store: TrackStore,
  ) {
    super();
  }

  get loading(): boolean {
    return !this.store.current(this.player.frame);
  }

  /** Ties the store to the player: loads ahead of it, and holds it where outlines are missing. */
  connect(): () => void {
    const { player, store } = this;
    player.canShow = (frame) => store.windowAt(frame) !== undefined;
    store.watch(player.target);
    const stops = [
      player.subscribe(() => {
        store.watch(player.target);
        if (player.picture && player.frame !== this.drawnFrame) this.notify();
      }),
      store.subscribe(() => {
        player.resume();
        this.notify();
      }),
    ];
    return () => {
      for (const stop of stops) stop();
      store.watch(null);
      player.canShow = () => true;
    };
  }

  setLook(changes: Partial<TrackLook>): void {
    this.look = { ...this.look, ...changes };
    this.notify();
  }

  grainAt(point: Point): Grain | undefined {
    return grainAt(this.store.grains(this.player.frame), point);
  }

  /** Highlights the grain under the pointer, and says whether there is one. */
  hover(at: Point | null): boolean {
    const hovered = (at && this.grainAt(at)?.id) ?? null;
    if (hovered !== this.look.hovered) this.setLook({ hovered });
    return hovered !== null;
  }

  draw(context: CanvasRenderingContext2D, view: Viewport): void {
    if (!this.player.picture) return;
    this.drawnFrame = this.player.frame;
    const { look } = this;
    const grains = this.inView(view);
    const chosen = grains.filter(({ id }) => id === look.hovered || look.selected.includes(id));
    const pixel = 1 / view.scale;
    context.lineJoin = "round";
    context.lineWidth = pixel / devicePixelRatio;
    if (look.trails) this.drawTrails(context, grains, pixel);
    if (grains.length < CROWD) {
      // A dark edge keeps pale outlines visible on pale grains.
      context.lineWidth = 3.5 * pixel;
      context.strokeStyle = `${INK}80`;
      if (look.outlines)
        for (const grain of grains) atPose(context, grain, () => context.stroke(pathOf(grain.shape, pixel)));
      context.lineWidth = 1.5 * pixel;
    }
    for (const grain of grains) {
      context.strokeStyle = grain.colour;
      atPose(context, grain, () => strokeGrain(context, grain, look, pixel));
    }
    for (const grain of chosen) {
      const selected = look.selected.includes(grain.id);
      context.lineWidth = 2 * pixel;
      context.strokeStyle = selected ? SELECTED : grain.colour;
      context.fillStyle = grain.colour;
      if (selected) this.drawTrails(context, [{ ...grain, colour: SELECTED }], pixel / 4);
      atPose(context, grain, () => {
        context.globalAlpha = 0.25;
        context.fill(grain.shape.path);
        context.globalAlpha = 1;
        strokeGrain(context, grain, { outlines: true, axes: look.axes }, pixel);
      });
    }
    const roomy = look.ids
      ? grains.filter((each) => each.shape.radiusPx >= LEAST_RADIUS_FOR_ID_PX * pixel)
      : [];
    inScreenPixels(context, () => drawIds(context, view, [...roomy, ...chosen]));
  }

  private inView(view: Viewport): Coloured[] {
    const { frame } = this.player;
    const { left, top, right, bottom } = view.visible;
    return this.store.grains(frame).flatMap((grain) => {
      const { x, y, shape } = grain;
      const reach = shape.radiusPx;
      if (x + reach < left || x - reach > right || y + reach < top || y - reach > bottom) return [];
      const colour = this.look.colourOf(grain, frame);
      return colour ? [Object.assign(grain, { colour })] : [];
    });
  }

  /** A trail ends at the first frame in which its grain was not seen. */
  private drawTrails(context: CanvasRenderingContext2D, grains: Coloured[], pixel: number): void {
    const { frame } = this.player;
    const windows = Array.from({ length: TRAIL_FRAMES }, (_, back) => this.store.windowAt(frame - back));
    const leastStep = LEAST_TRAIL_STEP_PX * pixel;
    for (let { id, colour, x, y } of grains) {
      context.beginPath();
      context.moveTo(x, y);
      for (const [back, window] of windows.entries()) {
        const row = window?.find(frame - back, id) ?? -1;
        if (!window || row < 0) break;
        const { x_px, y_px } = window.arrays;
        if (Math.abs(x_px[row] - x) + Math.abs(y_px[row] - y) < leastStep) continue;
        x = x_px[row];
        y = y_px[row];
        context.lineTo(x, y);
      }
      context.strokeStyle = colour;
      context.stroke();
    }
  }
}

/** Runs `draw` in the grain's own frame, where its shape lies. */
export function atPose(context: CanvasRenderingContext2D, { x, y, angleDeg }: Grain, draw: () => void): void {
  context.save();
  context.translate(x, y);
  context.rotate((-angleDeg * Math.PI) / 180);
  draw();
  context.restore();
}

const pathOf = (shape: GrainShape, pixel: number) =>
  shape.radiusPx < SMALL_RADIUS_PX * pixel ? shape.coarsePath : shape.path;

function strokeGrain(
  context: CanvasRenderingContext2D,
  { shape, doubt, hasRotation }: Grain,
  { outlines, axes }: Pick<TrackLook, "outlines" | "axes">,
  pixel: number,
): void {
  if (doubt) context.setLineDash([4 * pixel, 3 * pixel]);
  if (outlines) context.stroke(pathOf(shape, pixel));
  // An axis on a grain whose rotation is not measured would look like a measurement.
  if (!axes || !hasRotation) return;
  context.globalAlpha = 0.75;
  context.beginPath();
  for (const { x, y } of shape.axis) context.lineTo(x, y);
  context.stroke();
}

function drawIds(context: CanvasRenderingContext2D, view: Viewport, grains: Coloured[]): void {
  context.font = CANVAS_FONT;
  context.textAlign = "center";
  for (const grain of grains) {
    const { x, y } = view.toScreen(grain);
    const text = String(grain.id);
    const width = 7 * text.length + 3;
    context.globalAlpha = 0.7;
    context.fillStyle = INK;
    context.fillRect(x - width / 2, y - 6.5, width, 13);
    context.globalAlpha = 1;
    context.fillStyle = SELECTED;
    context.fillText(text, x, y + 4);
  }
}
