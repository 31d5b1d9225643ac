import type { Video } from "@/api/types";
import type { Screen, Standing } from "@/app/screens";
import { isScaled } from "./marks";

function useStanding({ calibration, kind }: Video): Standing {
  const scaled = isScaled(calibration);
  const timed = kind === "photo" || "capture_fps" in calibration;
  if (scaled && timed) return { state: "done", note: "Calibrated" };
  if (!scaled && !("capture_fps" in calibration)) return { state: "todo" };
  return {
    state: "attention",
    note: scaled ? "Capture rate not confirmed" : "No scale: lengths are in pixels",
  };
}

export default [
  {
    scope: "video",
    path: "calibrate",
    load: () => import("./Calibrate"),
    step: {
      label: "Calibrate",
      order: 10,
      action: "Calibrate",
      useStanding,
      forPhotos: true,
      role: "reviewer",
    },
  },
] satisfies Screen[];
