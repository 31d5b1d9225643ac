import type { Schemas } from "@/api/client";

export type Method = NonNullable<Schemas["TrainingRequest"]["method"]>;
export type Tracker = NonNullable<Schemas["AnalysisRequest"]["tracker"]>;

export const METHODS: Record<Method, { label: string; about: string; tracker: Tracker }> = {
  rigid: {
    label: "Rigid (recommended)",
    about: "Follows each grain's texture and outline. The fastest, and measures round grains' rotation too.",
    tracker: "rigid",
  },
  "maskrcnn-deepsort": {
    label: "Mask R-CNN and Deep SORT",
    about: "As published. Segments every frame, and reads rotation from an ellipse.",
    tracker: "deepsort",
  },
  masktrack: {
    label: "MaskTrack R-CNN",
    about: "As published. Needs grains that keep their ids in two or more frames.",
    tracker: "masktrack",
  },
};

export const TRACKERS: Record<Tracker, string> = {
  rigid: "Rigid",
  deepsort: "Deep SORT",
  masktrack: "MaskTrack",
  iou: "IoUTracker+",
};
