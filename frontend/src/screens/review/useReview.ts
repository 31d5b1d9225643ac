import { useCallback, useMemo, useRef, useState } from "react";
import { api, dataOf, ofRun, queries, refresh } from "@/api/client";
import type { Run } from "@/api/types";
import { useHasRole, useUser } from "@/app/context";
import { useProjectEvent } from "@/app/events";
import type { TrackStore } from "@/canvas/trackStore";
import { applyChange, type Change, type Overview } from "./state";

export const OVERVIEW = "/api/runs/{run_id}/review/";
export const SUSPECTS = "/api/runs/{run_id}/review/suspects/";
export const LOG = "/api/runs/{run_id}/review/log/";
export const NOTES = "/api/runs/{run_id}/review/notes/";

/** What a request says that its sender saw. */
export type Seen = Pick<Overview, "revision" | "calibration_revision">;

const LONGEST_WAIT_MS = 200;

function redrawn(store: TrackStore): Promise<void> {
  return new Promise((resolve) => {
    const done = () => {
      unsubscribe();
      resolve();
    };
    const unsubscribe = store.subscribe(() => requestAnimationFrame(() => setTimeout(done, 20)));
    setTimeout(done, LONGEST_WAIT_MS);
  });
}

/** Keeps the review up to date, and sends changes one at a time so that quick keys keep their order. */
export function useReview(run: Run, overview: Overview, store: TrackStore) {
  const me = useUser();
  const { queryKey } = useMemo(() => api.queryOptions("get", OVERVIEW, ofRun(run.id)), [run.id]);
  const [latest, setLatest] = useState<{ summary: string; mine: boolean } | null>(null);
  const received = useRef(overview.revision);
  const sending = useRef<Promise<unknown>>(Promise.resolve());
  const applying = useRef(Promise.resolve());

  const receive = useCallback(
    (change: Change, mine: boolean) => {
      if (change.revision <= received.current) return applying.current;
      const moved = change.moved || change.revision > received.current + 1;
      received.current = change.revision;
      if (moved) store.reloadFor(change.revision);
      // The outlines come first: the curves and the queue would compete with them for the server.
      applying.current = Promise.all([applying.current, moved && redrawn(store)]).then(() => {
        const known = queries.getQueryData<Overview>(queryKey);
        const patched = known && applyChange(known, change);
        if (patched) queries.setQueryData(queryKey, patched);
        // A fetch that is under way may have been answered before this change, and would undo it.
        if (!patched || queries.isFetching({ queryKey })) void refresh(OVERVIEW);
        setLatest({ summary: change.summary, mine });
        void refresh(SUSPECTS, LOG, ...(moved ? ([NOTES] as const) : []));
      });
      return applying.current;
    },
    [queryKey, store],
  );
  useProjectEvent<Change>("review.changed", ({ data, actor }) => {
    if (data.run === run.id) void receive(data, actor === me.id);
  });
  useProjectEvent("review.commented", () => void refresh(NOTES));
  useProjectEvent("video.changed", () => void refresh(OVERVIEW, SUSPECTS));

  /** Rejects with a sentence for the reviewer. */
  const send = useCallback(
    (request: (seen: Seen) => Promise<{ data?: Change }>): Promise<void> => {
      const sent = sending.current.then(async () => {
        const { revision, calibration_revision } = queries.getQueryData<Overview>(queryKey) as Overview;
        await receive(await dataOf(request({ revision, calibration_revision })), true);
      });
      // A refusal usually means that this page is behind.
      sending.current = sent.catch(() => void refresh(OVERVIEW, SUSPECTS));
      return sent;
    },
    [queryKey, receive],
  );

  const rows = useMemo(() => new Map(overview.tracks.map((row) => [row.id, row])), [overview.tracks]);
  const editable = useHasRole("reviewer") && !overview.sign_off;
  const revisionNow = () => received.current;
  /** The revision on screen once this person's own changes are in. */
  const settled = () => sending.current.then(() => (queries.getQueryData(queryKey) as Overview).revision);
  return { run, overview, rows, send, settled, revisionNow, latest, editable, ofRun: ofRun(run.id) };
}

export type ReviewState = ReturnType<typeof useReview>;
