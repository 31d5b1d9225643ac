import { keepPreviousData } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { api, client, dataOf, showError } from "@/api/client";
import { useJobs } from "@/app/events";
import { prefetchCurves } from "./Curves";
import type { Picture } from "./context";
import { momentStrip, prefetchPicture } from "./Strips";
import type { Suspect } from "./state";
import { type ReviewState, SUSPECTS } from "./useReview";
import { boxFor, type Selection } from "./useSelection";

const LEAD_FRAMES = 8;
const LONGEST_LOOP_FRAMES = 70;
const LOOP_SPEED = 0.5;
const PREFETCH_AFTER_MS = 350;
const RIVALRIES = ["swap", "break", "duplicate", "overlap"];
const NONE: Suspect[] = [];

/** A swap or a break has two tracks to compare; a long list of them is shown by its first. */
export const tracksShown = ({ tracks, kind }: Suspect) => tracks.slice(0, RIVALRIES.includes(kind) ? 3 : 1);

/** The open suspects, and the one in hand. Dealing with one moves on at once, without waiting for the server. */
export function useQueue(review: ReviewState, { stage, player, store }: Picture, selection: Selection) {
  const { run, rows, ofRun, send } = review;
  const [filter, setFilter] = useState<{ kind?: Suspect["kind"]; track?: number }>({});
  const { data, error, refetch, isPlaceholderData } = api.useQuery(
    "get",
    SUSPECTS,
    { params: { ...ofRun.params, query: filter } },
    { placeholderData: keepPreviousData, gcTime: 0 },
  );
  /** Dealt with here: hidden until the queue of that revision arrives. */
  const [handled, setHandled] = useState<Record<string, { until: number; tracks: number[] }>>({});
  const [key, setKey] = useState<string | null>(null);
  const place = useRef(0);
  const following = useJobs().filter(
    (job) => job.kind === "follow" && job.params.run === run.id && !job.finished_at,
  );
  const busy = following.map((job) => job.params.track).join();
  const suspects = useMemo(() => {
    const waits = ({ edit }: Suspect) =>
      edit?.kind === "extend" && busy.split(",").includes(`${edit.tracks[0]}`);
    const shown = (each: Suspect) =>
      !((handled[each.key]?.until ?? 0) > (data?.revision ?? 0)) && !waits(each);
    return data?.suspects.filter(shown) ?? NONE;
  }, [data, handled, busy]);
  const index = suspects.findIndex((each) => each.key === key);
  const current: Suspect | undefined = suspects[index];

  const leave = () => {
    if (key === null) return;
    setKey(null);
    player.pause();
    player.setLoop(null);
    player.setSpeed(1);
  };
  const open = (suspect: Suspect | undefined) => {
    if (!suspect) {
      selection.set([]);
      stage.view.fit();
      return leave();
    }
    const { before, after, x_px, y_px, size_px } = suspect;
    const first = Math.max(0, before - LEAD_FRAMES);
    setKey(suspect.key);
    selection.set(tracksShown(suspect));
    stage.view.closeIn(boxFor({ x: x_px, y: y_px }, size_px));
    player.setLoop([first, Math.min(after + LEAD_FRAMES, first + LONGEST_LOOP_FRAMES)]);
    if (key === null) player.setSpeed(LOOP_SPEED);
    player.seek(first);
    player.play();
  };
  const step = (direction: 1 | -1) =>
    open(suspects.at((index < 0 ? Math.min(0, direction) : index + direction) % (suspects.length || 1)));

  // Someone else, or an edit by hand, may deal with the one in hand.
  const keepPlace = useEffectEvent(() => {
    if (index >= 0) place.current = index;
    else if (key !== null) open(suspects[Math.min(place.current, suspects.length - 1)]);
  });
  // biome-ignore lint/correctness/useExhaustiveDependencies: it runs whenever the list or the place in it changes.
  useEffect(() => keepPlace(), [suspects, index]);

  const exhausted = data?.suspects.length === 0 && !isPlaceholderData && Object.keys(filter).length > 0;
  useEffect(() => {
    if (exhausted) setFilter({});
  }, [exhausted]);

  const upcoming = suspects.at((index + 1) % (suspects.length || 1));
  const prefetch = useEffectEvent((suspect: Suspect) => {
    void store.preload(Math.max(0, suspect.before - LEAD_FRAMES));
    prefetchPicture(momentStrip(review, suspect));
    for (const id of tracksShown(suspect)) if (rows.has(id)) prefetchCurves(review, id);
  });
  useEffect(() => {
    const timer = upcoming && setTimeout(() => prefetch(upcoming), PREFETCH_AFTER_MS);
    return () => clearTimeout(timer);
  }, [upcoming]);

  const unsettled = Object.values(handled).filter(({ until }) => until > (data?.revision ?? 0));
  const settle = async (suspect: Suspect, request: () => Promise<unknown>, changesQueue = true) => {
    const { tracks } = suspect;
    const hideUntil = (until: number) => setHandled((now) => ({ ...now, [suspect.key]: { until, tracks } }));
    const changing = new Set([...tracks, ...unsettled.flatMap((each) => each.tracks)]);
    const rest = [...suspects.slice(index + 1), ...suspects.slice(0, index)];
    hideUntil(Number.POSITIVE_INFINITY);
    // One about the same tracks is out of date until the queue has been found again.
    open(rest.find((each) => !each.tracks.some((id) => changing.has(id))) ?? rest.at(0));
    try {
      await request();
      hideUntil(changesQueue ? review.revisionNow() : 0);
    } catch (error) {
      hideUntil(0);
      showError(error);
    }
  };
  const revision = data?.revision ?? 0;
  const dismissAll = (body: { keys: string[] } | { kind: Suspect["kind"] }) =>
    send(() =>
      client.POST("/api/runs/{run_id}/review/dismissals/", { ...ofRun, body: { revision, ...body } }),
    );
  const dismiss = () => current && settle(current, () => dismissAll({ keys: [current.key] }));
  const accept = () => {
    if (!current?.edit) return dismiss();
    const options = { ...ofRun, body: { revision, edit: current.edit } };
    if (current.edit.kind === "extend") {
      return settle(current, () => dataOf(client.POST("/api/runs/{run_id}/review/follow/", options)), false);
    }
    return settle(current, () => send(() => client.POST("/api/runs/{run_id}/review/edits/", options)));
  };

  const counts = Object.values(data?.kinds ?? {});
  const total =
    counts.reduce((sum, each) => sum + each, 0) - ((data?.suspects.length ?? 0) - suspects.length);
  const narrow = (wanted: typeof filter) => {
    place.current = 0;
    setFilter(wanted);
  };
  const actions = { open, leave, step, accept, dismiss, dismissAll, setFilter: narrow };
  return {
    data,
    error,
    refetch,
    suspects,
    current,
    index,
    total,
    filter,
    following,
    settling: unsettled.length > 0,
    ...actions,
  };
}

export type Queue = ReturnType<typeof useQueue>;
