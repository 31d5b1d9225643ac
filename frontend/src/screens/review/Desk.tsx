import { useMemo, useState } from "react";
import type { Run } from "@/api/types";
import { useStage } from "@/app/useStage";
import { useTracks } from "@/app/useTracks";
import { StageView } from "@/ui/StageView";
import { Transport } from "@/ui/Transport";
import { useObserved } from "@/ui/useObserved";
import { Hint, Workspace } from "@/ui/Workspace";
import { Colouring } from "./Colouring";
import { Curves, useCurves } from "./Curves";
import { DeskContext, type Dialog, useDesk } from "./context";
import { Dialogs } from "./Dialogs";
import { DraftBar } from "./DraftBar";
import classes from "./Review.module.css";
import { Side } from "./Side";
import { type Overview, statusOf } from "./state";
import { Tools } from "./Tools";
import { useBands } from "./useBands";
import { useDraft } from "./useDraft";
import { usePointer } from "./usePointer";
import { useQueue } from "./useQueue";
import { useReview } from "./useReview";
import { useSampling } from "./useSampling";
import { useSelection } from "./useSelection";
import { useLinkedView } from "./viewLink";

const SIDE_WIDTH_PX = 384;

export function Desk({ run, overview }: { run: Run; overview: Overview }) {
  const { stage, player } = useStage();
  const picture = { stage, player, ...useTracks(run, stage, player) };
  const review = useReview(run, overview, picture.store);
  const selection = useSelection(picture, review.rows);
  const queue = useQueue(review, picture, selection);
  const [dialog, openDialog] = useState<Dialog>(null);
  const byTrack = queue.data?.by_track;
  const statuses = useMemo(
    () => new Map(overview.tracks.map((row) => [row.id, statusOf(row, byTrack?.[row.id] ?? 0)])),
    [overview.tracks, byTrack],
  );
  return (
    <DeskContext value={{ ...review, ...picture, selection, queue, statuses, openDialog }}>
      <Layout dialog={dialog} />
    </DeskContext>
  );
}

function Layout({ dialog }: { dialog: Dialog }) {
  const desk = useDesk();
  const { stage, player, store, latest, overview } = desk;
  const drafting = useDraft();
  const sampling = useSampling();
  const tool = usePointer(drafting);
  const chains = useCurves(desk, desk.selection.ids);
  const bands = useBands(chains, drafting.preview);
  const error = useObserved(store, (each) => each.error);
  useLinkedView(stage.view);
  const below = player.lastFrame > 0 && (
    <>
      <Transport player={player} bands={bands} />
      <Curves chains={chains} />
    </>
  );
  return (
    <Workspace
      tools={<Tools drafting={drafting} />}
      side={<Side sampling={sampling} drafting={Boolean(drafting.draft)} />}
      sideWidth={SIDE_WIDTH_PX}
      below={below}
    >
      <StageView stage={stage} player={player} tool={tool} />
      <Colouring />
      {latest && !drafting.draft && (
        <div key={overview.revision} className={classes.latest} role="status" aria-label="Latest change">
          {latest.mine ? "Done" : "Someone else"} · {latest.summary}
        </div>
      )}
      {drafting.draft && <DraftBar drafting={drafting} draft={drafting.draft} />}
      {error && <Hint>{error}</Hint>}
      <Dialogs dialog={dialog} sampling={sampling} />
    </Workspace>
  );
}
