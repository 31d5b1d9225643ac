import { whileBusy } from "@/api/busy";
import { clamp } from "./geometry";
import { Observable } from "./observable";
import type { Layer } from "./stage";
import { Stills } from "./stills";
import type { Viewport } from "./viewport";

export interface Footage {
  frameCount: number;
  /** A constant-rate video with one frame for each source frame; null for a photograph. */
  proxy: { url: string; fps: number } | null;
  stillUrl(frame: number): string;
}

/** Stills cost the server a decode, so none is asked for while someone is still scrubbing. */
const SETTLE_MS = 60;
const PREFETCH_STEPS = [1, 2, -1, 3, 4];

/**
 * Plays the proxy, and shows full-quality stills when paused. `frame` changes only together with the
 * picture, so whatever is drawn for `frame` lies on its own frame.
 */
export class Player extends Observable implements Layer {
  /** The frame on screen. */
  frame: number;
  /** The frame asked for; it leads `frame` while a picture loads. */
  target: number;
  playing = false;
  /** Playing, but held back by `canShow`. */
  waiting = false;
  speed = 1;
  /** First and last frame to repeat. */
  loop: [number, number] | null = null;
  error: string | null = null;
  picture: ImageBitmap | VideoFrame | null = null;
  stills: Stills;
  /** Playback waits at a frame for which this is false; call `resume` when that may have changed. */
  canShow: (frame: number) => boolean = () => true;

  private readonly video = document.createElement("video");
  private direction = 1;
  private settleTimer = 0;
  private frameCallback = 0;
  private untakenTimeS: number | null = null;

  constructor(
    readonly footage: Footage,
    firstFrame = 0,
  ) {
    super();
    this.stills = new Stills(footage.stillUrl);
    this.frame = this.target = clamp(firstFrame, 0, this.lastFrame);
    this.video.muted = this.video.playsInline = true;
    this.video.preload = "auto";
  }

  get lastFrame(): number {
    return this.footage.frameCount - 1;
  }

  get loading(): boolean {
    return this.picture === null || this.frame !== this.target;
  }

  /** Starts loading. Returns the function that stops everything. */
  open(): () => void {
    const { video } = this;
    if (this.footage.proxy) {
      video.src = this.footage.proxy.url;
      video.onseeked = () => {
        this.takeProxyFrame();
        if (!this.playing) this.seekProxy();
      };
      video.onended = () => this.playing && (this.loop ? this.play() : this.seek(this.lastFrame));
      video.onerror = () => this.fail("The video cannot be played here; stepping through it still works.");
      this.watchProxy();
    }
    this.loadStills();
    return () => {
      this.playing = false;
      clearTimeout(this.settleTimer);
      video.cancelVideoFrameCallback(this.frameCallback);
      video.onerror = null;
      video.removeAttribute("src");
      video.load();
      this.setPicture(null);
    };
  }

  /** Pauses, and shows that frame. */
  seek(frame: number): void {
    const target = clamp(Math.round(frame), 0, this.lastFrame);
    this.direction = Math.sign(target - this.target) || this.direction;
    this.target = target;
    this.playing = this.waiting = false;
    this.video.pause();
    clearTimeout(this.settleTimer);
    this.settleTimer = window.setTimeout(() => this.loadStills(), SETTLE_MS);
    const still = this.stills.peek(target);
    if (still) this.show(target, still);
    else {
      this.seekProxy();
      this.notify();
    }
  }

  step(frames: number): void {
    this.seek(this.target + frames);
  }

  play(): void {
    if (!this.footage.proxy || this.lastFrame < 1) return;
    const [first, last] = this.loop ?? [0, this.lastFrame];
    if (this.target < first || this.target >= last) this.target = first;
    clearTimeout(this.settleTimer);
    this.moveProxy(this.target);
    this.playing = this.waiting = true;
    this.resume();
    this.notify();
  }

  pause(): void {
    if (this.playing) this.seek(this.frame);
  }

  toggle(): void {
    if (this.playing) this.pause();
    else this.play();
  }

  resume(): void {
    if (!this.waiting || !this.canShow(Math.min(this.target + 1, this.lastFrame))) return;
    this.waiting = false;
    this.video.playbackRate = this.speed;
    // Rejected when a pause overtakes it; real failures arrive as the element's error event.
    this.video.play().catch(() => {});
    this.notify();
  }

  setSpeed(speed: number): void {
    this.speed = this.video.playbackRate = speed;
    this.notify();
  }

  setLoop(range: [number, number] | null): void {
    this.loop = range && [Math.max(range[0], 0), Math.min(range[1], this.lastFrame)];
    this.notify();
  }

  /** For another rendering of the same frames, such as a different brightness window. */
  setStillUrl(stillUrl: Footage["stillUrl"]): void {
    this.stills = new Stills(stillUrl);
    this.loadStills();
  }

  draw(context: CanvasRenderingContext2D, view: Viewport): void {
    if (!this.picture) return;
    context.imageSmoothingEnabled = view.scale < 4;
    context.drawImage(this.picture, 0, 0, view.picture.width, view.picture.height);
  }

  /** A seek to a frame's very start often lands on the one before. */
  private middleOf(frame: number): number {
    return (frame + 0.5) / (this.footage.proxy?.fps ?? 1);
  }

  private frameAt(timeS: number): number {
    return Math.floor(timeS * (this.footage.proxy?.fps ?? 1) + 0.25);
  }

  /** One seek at a time, or a scrub shows nothing until it stops. */
  private seekProxy(): void {
    const { video, target } = this;
    if (!this.footage.proxy || video.seeking || this.frame === target) return;
    if (Math.abs(video.currentTime - this.middleOf(target)) > 1e-4) this.moveProxy(target);
  }

  private moveProxy(frame: number): void {
    this.untakenTimeS = null;
    this.video.currentTime = this.middleOf(frame);
  }

  private watchProxy(): void {
    this.frameCallback = this.video.requestVideoFrameCallback((_, { mediaTime }) => {
      this.watchProxy();
      this.untakenTimeS = mediaTime;
      this.takeProxyFrame();
    });
  }

  /** A seek's frame is announced before it can be read, so this also runs when the seek ends. */
  private takeProxyFrame(): void {
    const { untakenTimeS: mediaTime, video, target } = this;
    if (mediaTime === null || video.readyState < HTMLMediaElement.HAVE_CURRENT_DATA) return;
    this.untakenTimeS = null;
    if (!this.playing && this.frame === target) return;
    // The element may already have moved past `mediaTime`; the snapshot knows its own time.
    const snapshot = new VideoFrame(video);
    const frame = this.frameAt(Math.max(mediaTime, snapshot.timestamp / 1e6));
    if (this.playing) this.advance(frame, snapshot);
    else if (Math.abs(frame - target) < Math.abs(this.frame - target)) this.show(frame, snapshot);
    else snapshot.close();
  }

  private advance(frame: number, snapshot: VideoFrame): void {
    // A frame from before the latest seek can still arrive.
    if (frame < this.target || frame > this.frameAt(this.video.currentTime) + 2) {
      snapshot.close();
      return;
    }
    this.target = frame;
    if (!this.canShow(Math.min(frame + 1, this.lastFrame))) {
      this.waiting = true;
      this.video.pause();
    }
    this.show(frame, snapshot);
    if (this.loop && frame >= this.loop[1]) this.play();
  }

  private async loadStills(): Promise<void> {
    const { target, stills } = this;
    const wanted = () => !this.playing && this.target === target && this.stills === stills;
    try {
      const still = await whileBusy(stills.load(target));
      if (wanted()) this.show(target, still);
    } catch {
      if (wanted()) this.fail(`Frame ${target} could not be loaded. Check the connection, then step again.`);
      return;
    }
    for (const step of PREFETCH_STEPS) {
      const frame = target + step * this.direction;
      // A failure is reported if the frame is ever shown.
      if (wanted() && frame >= 0 && frame <= this.lastFrame) await stills.load(frame).catch(() => {});
    }
  }

  private show(frame: number, picture: ImageBitmap | VideoFrame): void {
    this.setPicture(picture);
    this.frame = frame;
    this.error = null;
    this.notify();
  }

  private setPicture(picture: Player["picture"]): void {
    if (this.picture instanceof VideoFrame) this.picture.close();
    this.picture = picture;
  }

  private fail(message: string): void {
    this.playing = this.waiting = false;
    this.error = message;
    this.notify();
  }
}
