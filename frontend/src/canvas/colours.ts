/** Okabe and Ito's set, with its blue lightened and its black made pale, to show on dark footage. */
const DISTINCT = ["#56b4e9", "#e69f00", "#1fc096", "#f0e442", "#cc79a7", "#7c8cff", "#ee6a1c", "#d9d9d9"];

export const ACCENT = "#45c4b4";
export const WARNING = "#fab005";
export const SELECTED = "#ffffff";
export const INK = "#0f0f10";

/** Colours that colour-blind people can tell apart, for tracks, classes and curves. */
export const distinctColour = (index: number): string => DISTINCT[index % DISTINCT.length];

export const CANVAS_FONT = "500 11px 'Inter Variable', system-ui, sans-serif";
