const BUDGET_BYTES = 256e6;

/** Full-quality pictures of single frames, decoded ahead and kept within a memory budget. */
export class Stills {
  /** In order of last use. */
  private readonly ready = new Map<number, ImageBitmap>();
  private readonly loading = new Map<number, Promise<ImageBitmap>>();

  constructor(private readonly urlOf: (frame: number) => string) {}

  peek(frame: number): ImageBitmap | undefined {
    const bitmap = this.ready.get(frame);
    if (bitmap) {
      this.ready.delete(frame);
      this.ready.set(frame, bitmap);
    }
    return bitmap;
  }

  async load(frame: number): Promise<ImageBitmap> {
    const known = this.peek(frame) ?? this.loading.get(frame);
    if (known) return known;
    const request = this.fetch(frame).finally(() => this.loading.delete(frame));
    this.loading.set(frame, request);
    return request;
  }

  private async fetch(frame: number): Promise<ImageBitmap> {
    const response = await fetch(this.urlOf(frame));
    if (!response.ok) throw new Error(`Frame ${frame} could not be loaded.`);
    const bitmap = await createImageBitmap(await response.blob());
    this.ready.set(frame, bitmap);
    const capacity = Math.max(8, BUDGET_BYTES / (4 * bitmap.width * bitmap.height));
    // Not closed: the one on screen may be among them.
    for (const oldest of this.ready.keys()) if (this.ready.size > capacity) this.ready.delete(oldest);
    return bitmap;
  }
}
