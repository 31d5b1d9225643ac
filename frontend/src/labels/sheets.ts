import type { Outbox } from "./outbox";
import { type FrameLabels, type Revision, Sheet } from "./sheet";

/** Frames that were only looked at are dropped beyond this many; those with steps to undo are kept. */
const KEPT_FRAMES = 24;

export type ShapesChanged = Revision & { video: number; frame: number; batch: string };

/** A video's frames that have been opened, kept up to date. */
export class Sheets {
  /** In order of last use. */
  private readonly byFrame = new Map<number, Sheet>();

  constructor(
    readonly video: number,
    private readonly outbox: Outbox,
    private readonly fetchLabels: (frame: number) => Promise<FrameLabels>,
  ) {}

  /** Returns the function that stops following the outbox. */
  open(): () => void {
    const follow = () => {
      for (const sheet of this.byFrame.values()) sheet.followOutbox();
    };
    const stops = [
      this.outbox.subscribe(follow),
      this.outbox.onConfirmed((batch, answer) => this.find(batch)?.confirm(batch, answer)),
    ];
    follow();
    return () => {
      for (const stop of stops) stop();
    };
  }

  /** The frame's sheet, which may still need `load`. */
  of(frame: number): Sheet {
    const sheet =
      this.byFrame.get(frame) ?? new Sheet(this.video, frame, this.outbox, () => this.fetchLabels(frame));
    this.byFrame.delete(frame);
    this.byFrame.set(frame, sheet);
    const idle = [...this.byFrame.values()].filter(
      ({ history }) => !history.done.length && !history.undone.length,
    );
    for (const old of idle.slice(0, -KEPT_FRAMES)) this.byFrame.delete(old.frame);
    return sheet;
  }

  hear(change: ShapesChanged): void {
    this.find(change)?.hear(change);
  }

  /** After changes that come without an event for each frame, such as an import. */
  reload(): void {
    for (const sheet of this.byFrame.values()) if (sheet.loaded) sheet.suspect();
  }

  private find({ video, frame }: { video: number; frame: number }): Sheet | undefined {
    return video === this.video ? this.byFrame.get(frame) : undefined;
  }
}
