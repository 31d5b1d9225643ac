import { Button, Select } from "@mantine/core";
import { type Icon, IconMapQuestion } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import type { Run } from "@/api/types";
import { EmptyState } from "@/ui/EmptyState";
import { dateTime } from "@/ui/format";
import { Loaded, Waiting } from "@/ui/Loaded";
import { useVideo } from "./context";
import { isActive } from "./events";
import { videoLink } from "./links";
import { isAbandoned, useNearbyRuns } from "./lists";
import { useUrlNumber } from "./url";

/** The run that the address names, or else the video's newest, passing over failed ones if it can. */
export function useChosenRun() {
  const query = useNearbyRuns();
  const runs = query.data ?? [];
  const [id, choose] = useUrlNumber("run");
  const named = runs.find((each) => each.id === id);
  const run = named ?? runs.find((each) => !isAbandoned(each)) ?? runs.at(0);
  return { query, runs, id, run, choose, missing: Boolean(query.data) && id !== null && !named };
}

/** Never shows another run in place of the one that a link names: its numbers would pass for that one's. */
export function ChosenRun({ children }: { children(run: Run | undefined, runs: Run[]): ReactNode }) {
  const { query, runs, id, run, choose, missing } = useChosenRun();
  const absent = query.isFetching ? (
    <Waiting />
  ) : (
    <EmptyState
      icon={IconMapQuestion}
      title={`Analysis ${id} is not here`}
      actions={
        <Button onClick={() => choose(null)}>{run ? "Show the newest analysis" : "Go on without it"}</Button>
      }
    >
      It is in the bin or was deleted. A supervisor can look for it under Settings.
    </EmptyState>
  );
  return <Loaded query={query}>{() => (missing ? absent : children(run, runs))}</Loaded>;
}

interface FinishedProps {
  /** What to say while there is none. */
  empty: { icon: Icon; title: string; children: string };
  children(run: Run): ReactNode;
}

/** For screens that need a finished run. Analysing again must not hide the one that they show. */
export function FinishedRun({ empty, children }: FinishedProps) {
  const video = useVideo();
  return (
    <ChosenRun>
      {(run, runs) => {
        const finished = run?.finished ? run : runs.find((each) => each.finished);
        if (finished) return children(finished);
        const running = isActive(run?.job);
        const action = (
          <Button component={Link} to={videoLink(video, running ? "" : "analyse")}>
            {running ? "Watch the analysis" : "Go to Analyse"}
          </Button>
        );
        return <EmptyState {...empty} actions={action} />;
      }}
    </ChosenRun>
  );
}

function labelOf({ created_at, model_name, finished, job }: Run): string {
  const state = finished ? "" : ` (${job?.state})`;
  return `${dateTime(created_at)} · ${model_name || "Automatic"}${state}`;
}

/** Chooses among the video's analyses, if it has several. */
export function RunSelect({ shown, finishedOnly }: { shown: Run; finishedOnly?: boolean }) {
  const { runs, choose } = useChosenRun();
  const offered = runs.filter(({ finished }) => finished || !finishedOnly);
  if (offered.length < 2) return null;
  return (
    <Select
      aria-label="Analysis shown"
      size="xs"
      miw={230}
      data={offered.map((run) => ({ value: String(run.id), label: labelOf(run) }))}
      value={String(shown.id)}
      onChange={(id) => choose(Number(id))}
    />
  );
}
