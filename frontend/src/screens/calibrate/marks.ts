import type { Schemas } from "@/api/client";

export const PREVIEW = "/api/videos/{video_id}/calibration/preview/";

export type Pair = [number, number];
export type Preview = Schemas["CalibrationPreview"];

/** A calibration while it is edited: a ruler may still lack its length, and a plane its size. */
export type Draft = Partial<
  Omit<Schemas["Calibration"], "ruler" | "plane" | "reference" | "region_px" | "origin_px" | "x_axis_px">
> & {
  ruler?: { points_px: Pair[]; length_mm?: number | null } | null;
  plane?: { points_px: Pair[]; points_mm: Pair[] } | null;
  reference?: { frame: number; outlines_px: Pair[][] } | null;
  region_px?: Pair[] | null;
  origin_px?: Pair | null;
  x_axis_px?: Pair | null;
};

/** Something made of points on the picture. */
export interface Mark {
  name: string;
  colour: string;
  /** One for each point that it needs. A polygon has one, and takes any number of points. */
  prompts: string[];
  polygon?: boolean;
  read(draft: Draft): Pair[];
  write(draft: Draft, points: Pair[]): Draft;
}

export const RULER: Mark = {
  name: "Known length",
  colour: "#f0e442",
  prompts: ["Click one end of the known length", "Click its other end"],
  read: (draft) => draft.ruler?.points_px ?? [],
  write: (draft, points_px) => ({ ...draft, ruler: { ...draft.ruler, points_px } }),
};

export const PLANE: Mark = {
  name: "Corners",
  colour: "#f0e442",
  prompts: ["bottom left", "bottom right", "top right", "top left"].map(
    (at) => `Click the rectangle's ${at} corner`,
  ),
  read: (draft) => draft.plane?.points_px ?? [],
  write: (draft, points_px) => ({ ...draft, plane: { points_mm: [], ...draft.plane, points_px } }),
};

export const AXES: Mark = {
  name: "Origin, x axis",
  colour: "#ee6a1c",
  prompts: ["Click the origin", "Click a point on the x axis, or press Enter to keep the axes as they are"],
  read: ({ origin_px, x_axis_px }) => [origin_px, x_axis_px].filter((point) => point != null),
  write: (draft, [origin_px, x_axis_px]) => ({ ...draft, origin_px, x_axis_px }),
};

export const REGION: Mark = {
  name: "Region",
  colour: "#56b4e9",
  prompts: ["Click the region's corners, then press Enter"],
  polygon: true,
  read: (draft) => draft.region_px ?? [],
  write: (draft, points) => ({ ...draft, region_px: points.length ? points : null }),
};

/** A new part is added to the others; the first one fixes the frame that they all lie on. */
export const rigPart = (index: number, frame: number): Mark => ({
  name: `Rig part ${index + 1}`,
  colour: "#cc79a7",
  prompts: ["Click round a textured part of the rig that no grain covers, then press Enter"],
  polygon: true,
  read: (draft) => draft.reference?.outlines_px[index] ?? [],
  write(draft, points) {
    const outlines_px = (draft.reference?.outlines_px ?? []).toSpliced(
      index,
      1,
      ...(points.length ? [points] : []),
    );
    return { ...draft, reference: outlines_px.length ? { frame, ...draft.reference, outlines_px } : null };
  },
});

export const rigParts = ({ reference }: Draft): Mark[] =>
  reference?.outlines_px.map((_, index) => rigPart(index, reference.frame)) ?? [];

export const marksOf = (draft: Draft): Mark[] => [RULER, PLANE, AXES, REGION, ...rigParts(draft)];

export const pointsText = (points: Pair[]): string =>
  points.map((point) => point.map((value) => Number(value.toPrecision(7))).join(" ")).join("; ");

/** From "x y; x y". Null for anything else, so that a decimal comma is never taken for two numbers. */
export function parsePoints(text: string): Pair[] | null {
  const parts = text.split(";").filter((part) => part.trim());
  const points = parts.map((part) => part.trim().split(/,?\s+/).map(Number));
  return points.every((point) => point.length === 2 && point.every(Number.isFinite))
    ? (points as Pair[])
    : null;
}

export const isScaled = ({ mm_per_px, ruler, plane }: Draft) => Boolean(mm_per_px || ruler || plane);

/** What the person must still do before the draft can be checked. */
export function unfinished({ ruler, plane }: Draft): string | null {
  if (ruler && ruler.points_px.length !== 2) return "Mark both ends of the known length.";
  if (ruler && !ruler.length_mm) return "Enter the known length.";
  if (plane && plane.points_px.length !== 4) return "Mark the four corners.";
  if (plane && !(plane.points_mm.some(([x]) => x) && plane.points_mm.some(([, y]) => y)))
    return "Enter the rectangle's width and height.";
  return null;
}
