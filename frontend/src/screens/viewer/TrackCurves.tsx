import { Group } from "@mantine/core";
import { useMemo } from "react";
import { api } from "@/api/client";
import type { Run } from "@/api/types";
import { ACCENT } from "@/canvas/colours";
import type { Player } from "@/canvas/player";
import { Plot } from "@/ui/Plot";
import { useObserved } from "@/ui/useObserved";
import { NO_ROTATION, Track } from "./track";

const LIVE_REFRESH_MS = 2000;

export function useTrack(run: Run, trackId: number | null): Track | undefined {
  const { data, isError } = api.useQuery(
    "get",
    "/api/runs/{run_id}/tracks/{track_id}/",
    { params: { path: { run_id: run.id, track_id: trackId ?? 0 } } },
    {
      enabled: trackId !== null,
      refetchInterval: run.finished ? false : LIVE_REFRESH_MS,
      // The plots keep their place while the next grain's load.
      placeholderData: (earlier) => earlier,
    },
  );
  const shown = trackId === null || isError ? undefined : data;
  return useMemo(() => shown && new Track(shown.track_id, shown.length_unit, shown.columns), [shown]);
}

export function TrackCurves({ track, player }: { track: Track; player: Player }) {
  const frame = useObserved(player, (each) => each.frame);
  const unit = track.lengthUnit;
  const along = track.timed ? "time_s" : "frame";
  const { x, frames, plots } = useMemo(() => {
    const plot = (title: string, column: string, whyEmpty?: string) => ({
      title,
      whyEmpty,
      curves: [{ label: title, values: track.curve(column), colour: ACCENT }],
    });
    return {
      x: track.axis(along),
      frames: track.axis("frame"),
      plots: [
        plot(`Translation (${unit})`, `translation_${unit}`, "No position of this grain was measured."),
        plot("Rotation (°)", "rotation_deg", NO_ROTATION),
      ],
    };
  }, [track, unit, along]);
  return (
    <Group gap={0} pt={4} wrap="nowrap" align="stretch" style={{ borderTop: "var(--line)" }}>
      {plots.map(({ title, ...plot }) => (
        <Plot
          key={title}
          {...plot}
          x={x}
          title={`Grain ${track.id} · ${title}`}
          xLabel={track.timed ? "Time (s)" : "Frame"}
          playhead={track.at(frame, along) ?? undefined}
          onPick={(index) => player.seek(frames[index])}
        />
      ))}
    </Group>
  );
}
