/** The part of the source's range that is spread from black to white, as fractions of that range. */
export interface Levels {
  black: number;
  white: number;
}

export const FULL_RANGE: Levels = { black: 0, white: 1 };

const CLIPPED_SHARE = 0.005;
const LEAST_RANGE = 2 / 255;

/** The CSS filter that maps `black` to 0 and `white` to 1. */
export const filterOf = ({ black, white }: Levels): string =>
  black === 0 && white === 1
    ? ""
    : `brightness(${1 / (white + black)}) contrast(${(white + black) / (white - black)})`;

/** The levels that clip half a percent at each end, from RGBA pixels that were rendered at `shown`. */
export function autoLevels(rgba: Uint8ClampedArray, shown: Levels): Levels {
  const greys = Uint8Array.from(
    { length: rgba.length / 4 },
    (_, at) => (rgba[4 * at] + rgba[4 * at + 1] + rgba[4 * at + 2]) / 3,
  ).sort();
  const level = (share: number, extra: number) =>
    shown.black +
    ((greys[Math.floor(share * (greys.length - 1))] + extra) / 255) * (shown.white - shown.black);
  const white = Math.min(Math.max(level(1 - CLIPPED_SHARE, 1), LEAST_RANGE), 1);
  return { black: Math.min(level(CLIPPED_SHARE, 0), 0.9 * white), white };
}
