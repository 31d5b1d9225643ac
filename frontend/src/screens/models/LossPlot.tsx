import { useMemo } from "react";
import type { Job } from "@/api/types";
import { ACCENT } from "@/canvas/colours";
import { Plot } from "@/ui/Plot";

export function LossPlot({ job: { losses }, height }: { job: Job; height?: number }) {
  const steps = useMemo(() => losses.map(([step]) => step), [losses]);
  const curves = useMemo(
    () => [{ label: "Loss", values: losses.map(([, loss]) => loss), colour: ACCENT }],
    [losses],
  );
  return <Plot title="Loss" xLabel="Step" x={steps} curves={curves} height={height} />;
}
