import { Observable } from "./observable";
import type { Grain, TrackWindow } from "./trackWindow";

export const TRAIL_FRAMES = 30;
const WINDOW_FRAMES = 90;
const AHEAD_FRAMES = 150;
const BUDGET_BYTES = 64e6;
const RETRY_MS = 2000;

/** The windows of a run around the frame being watched, within a memory budget. */
export class TrackStore extends Observable {
  /** Frames below this can be loaded. */
  framesReady = 0;
  error: string | null = null;
  private windows: TrackWindow[] = [];
  /** Drawn only until its replacement arrives, so that an edit does not make the outlines blink. */
  private outdated: TrackWindow | undefined;
  private focus: number | null = null;
  private generation = 0;
  private revision = -1;
  private loading = false;

  constructor(private readonly load: (start: number, stop: number) => Promise<TrackWindow>) {
    super();
  }

  windowAt(frame: number): TrackWindow | undefined {
    return this.current(frame) ?? (this.outdated?.holds(frame) ? this.outdated : undefined);
  }

  /** Empty until the frame is loaded. */
  grains(frame: number): Grain[] {
    return this.windowAt(frame)?.grains(frame) ?? [];
  }

  grain(frame: number, trackId: number): Grain | undefined {
    const window = this.windowAt(frame);
    const row = window?.find(frame, trackId) ?? -1;
    return row < 0 ? undefined : window?.grainIn(row);
  }

  /** Loads around this frame from now on; null stops loading. */
  watch(frame: number | null): void {
    this.focus = frame;
    void this.fill();
  }

  setFramesReady(frames: number): void {
    if (frames <= this.framesReady) return;
    this.framesReady = frames;
    this.notify();
    void this.fill();
  }

  add(window: TrackWindow): void {
    const away = ({ start, stop }: TrackWindow) => Math.abs((start + stop) / 2 - (this.focus ?? 0));
    let bytes = 0;
    // The nearest few stay whatever they weigh, or the same windows would be loaded for ever.
    this.windows = [window, ...this.windows]
      .sort((a, b) => away(a) - away(b))
      .filter((each) => {
        bytes += each.bytes;
        return bytes <= BUDGET_BYTES || away(each) <= AHEAD_FRAMES + 2 * WINDOW_FRAMES;
      });
    this.framesReady = Math.max(this.framesReady, window.stop);
    this.notify();
  }

  /** Call when the tracks have changed on the server. */
  reload(): void {
    this.outdated = this.windowAt(this.focus ?? 0);
    this.windows = [];
    this.generation += 1;
    this.loading = false;
    this.notify();
    void this.fill();
  }

  /** Reloads once for each revision, however many messengers announce it. */
  reloadFor(revision: number): void {
    if (revision <= this.revision) return;
    this.revision = revision;
    this.reload();
  }

  /** Loads the window of a frame that may be wanted soon. If that fails, it is loaded when it is. */
  async preload(frame: number): Promise<void> {
    if (this.current(frame) || frame >= this.framesReady) return;
    const { generation } = this;
    const start = frame - (frame % WINDOW_FRAMES);
    const window = await this.load(start, Math.min(start + WINDOW_FRAMES, this.framesReady)).catch(
      () => null,
    );
    if (window && generation === this.generation && !this.current(frame)) this.add(window);
  }

  /** As `windowAt`, but never one that is waiting for its replacement. */
  current(frame: number): TrackWindow | undefined {
    return this.windows.find((window) => window.holds(frame));
  }

  /** The frame in view first, then those ahead of it, then its trail. */
  private firstMissing(): number | undefined {
    if (this.focus === null) return undefined;
    const stretches = [
      [this.focus, this.focus + AHEAD_FRAMES],
      [Math.max(0, this.focus - TRAIL_FRAMES), this.focus],
    ];
    for (const [from, to] of stretches) {
      let frame = from;
      for (let window = this.current(frame); window; window = this.current(frame)) frame = window.stop;
      if (frame < Math.min(to, this.framesReady)) return frame;
    }
    return undefined;
  }

  private async fill(): Promise<void> {
    const missing = this.loading ? undefined : this.firstMissing();
    if (missing === undefined) return;
    const { generation } = this;
    const start = missing - (missing % WINDOW_FRAMES);
    this.loading = true;
    try {
      const window = await this.load(start, Math.min(start + WINDOW_FRAMES, this.framesReady));
      if (generation !== this.generation) return;
      if (!window.holds(missing)) throw new Error(`The outlines of frame ${missing} are not there yet.`);
      this.error = null;
      this.windows = this.windows.filter((each) => each.start < window.start || each.stop > window.stop);
      this.add(window);
    } catch (error) {
      this.error = (error as Error).message;
      this.notify();
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    if (generation !== this.generation) return;
    this.loading = false;
    await this.fill();
  }
}
