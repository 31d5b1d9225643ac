import { useElementSize } from "@mantine/hooks";
import { type PointerEvent, useMemo } from "react";
import type { Player } from "@/canvas/player";
import { quantity } from "./format";
import classes from "./Timeline.module.css";
import { useObserved } from "./useObserved";

/** One colour's worth of marks. Later bands are drawn over earlier ones. */
export interface Band {
  /** Shown when the pointer rests on the band. */
  label: string;
  colour: string;
  /** First and last frame of each stretch. */
  spans?: [number, number][];
  frames?: number[];
  /** The part of the bar's height that it takes, from 0 at the top to 1. */
  height?: [number, number];
}

const TICK_SPACING_PX = 70;

function ticks(lastFrame: number, widthPx: number): number[] {
  const least = Math.max(1, (lastFrame * TICK_SPACING_PX) / Math.max(widthPx, 1));
  const decade = 10 ** Math.floor(Math.log10(least));
  const step = decade * ([1, 2, 5].find((factor) => factor * decade >= least) ?? 10);
  return Array.from({ length: Math.floor(lastFrame / step) + 1 }, (_, index) => index * step);
}

function pathOf({ spans = [], frames = [], height: [top, bottom] = [0, 1] }: Band, leastFrames: number) {
  return [...spans, ...frames.map((frame) => [frame, frame])]
    .map(([first, last]) => {
      const pad = Math.max(0, leastFrames - (last - first)) / 2;
      return `M${first - pad} ${top}H${last + pad}V${bottom}H${first - pad}z`;
    })
    .join("");
}

/** A scrub bar over all frames. Memoise `bands` where they are long. */
export function Timeline({ player, bands }: { player: Player; bands?: Band[] }) {
  const frame = useObserved(player, (each) => each.target);
  const { ref, width } = useElementSize<HTMLDivElement>();
  const span = Math.max(player.lastFrame, 1);
  const left = (at: number) => ({ left: `${(100 * at) / span}%` });
  const paths = useMemo(
    () =>
      bands?.map((band) => (
        <path key={band.label} d={pathOf(band, (3 * span) / Math.max(width, 100))} fill={band.colour}>
          <title>{band.label}</title>
        </path>
      )),
    [bands, span, width],
  );
  const scrub = ({ currentTarget, clientX }: PointerEvent) => {
    const box = currentTarget.getBoundingClientRect();
    player.seek(((clientX - box.left) / box.width) * span);
  };
  return (
    <div
      ref={ref}
      className={`${classes.timeline} mantine-focus-auto`}
      role="slider"
      tabIndex={0}
      aria-label="Timeline"
      aria-valuemin={0}
      aria-valuemax={player.lastFrame}
      aria-valuenow={frame}
      onPointerDown={(event) => {
        event.currentTarget.setPointerCapture(event.pointerId);
        scrub(event);
      }}
      onPointerMove={(event) => event.currentTarget.hasPointerCapture(event.pointerId) && scrub(event)}
    >
      <svg className={classes.track} viewBox={`0 0 ${span} 1`} preserveAspectRatio="none" aria-hidden="true">
        {paths}
      </svg>
      {ticks(player.lastFrame, width).map((tick) => (
        <span key={tick} className={classes.tick} style={left(tick)}>
          {quantity(tick)}
        </span>
      ))}
      <div className={classes.playhead} style={left(frame)} />
    </div>
  );
}
