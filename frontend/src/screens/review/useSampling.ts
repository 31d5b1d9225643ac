import { useEffect, useEffectEvent, useState } from "react";
import { client, type Schemas } from "@/api/client";
import { useDesk } from "./context";
import { lifeStrip, prefetchPicture } from "./Strips";

export type Sample = Schemas["ChainSample"];

/** A sample being checked. `wrong` has an answer for each chain looked at so far. */
export interface Check {
  drawn: Sample;
  wrong: boolean[];
}

const PREFETCHED = 2;

export function useSampling() {
  const desk = useDesk();
  const { selection, queue, send, ofRun, stage } = desk;
  const [check, setCheck] = useState<Check | null>(null);
  const place = check?.wrong.length ?? 0;
  const track = check?.drawn.sample[place];
  const show = useEffectEvent((id: number) => {
    selection.show(id);
    for (const next of check?.drawn.sample.slice(place + 1, place + 1 + PREFETCHED) ?? []) {
      prefetchPicture(lifeStrip(desk, next));
    }
  });
  useEffect(() => {
    if (track !== undefined) show(track);
  }, [track]);

  const stop = () => {
    setCheck(null);
    selection.set([]);
    stage.view.fit();
  };
  const approve = async ({ drawn: { sample, upper_error_rates: _, ...seen }, wrong }: Check) => {
    const body = { ...seen, checked: wrong.length, wrong: sample.filter((_, index) => wrong[index]) };
    await send(() => client.POST("/api/runs/{run_id}/review/bulk-approval/", { ...ofRun, body }));
    stop();
  };
  return {
    check,
    approve,
    stop,
    begin(drawn: Sample) {
      queue.leave();
      setCheck({ drawn, wrong: [] });
    },
    answer: (wrong: boolean) => setCheck((now) => now && { ...now, wrong: [...now.wrong, wrong] }),
    back: () => setCheck((now) => now && { ...now, wrong: now.wrong.slice(0, -1) }),
  };
}

export type Sampling = ReturnType<typeof useSampling>;
