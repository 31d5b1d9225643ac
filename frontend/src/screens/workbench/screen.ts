import type { Video } from "@/api/types";
import type { Screen, Standing } from "@/app/screens";
import { count } from "@/ui/format";
import { UnsentEdits } from "./SaveStatus";

const useStanding = ({ labelled_frames }: Video): Standing =>
  labelled_frames
    ? { state: "done", note: `${count(labelled_frames, "frame")} labelled` }
    : { state: "todo" };

export default [
  {
    scope: "video",
    path: "label",
    load: () => import("./Workbench"),
    step: { label: "Label", order: 20, action: "Label grains", useStanding, forPhotos: true },
    barItem: UnsentEdits,
  },
] satisfies Screen[];
