import { isActive, useJobs } from "@/app/events";
import { useModels } from "@/app/lists";
import type { Screen, Standing } from "@/app/screens";
import { count } from "@/ui/format";

function useStanding(): Standing {
  const models = useModels().data ?? [];
  const ready = models.filter((model) => model.ready);
  const training = useJobs().some((job) => job.kind === "train" && isActive(job));
  if (training) return { state: "running", note: "Training" };
  if (ready.some(({ weak }) => !weak)) return { state: "done", note: count(ready.length, "model") };
  if (ready.length) return { state: "attention", note: "Weak model" };
  return models[0]?.job?.state === "failed" ? { state: "attention", note: "Failed" } : { state: "todo" };
}

const load = () => import("./Models");

export default [
  { scope: "project", path: "models", load, tab: { label: "Models", order: 40 } },
  {
    scope: "video",
    path: "train",
    load,
    step: { label: "Train", order: 30, action: "Train a model", useStanding },
  },
] satisfies Screen[];
