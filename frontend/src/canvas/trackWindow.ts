import { contains, longAxis, type Point, turn } from "./geometry";

/** A track's outline about its centre at angle 0. */
export class GrainShape {
  readonly radiusPx: number;
  private madePath?: Path2D;
  private madeCoarsePath?: Path2D;
  private madeAxis?: [Point, Point];

  constructor(
    readonly label: string,
    readonly outline: Float32Array,
  ) {
    let squared = 0;
    for (let i = 0; i < outline.length; i += 2)
      squared = Math.max(squared, outline[i] ** 2 + outline[i + 1] ** 2);
    this.radiusPx = Math.sqrt(squared);
  }

  get axis(): [Point, Point] {
    this.madeAxis ??= longAxis(this.outline);
    return this.madeAxis;
  }

  get path(): Path2D {
    this.madePath ??= this.trace(1);
    return this.madePath;
  }

  /** Every second point: quicker to draw, and alike where the grain is small on screen. */
  get coarsePath(): Path2D {
    this.madeCoarsePath ??= this.trace(2);
    return this.madeCoarsePath;
  }

  private trace(stride: number): Path2D {
    const path = new Path2D();
    for (let i = 0; i < this.outline.length; i += 2 * stride)
      path.lineTo(this.outline[i], this.outline[i + 1]);
    path.closePath();
    return path;
  }
}

/** One grain in one frame. */
export interface Grain extends Point {
  id: number;
  /** Counter-clockwise on screen. It always places the outline, but is measured only if `hasRotation`. */
  angleDeg: number;
  hasRotation: boolean;
  /** The engine's `Doubt` flags; 0 when there is none. */
  doubt: number;
  shape: GrainShape;
}

const ARRAY_TYPES = { uint32: Uint32Array, int32: Int32Array, float32: Float32Array, uint8: Uint8Array };

interface Header {
  start: number;
  stop: number;
  outline_points: number;
  labels: string[];
  arrays: Record<string, { type: keyof typeof ARRAY_TYPES; offset: number; length: number }>;
}

/** The poses of frames `start` to `stop` (exclusive), as the server packs them. */
export class TrackWindow {
  readonly start: number;
  readonly stop: number;
  readonly bytes: number;
  readonly arrays: Record<string, Uint32Array | Int32Array | Float32Array | Uint8Array> = {};
  private readonly shapes = new Map<number, GrainShape>();

  constructor(buffer: ArrayBuffer) {
    const headerBytes = new DataView(buffer).getUint32(0, true);
    const header: Header = JSON.parse(new TextDecoder().decode(new Uint8Array(buffer, 4, headerBytes)));
    const body = buffer.slice(4 + headerBytes);
    for (const [name, { type, offset, length }] of Object.entries(header.arrays)) {
      this.arrays[name] = new ARRAY_TYPES[type](body, offset, length);
    }
    this.start = header.start;
    this.stop = header.stop;

    this.bytes = buffer.byteLength;
    const size = 2 * header.outline_points;
    const outlines = this.arrays.outline_px as Float32Array;
    this.arrays.grain_id.forEach((id, at) => {
      this.shapes.set(id, new GrainShape(header.labels[at], outlines.subarray(at * size, (at + 1) * size)));
    });
  }

  holds(frame: number): boolean {
    return frame >= this.start && frame < this.stop;
  }

  grains(frame: number): Grain[] {
    const [from, to] = this.rowsOf(frame);
    return Array.from({ length: to - from }, (_, index) => this.grainIn(from + index));
  }

  /** The row of a track in a frame, or -1. */
  find(frame: number, trackId: number): number {
    const ids = this.arrays.track_id;
    let [low, high] = this.rowsOf(frame);
    while (low < high) {
      const middle = (low + high) >> 1;
      if (ids[middle] === trackId) return middle;
      if (ids[middle] < trackId) low = middle + 1;
      else high = middle;
    }
    return -1;
  }

  grainIn(row: number): Grain {
    const { track_id, x_px, y_px, angle_deg, has_rotation, doubt } = this.arrays;
    return {
      id: track_id[row],
      x: x_px[row],
      y: y_px[row],
      angleDeg: angle_deg[row],
      hasRotation: has_rotation[row] !== 0,
      doubt: doubt[row],
      shape: this.shapes.get(track_id[row]) as GrainShape,
    };
  }

  private rowsOf(frame: number): [number, number] {
    const offsets = this.arrays.frame_offsets;
    return [offsets[frame - this.start], offsets[frame - this.start + 1]];
  }
}

/** The grain under a point; where outlines overlap, the one whose centre is nearest. */
export function grainAt(grains: Grain[], point: Point): Grain | undefined {
  let [nearest, least]: [Grain | undefined, number] = [undefined, Number.POSITIVE_INFINITY];
  for (const grain of grains) {
    const offset = { x: point.x - grain.x, y: point.y - grain.y };
    const away = Math.hypot(offset.x, offset.y);
    if (away > grain.shape.radiusPx || away >= least) continue;
    if (contains(grain.shape.outline, turn(offset, -grain.angleDeg))) [nearest, least] = [grain, away];
  }
  return nearest;
}
