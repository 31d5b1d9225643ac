import { distance, type Point } from "./geometry";
import type { Viewport } from "./viewport";

/** Each layer has its own canvas, so a small one redraws without the large ones. */
export interface Layer {
  /** `context` is cleared and in picture pixels; one screen pixel is `1 / view.scale` long. */
  draw(context: CanvasRenderingContext2D, view: Viewport): void;
  /** A layer that is observable is redrawn whenever it notifies. */
  subscribe?(listener: () => void): () => void;
  /** While any layer waits for what it should draw, the stage is `aria-busy`. */
  readonly loading?: boolean;
}

/** What the left button does. A drag that the tool does not claim pans, as do the other buttons. */
export interface Tool {
  cursor?: string;
  /** Return true to claim the gesture: `drag` and `up` (or `cancel`) follow, and `click` does not. */
  down?(at: Point, event: PointerEvent): boolean;
  drag?(at: Point, event: PointerEvent): void;
  up?(at: Point, event: PointerEvent): void;
  cancel?(): void;
  click?(at: Point, event: PointerEvent): void;
  doubleClick?(at: Point, event: MouseEvent): void;
  /** `at` is null when the pointer leaves. */
  hover?(at: Point | null, event: PointerEvent): void;
}

const CLICK_SLOP_PX = 4;
const WHEEL_LINE_PX = 30;

type Gesture = { kind: "tool" } | { kind: "pan"; start: Point; last: Point; moved: boolean };

/** Draws in screen pixels inside a layer, for text and handles that keep their size. */
export function inScreenPixels(context: CanvasRenderingContext2D, draw: () => void): void {
  context.save();
  context.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, 0, 0);
  draw();
  context.restore();
}

/** A stack of canvases over one viewport, with zoom, pan and a tool. */
export class Stage {
  readonly element = document.createElement("div");
  private readonly canvases = new Map<Layer, HTMLCanvasElement>();
  private readonly stale = new Set<Layer>();
  private tool: Tool = {};
  private gesture: Gesture | null = null;

  constructor(readonly view: Viewport) {
    this.element.style.cssText = "position:absolute;inset:0;isolation:isolate;touch-action:none";
    this.element.ariaBusy = "true";
    view.subscribe(() => this.redraw());
    this.listen();
  }

  /** Fills `parent`. Returns the function that takes the stage out again. */
  mount(parent: HTMLElement): () => void {
    parent.append(this.element);
    const observer = new ResizeObserver(() => {
      this.view.resize(parent.clientWidth, parent.clientHeight);
      this.paint();
    });
    observer.observe(parent);
    return () => {
      observer.disconnect();
      this.element.remove();
    };
  }

  /** Higher `order` lies on top; the picture is 0. Returns the function that removes the layer. */
  addLayer(layer: Layer, order = 1): () => void {
    const canvas = document.createElement("canvas");
    canvas.style.cssText = `position:absolute;inset:0;width:100%;height:100%;z-index:${order}`;
    canvas.dataset.order = String(order);
    this.element.append(canvas);
    this.canvases.set(layer, canvas);
    this.redraw(layer);
    const unsubscribe = layer.subscribe?.(() => this.redraw(layer));
    return () => {
      unsubscribe?.();
      this.canvases.delete(layer);
      canvas.remove();
    };
  }

  canvasOf(layer: Layer): HTMLCanvasElement | undefined {
    return this.canvases.get(layer);
  }

  setTool(tool: Tool): void {
    this.tool = tool;
    this.setCursor(tool.cursor);
  }

  setCursor(cursor = ""): void {
    this.element.style.cursor = cursor;
  }

  /** Redraws one layer, or all, before the next screen refresh. */
  redraw(layer?: Layer): void {
    if (layer?.loading) this.element.ariaBusy = "true";
    if (this.stale.size === 0) requestAnimationFrame(() => this.paint());
    for (const each of layer ? [layer] : this.canvases.keys()) this.stale.add(each);
  }

  private paint(): void {
    const { screen, scale, offset } = this.view;
    const ratio = devicePixelRatio;
    const [width, height] = [Math.round(screen.width * ratio), Math.round(screen.height * ratio)];
    const layers = [...this.stale];
    this.stale.clear();
    for (const layer of layers) {
      const context = this.canvases.get(layer)?.getContext("2d");
      if (!context) continue;
      if (context.canvas.width !== width) context.canvas.width = width;
      if (context.canvas.height !== height) context.canvas.height = height;
      context.reset();
      context.setTransform(scale * ratio, 0, 0, scale * ratio, offset.x * ratio, offset.y * ratio);
      layer.draw(context, this.view);
    }
    this.element.ariaBusy = String([...this.canvases.keys()].some(({ loading }) => loading));
  }

  private onScreen(event: MouseEvent): Point {
    const { left, top } = this.element.getBoundingClientRect();
    return { x: event.clientX - left, y: event.clientY - top };
  }

  private inPicture(event: MouseEvent): Point {
    return this.view.toPicture(this.onScreen(event));
  }

  private listen(): void {
    const { element } = this;
    element.onpointerdown = (event) => {
      if (this.gesture) return;
      element.setPointerCapture(event.pointerId);
      const start = this.onScreen(event);
      const claimed = event.button === 0 && this.tool.down?.(this.inPicture(event), event);
      this.gesture = claimed ? { kind: "tool" } : { kind: "pan", start, last: start, moved: false };
    };
    element.onpointermove = (event) => this.move(event);
    element.onpointerup = (event) => {
      const gesture = this.endGesture();
      if (gesture?.kind === "tool") this.tool.up?.(this.inPicture(event), event);
      else if (gesture && !gesture.moved && event.button === 0)
        this.tool.click?.(this.inPicture(event), event);
    };
    element.onpointercancel = () => this.endGesture()?.kind === "tool" && this.tool.cancel?.();
    element.onpointerleave = (event) => this.tool.hover?.(null, event);
    element.ondblclick = (event) => this.tool.doubleClick?.(this.inPicture(event), event);
    element.oncontextmenu = (event) => event.preventDefault();
    element.addEventListener("wheel", (event) => this.zoom(event), { passive: false });
  }

  private move(event: PointerEvent): void {
    const { gesture } = this;
    const at = this.onScreen(event);
    if (!gesture) this.tool.hover?.(this.inPicture(event), event);
    else if (gesture.kind === "tool") this.tool.drag?.(this.inPicture(event), event);
    else if (gesture.moved || distance(at, gesture.start) > CLICK_SLOP_PX) {
      this.view.panBy(at.x - gesture.last.x, at.y - gesture.last.y);
      this.gesture = { ...gesture, last: at, moved: true };
      this.setCursor("grabbing");
    }
  }

  private endGesture(): Gesture | null {
    const { gesture } = this;
    this.gesture = null;
    if (gesture?.kind === "pan" && gesture.moved) this.setCursor(this.tool.cursor);
    return gesture;
  }

  private zoom(event: WheelEvent): void {
    event.preventDefault();
    const travelPx = event.deltaY * (event.deltaMode === WheelEvent.DOM_DELTA_PIXEL ? 1 : WHEEL_LINE_PX);
    // A touchpad's pinch arrives as a slow wheel with Ctrl held.
    const rate = event.ctrlKey && Math.abs(travelPx) < 50 ? 0.01 : 0.002;
    this.view.zoomBy(Math.exp(-travelPx * rate), this.onScreen(event));
  }
}
