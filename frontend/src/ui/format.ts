/** A number with a fixed count of decimals and its unit, or a dash where there is none. */
export function quantity(value: number | null | undefined, unit = "", decimals = 0): string {
  if (value == null || !Number.isFinite(value)) return "–";
  const digits = value.toLocaleString("en-US", {
    minimumFractionDigits: decimals,
    maximumFractionDigits: decimals,
    signDisplay: "negative",
  });
  return withUnit(digits, unit);
}

/** For values of unknown size: "29.97 frames/s", "0.2056 mm/px". */
export const significant = (value: number, unit = "", digits = 4): string =>
  withUnit(value.toLocaleString("en-US", { maximumSignificantDigits: digits }), unit);

const withUnit = (digits: string, unit: string) =>
  digits.replace("-", "−") + (/^(°|%|$)/.test(unit) ? unit : `\u00a0${unit}`);

export const count = (n: number, noun: string, plural = `${noun}s`): string =>
  quantity(n, n === 1 ? noun : plural);

export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  if (whole < 60) return `${whole} s`;
  if (whole < 600) return `${Math.floor(whole / 60)} min ${whole % 60} s`;
  const minutes = Math.round(whole / 60);
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export function fileSize(bytes: number): string {
  const power = Math.min(Math.floor(Math.log10(Math.max(bytes, 1)) / 3), 4);
  return significant(bytes / 1000 ** power, ["B", "kB", "MB", "GB", "TB"][power], 3);
}

export const dateTime = (iso: string): string =>
  new Date(iso).toLocaleString("en-GB", { dateStyle: "medium", timeStyle: "short" });

export const capitalise = (text: string): string => text.charAt(0).toUpperCase() + text.slice(1);
