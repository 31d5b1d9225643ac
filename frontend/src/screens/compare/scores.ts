import type { Schemas } from "@/api/client";
import { quantity } from "@/ui/format";

export type Entry = Schemas["ComparisonEntry"];

export interface Score {
  key: keyof Entry["scores"];
  name: string;
  about?: string;
  show(value: number | null): string;
  /** Left out for a score that has no better end. */
  best?: typeof Math.max;
}

const percent = (decimals: number) => (value: number | null) => quantity(value && 100 * value, "%", decimals);
const share = (key: Score["key"], name: string, about?: string): Score => ({
  key,
  name,
  about,
  show: percent(1),
  best: Math.max,
});
const fault = (key: Score["key"], name: string, show: Score["show"], about?: string): Score => ({
  key,
  name,
  about,
  show,
  best: Math.min,
});
const precisions = (kind: "mask" | "box" | "video", name: string, about: string) => [
  share(`${kind}_ap`, `${name} AP`, about),
  share(`${kind}_ap50`, `${name} AP50`),
  share(`${kind}_ap75`, `${name} AP75`),
];

export const SECTIONS: Record<string, Score[]> = {
  "Finding grains": [
    { key: "frames", name: "Frames scored", show: quantity },
    share("f1", "F1", "precision and recall together"),
    share("precision", "Precision", "found grains that are real"),
    share("recall", "Recall", "real grains that were found"),
  ],
  Tracking: [
    share("idf1", "IDF1", "rows that have the right identity"),
    share("mota", "MOTA", "less misses, false grains and switches"),
    fault("id_switches", "ID switches", quantity),
    fault("id_switch_rate", "ID-switch rate", percent(2)),
    ...precisions("video", "Video", "whole tracks' overlap"),
    fault("translation_error_px", "Translation error", (value) => quantity(value, "px", 2), "mean"),
    fault("rotation_error_deg", "Rotation error", (value) => quantity(value, "°", 2), "mean"),
  ],
  Outlines: [
    share("pixel_accuracy", "Pixel accuracy"),
    ...precisions("mask", "Mask", "averaged over IoU 0.5 to 0.95"),
    ...precisions("box", "Box", "averaged over IoU 0.5 to 0.95"),
  ],
};

/** The text of the best value, so that values that read the same are marked alike; none if all do. */
export function bestShown({ key, show, best }: Score, entries: Entry[]): string | undefined {
  const values = entries.flatMap(({ scores }) => scores[key] ?? []);
  return best && new Set(values.map((value) => show(value))).size > 1 ? show(best(...values)) : undefined;
}
