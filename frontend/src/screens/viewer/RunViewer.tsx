import { Loader } from "@mantine/core";
import { useEffect, useEffectEvent, useMemo } from "react";
import { useLocation } from "react-router";
import type { Run } from "@/api/types";
import { isActive, useJob } from "@/app/events";
import { isAbandoned } from "@/app/lists";
import { useUrlNumber } from "@/app/url";
import { useTracks } from "@/app/useTracks";
import { ACCENT, WARNING } from "@/canvas/colours";
import type { Player } from "@/canvas/player";
import type { Stage } from "@/canvas/stage";
import { LossPlot } from "@/screens/models/LossPlot";
import { StageView } from "@/ui/StageView";
import type { Band } from "@/ui/Timeline";
import { Transport } from "@/ui/Transport";
import { useObserved } from "@/ui/useObserved";
import { Hint, Workspace } from "@/ui/Workspace";
import { ClassColours } from "./ClassColours";
import { FollowButton } from "./FollowButton";
import { FootageSection } from "./FootageSection";
import { GrainSection } from "./GrainSection";
import { Notices } from "./Notices";
import { OverlayTools } from "./OverlayTools";
import { RunSection } from "./RunSection";
import { TrackCurves, useTrack } from "./TrackCurves";
import { useGrainPicking } from "./useGrainPicking";

export function RunViewer({ run, stage, player }: { run: Run; stage: Stage; player: Player }) {
  const { store, layer } = useTracks(run, stage, player);
  const [trackId, select] = useUrlNumber("track");
  const tool = useGrainPicking({ stage, player, store, layer }, trackId, select);
  const track = useTrack(run, trackId);
  const job = useJob(run.job);
  const earlierJob = useJob(job?.state === "queued" ? job.after : null);
  const busyJob = isActive(earlierJob) ? earlierJob : isActive(job) ? job : undefined;
  const framesReady = useObserved(store, (each) => each.framesReady);
  const waiting = useObserved(player, (each) => each.waiting);
  const error = useObserved(store, (each) => each.error);

  // A short analysis may be over before the person who started it gets here.
  const watching = useLocation().state?.justStarted || (!run.finished && isActive(job));
  const watchLive = useEffectEvent(() => watching && player.target === 0 && player.play());
  useEffect(() => void watchLive(), []);
  const stopped = isAbandoned(run);
  useEffect(() => {
    if (stopped) player.pause();
  }, [stopped, player]);

  const bands = useMemo(
    (): Band[] => [
      { label: "Analysed", colour: "#55555a", spans: framesReady ? [[0, framesReady - 1]] : [] },
      { label: "The grain is seen", colour: ACCENT, spans: track?.spans, height: [0.3, 0.7] },
      { label: "The grain is in doubt", colour: WARNING, frames: track?.suspectFrames, height: [0.3, 0.7] },
      {
        label: "Notices",
        colour: WARNING,
        frames: run.notices.flatMap(({ frames }) => frames),
        height: [0, 0.3],
      },
    ],
    [framesReady, track, run.notices],
  );

  const tools = (
    <OverlayTools layer={layer}>
      <ClassColours layer={layer} />
      <FollowButton view={stage.view} player={player} store={store} trackId={trackId} />
    </OverlayTools>
  );
  const side = (
    <>
      <RunSection run={run} job={busyJob ?? job} />
      <Notices run={run} player={player} />
      {framesReady > 0 && <GrainSection {...{ player, store, trackId, track, select }} />}
      <FootageSection />
    </>
  );
  const below = player.lastFrame > 0 && (
    <>
      <Transport player={player} bands={bands} />
      {track && <TrackCurves track={track} player={player} />}
      {busyJob && framesReady === 0 && busyJob.losses.length > 1 && <LossPlot job={busyJob} />}
    </>
  );
  return (
    <Workspace tools={tools} side={side} below={below}>
      <StageView stage={stage} player={player} tool={tool} />
      {error && <Hint>{error}</Hint>}
      {!error && busyJob && (waiting || framesReady === 0) && (
        <Hint>
          <Loader size={12} />
          {busyJob !== job
            ? "The model is trained first; the analysis follows"
            : "Outlines appear as frames are analysed"}
        </Hint>
      )}
    </Workspace>
  );
}
