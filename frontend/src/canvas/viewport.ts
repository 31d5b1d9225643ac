import { type Box, clamp, type Point } from "./geometry";
import { Observable } from "./observable";

const MAX_SCALE = 64;
const FIT_MARGIN_PX = 8;

/** Where the picture lies on screen: screen = picture * scale + offset, in CSS pixels. */
export class Viewport extends Observable {
  scale = 1;
  offset: Point = { x: 0, y: 0 };
  screen = { width: 1, height: 1 };
  /** True until someone zooms or pans; a fitted picture stays fitted when the window changes. */
  fitted = true;

  constructor(readonly picture: { width: number; height: number }) {
    super();
  }

  toPicture({ x, y }: Point): Point {
    return { x: (x - this.offset.x) / this.scale, y: (y - this.offset.y) / this.scale };
  }

  toScreen({ x, y }: Point): Point {
    return { x: x * this.scale + this.offset.x, y: y * this.scale + this.offset.y };
  }

  /** The part of the picture's plane that is on screen. */
  get visible(): Box {
    const from = this.toPicture({ x: 0, y: 0 });
    const to = this.toPicture({ x: this.screen.width, y: this.screen.height });
    return { left: from.x, top: from.y, right: to.x, bottom: to.y };
  }

  resize(width: number, height: number): void {
    const centre = this.toPicture(this.screenCentre);
    this.screen = { width, height };
    if (this.fitted) this.fit();
    else this.centreOn(centre);
  }

  fit(): void {
    const { width, height } = this.picture;
    this.pin({ x: width / 2, y: height / 2 }, this.screenCentre, this.scaleToFit(width, height), true);
  }

  /** Zooms so that the box fills the screen. */
  show({ left, top, right, bottom }: Box): void {
    const centre = { x: (left + right) / 2, y: (top + bottom) / 2 };
    this.centreOn(centre, this.scaleToFit(right - left, bottom - top));
  }

  /** As `show`, but never further out than the whole picture. */
  closeIn(box: Box): void {
    const whole = this.scaleToFit(this.picture.width, this.picture.height);
    if (this.scaleToFit(box.right - box.left, box.bottom - box.top) > whole) this.show(box);
    else this.fit();
  }

  centreOn(point: Point, scale = this.scale): void {
    this.pin(point, this.screenCentre, scale);
  }

  /** Keeps the picture still under `onScreen`. */
  zoomBy(factor: number, onScreen: Point = this.screenCentre): void {
    this.pin(this.toPicture(onScreen), onScreen, this.scale * factor);
  }

  panBy(screenDx: number, screenDy: number): void {
    this.pin({ x: 0, y: 0 }, { x: this.offset.x + screenDx, y: this.offset.y + screenDy }, this.scale);
  }

  private get screenCentre(): Point {
    return { x: this.screen.width / 2, y: this.screen.height / 2 };
  }

  private scaleToFit(width: number, height: number): number {
    const room = (length: number) => Math.max(length - 2 * FIT_MARGIN_PX, 1);
    return Math.min(room(this.screen.width) / width, room(this.screen.height) / height, MAX_SCALE);
  }

  private pin(inPicture: Point, onScreen: Point, scale: number, fitted = false): void {
    this.scale = clamp(scale, this.scaleToFit(this.picture.width, this.picture.height) / 2, MAX_SCALE);
    this.offset = { x: onScreen.x - inPicture.x * this.scale, y: onScreen.y - inPicture.y * this.scale };
    this.fitted = fitted;
    this.notify();
  }
}
