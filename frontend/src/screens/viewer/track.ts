/** One track's measurements by column, null where there is none. */
export type Columns = Record<string, (number | null)[]>;

export const NO_ROTATION = "No rotation could be measured: the grain shows too little texture or shape.";

/** A track's measurements, arranged for the timeline, the plots and the readout. */
export class Track {
  /** First and last frame of each stretch in which the grain was seen. */
  readonly spans: [number, number][] = [];
  readonly suspectFrames: number[];
  /** The row of each plotted sample, with -1 between stretches, so that no line crosses a gap. */
  readonly samples: number[] = [];
  readonly timed: boolean;
  readonly rowsWithRotation: number;
  private readonly rows: Map<number, number>;

  constructor(
    readonly id: number,
    readonly lengthUnit: string,
    readonly columns: Columns,
  ) {
    const frames = columns.frame as number[];
    this.rows = new Map(frames.map((frame, row) => [frame, row]));
    this.timed = columns.time_s?.every((time) => time !== null) ?? false;
    this.rowsWithRotation = columns.rotation_deg?.filter((angle) => angle !== null).length ?? 0;
    this.suspectFrames = frames.filter((_, row) => columns.suspect?.[row]);
    for (const [row, frame] of frames.entries()) {
      const span = this.spans.at(-1);
      if (span?.[1] === frame - 1) span[1] = frame;
      else {
        if (span) this.samples.push(-1);
        this.spans.push([frame, frame]);
      }
      this.samples.push(row);
    }
  }

  at(frame: number, column: string): number | null {
    return this.columns[column]?.[this.rows.get(frame) ?? -1] ?? null;
  }

  curve(column: string): (number | null)[] {
    return this.samples.map((row) => this.columns[column]?.[row] ?? null);
  }

  /** Like `curve`, for a column that increases: a gap lies halfway between its neighbours. */
  axis(column: string): number[] {
    return (this.curve(column) as number[]).map((value, at, all) => value ?? (all[at - 1] + all[at + 1]) / 2);
  }
}
