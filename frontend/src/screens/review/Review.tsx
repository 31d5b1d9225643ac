import { Button } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { useEffect } from "react";
import { api, INLINE_ERROR, ofRun, refresh } from "@/api/client";
import type { Job, Run } from "@/api/types";
import { FinishedRun } from "@/app/chosenRun";
import { useProjectEvent } from "@/app/events";
import { JobCard } from "@/app/JobCard";
import { ErrorNote } from "@/ui/Form";
import { Loaded } from "@/ui/Loaded";
import { Page } from "@/ui/Page";
import { Desk } from "./Desk";
import { OVERVIEW } from "./useReview";

const EMPTY = {
  icon: IconListCheck,
  title: "Nothing to review yet",
  children:
    "Once an analysis has finished, its likely errors are listed here, each with a fix that one key applies.",
};

export default function Review() {
  return <FinishedRun empty={EMPTY}>{(run) => <RunReview key={run.id} run={run} />}</FinishedRun>;
}

function RunReview({ run }: { run: Run }) {
  const query = api.useQuery("get", OVERVIEW, ofRun(run.id), { gcTime: 0 });
  useProjectEvent("review.ready", () => void refresh(OVERVIEW));
  return (
    <Loaded query={query}>
      {(overview) =>
        overview.ready ? <Desk run={run} overview={overview} /> : <Scanning run={run} scan={overview.scan} />
      }
    </Loaded>
  );
}

function Scanning({ run, scan }: { run: Run; scan: Job | null }) {
  const { mutate, data, error } = api.useMutation("post", "/api/runs/{run_id}/review/scan/", INLINE_ERROR);
  const missing = !scan || scan.state === "done";
  useEffect(() => {
    if (missing) mutate(ofRun(run.id));
  }, [missing, mutate, run.id]);
  const again = <Button onClick={() => mutate(ofRun(run.id))}>Try again</Button>;
  return (
    <Page
      title="Looking for suspects"
      lead="Every track is checked against its neighbours and its pictures. This is done once for each analysis."
      width={640}
    >
      {error ? (
        <>
          <ErrorNote error={error} />
          {again}
        </>
      ) : (
        <JobCard job={data ?? scan} stopped="The tracks were not checked" actions={again} />
      )}
    </Page>
  );
}
