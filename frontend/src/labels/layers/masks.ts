import type { Shape } from "../shape";

const MASK_ALPHA = 110;

/** LabelMe's embedded masks, tinted for drawing. Their pixels are usually 1, which would show as black. */
export class MaskPictures {
  private readonly pictures = new WeakMap<Shape["extra"], { colour: string; picture?: HTMLCanvasElement }>();

  constructor(private readonly onReady: () => void) {}

  get(shape: Shape, colour: string): HTMLCanvasElement | undefined {
    const known = this.pictures.get(shape.extra);
    if (known?.colour === colour) return known.picture;
    this.pictures.set(shape.extra, { colour });
    const image = new Image();
    image.onload = () => {
      this.pictures.set(shape.extra, { colour, picture: tint(image, colour) });
      this.onReady();
    };
    image.src = `data:image/png;base64,${shape.extra.mask}`;
    return undefined;
  }
}

function tint(image: HTMLImageElement, colour: string): HTMLCanvasElement {
  const { width, height } = image;
  const canvas = Object.assign(document.createElement("canvas"), { width, height });
  const context = canvas.getContext("2d") as CanvasRenderingContext2D;
  context.drawImage(image, 0, 0);
  const pixels = context.getImageData(0, 0, width, height);
  const { data } = pixels;
  for (let at = 0; at < data.length; at += 4)
    data[at + 3] = data[at] || data[at + 1] || data[at + 2] ? MASK_ALPHA : 0;
  context.putImageData(pixels, 0, 0);
  context.globalCompositeOperation = "source-in";
  context.fillStyle = colour;
  context.fillRect(0, 0, width, height);
  return canvas;
}
