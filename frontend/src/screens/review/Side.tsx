import { Box, Tabs } from "@mantine/core";
import { useState } from "react";
import { JobProgress } from "@/app/JobProgress";
import { quantity } from "@/ui/format";
import { useShortcuts } from "@/ui/shortcuts";
import { useDesk } from "./context";
import { Log } from "./Log";
import { NextCard } from "./NextCard";
import { Notes, useNotes } from "./Notes";
import classes from "./Review.module.css";
import { SampleCard } from "./SampleCard";
import { Summary } from "./Summary";
import { SuspectCard } from "./SuspectCard";
import { SuspectList } from "./SuspectList";
import { TrackCard } from "./TrackCard";
import { TrackTable } from "./TrackTable";
import { useFollowReports } from "./useFollowReports";
import type { Sampling } from "./useSampling";
import { useVerdicts } from "./useVerdicts";

export function Side({ sampling, drafting }: { sampling: Sampling; drafting: boolean }) {
  const { queue, selection, editable, openDialog } = useDesk();
  const [tab, setTab] = useState<string | null>("suspects");
  const openNotes = useNotes().filter((note) => !note.resolved).length;
  const verdicts = useVerdicts();
  useFollowReports();
  const busy = drafting || Boolean(sampling.check);
  const fixing = !editable || busy || !queue.current;
  const judging = !editable || busy || selection.ids.length === 0;
  /** A held key must not run through the queue. */
  const once = (run: () => unknown) => (event: KeyboardEvent) => event.repeat || run();
  const letGo = () => (queue.current ? queue.leave() : selection.set([]));
  useShortcuts("Suspects", [
    { keys: ["]"], label: "Next suspect", run: () => queue.step(1), disabled: busy },
    { keys: ["["], label: "Previous suspect", run: () => queue.step(-1), disabled: busy },
    { keys: ["Enter"], label: "Apply the proposed fix", run: once(queue.accept), disabled: fixing },
    {
      keys: ["k"],
      label: "Dismiss it: keep the tracks as they are",
      run: once(queue.dismiss),
      disabled: fixing,
    },
    { keys: ["Escape"], label: "Leave the suspect, then select nothing", run: letGo, disabled: busy },
  ]);
  useShortcuts("Approval", [
    { keys: ["v"], label: "Approve the selected tracks", run: once(verdicts.approve), disabled: judging },
    { keys: ["j"], label: "Reject them", run: () => openDialog("reject"), disabled: judging },
    {
      keys: ["Shift+v"],
      label: "Approve all without suspects",
      run: () => openDialog("bulk"),
      disabled: !editable || busy,
    },
    {
      keys: ["c"],
      label: "Comment on the grain",
      run: () => openDialog("comment"),
      disabled: selection.ids.length === 0,
    },
  ]);
  const counted = (label: string, n: number) => (n ? `${label} ${quantity(n)}` : label);
  return (
    <>
      <Summary />
      <div className={classes.focus}>
        {sampling.check ? (
          <SampleCard sampling={sampling} check={sampling.check} />
        ) : queue.current ? (
          <SuspectCard suspect={queue.current} />
        ) : selection.ids.length > 0 ? (
          <TrackCard />
        ) : (
          <NextCard />
        )}
      </div>
      <Tabs value={tab} onChange={setTab} className={classes.tabs}>
        {/* A clicked tab must not take the arrow keys from the video. */}
        <Tabs.List grow onMouseDown={(event) => event.preventDefault()}>
          {Object.entries({
            suspects: counted("Suspects", queue.total),
            tracks: "Tracks",
            comments: counted("Comments", openNotes),
            log: "Log",
          }).map(([value, label]) => (
            <Tabs.Tab key={value} value={value} fz="xs" px={8} py={9}>
              {label}
            </Tabs.Tab>
          ))}
        </Tabs.List>
        <Tabs.Panel value={tab ?? ""} className={classes.panel}>
          {tab === "suspects" && <SuspectList />}
          {tab === "tracks" && <TrackTable />}
          {tab === "comments" && <Notes />}
          {tab === "log" && <Log />}
        </Tabs.Panel>
      </Tabs>
      {queue.following.slice(-1).map((job) => (
        <Box key={job.id} px="sm" py={6} style={{ borderTop: "var(--line)" }}>
          <JobProgress job={job} />
        </Box>
      ))}
    </>
  );
}
