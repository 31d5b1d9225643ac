import { Center, Group, Text } from "@mantine/core";
import { useQueries } from "@tanstack/react-query";
import { useMemo } from "react";
import { client, dataOf, queries, type Schemas } from "@/api/client";
import { distinctColour, SELECTED } from "@/canvas/colours";
import { NO_ROTATION } from "@/screens/viewer/track";
import { type Curve, Plot } from "@/ui/Plot";
import { useObserved } from "@/ui/useObserved";
import { useDesk } from "./context";
import { useRested } from "./useRested";
import type { ReviewState } from "./useReview";

export type ChainCurves = Schemas["ChainCurves"] & { id: number };

const MOST_TRACKS = 3;
const FRAMES_AROUND = 60;
const PLOT_HEIGHT_PX = 92;

function curvesQuery({ run, rows, overview }: ReviewState, id: number) {
  const params = { path: { run_id: run.id, track_id: id } };
  return {
    queryKey: ["chain curves", run.id, id, rows.get(id)?.version, overview.calibration_revision],
    queryFn: async (): Promise<ChainCurves> => ({
      id,
      ...(await dataOf(client.GET("/api/runs/{run_id}/review/tracks/{track_id}/", { params }))),
    }),
    staleTime: 60_000,
    gcTime: 60_000,
  };
}

export const prefetchCurves = (review: ReviewState, id: number) =>
  queries.prefetchQuery(curvesQuery(review, id));

const loaded = (results: { data?: ChainCurves }[]) => results.flatMap(({ data }) => data ?? []);

export function useCurves(review: ReviewState, ids: number[]): ChainCurves[] {
  const live = ids.slice(0, MOST_TRACKS).filter((id) => !review.rows.get(id)?.deleted);
  const enabled = useRested(live.join());
  return useQueries({
    queries: live.map((id) => ({ ...curvesQuery(review, id), enabled })),
    combine: loaded,
  });
}

/** One value for each frame from `first`, so that a gap stays a gap. */
function byFrame({ frames }: ChainCurves, values: (number | null)[], first: number, length: number) {
  const spread: (number | null)[] = new Array(length).fill(null);
  for (const [row, frame] of frames.entries()) {
    if (frame >= first && frame < first + length) spread[frame - first] = values[row];
  }
  return spread;
}

/** The selected tracks' translation and rotation; around the moment, while a suspect is in hand. */
export function Curves({ chains }: { chains: ChainCurves[] }) {
  const { player, selection, queue } = useDesk();
  const frame = useObserved(player, (each) => each.frame);
  const first = queue.current ? Math.max(0, queue.current.before - FRAMES_AROUND) : 0;
  const last = Math.min(player.lastFrame, (queue.current?.after ?? player.lastFrame) + FRAMES_AROUND);
  const { x, plots } = useMemo(() => {
    const x = Array.from({ length: last - first + 1 }, (_, index) => first + index);
    const plot = (title: string, column: "translation" | "rotation_deg") => {
      const marked: Curve["values"] & (number | null)[] = new Array(x.length).fill(null);
      const curves: Curve[] = chains.map((chain) => {
        const values = byFrame(chain, chain[column], first, x.length);
        for (const span of chain.spans.filter(({ origin }) => origin === "bridged")) {
          for (let at = Math.max(span.first, first); at <= Math.min(span.last, last); at++) {
            marked[at - first] = values[at - first];
          }
        }
        return { label: `${chain.id}`, values, colour: distinctColour(selection.ids.indexOf(chain.id)) };
      });
      if (marked.some((value) => value !== null)) {
        curves.push({ label: "bridged", values: marked, colour: SELECTED, look: "points" });
      }
      const never = chains.every((chain) => chain[column].every((value) => value === null));
      const whyEmpty = never && column === "rotation_deg" ? NO_ROTATION : "Not measured in these frames.";
      return { title, curves, whyEmpty };
    };
    const unit = chains[0]?.length_unit ?? "px";
    return { x, plots: [plot(`Translation (${unit})`, "translation"), plot("Rotation (°)", "rotation_deg")] };
  }, [chains, first, last, selection.ids]);
  return (
    <Group gap={0} pt={4} h={PLOT_HEIGHT_PX + 28} wrap="nowrap" style={{ borderTop: "var(--line)" }}>
      {chains.length > 0 ? (
        plots.map((plot) => (
          <Plot
            key={plot.title}
            {...plot}
            x={x}
            xLabel="Frame"
            height={PLOT_HEIGHT_PX}
            playhead={frame}
            onPick={(index) => player.seek(x[index])}
          />
        ))
      ) : (
        <Center flex={1}>
          <Text size="sm" c="dimmed">
            {selection.ids.length === 0 &&
              "Click a grain for its curves. Shift+click adds a second to compare or swap."}
          </Text>
        </Center>
      )}
    </Group>
  );
}
