import { Box, Button } from "@mantine/core";
import { IconListCheck } from "@tabler/icons-react";
import { useEffect } from "react";
import { api, ofRun, refresh } from "@/api/client";
import type { Job, Run } from "@/api/types";
import { useVideo } from "@/app/context";
import { isActive, useJob, useProjectEvent } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { useChosenRun } from "@/app/lists";
import { NextStepButton } from "@/app/steps";
import { EmptyState } from "@/ui/EmptyState";
import { Loaded, Waiting } from "@/ui/Loaded";
import { Desk } from "./Desk";
import { OVERVIEW } from "./useReview";

export default function Review() {
  const video = useVideo();
  const { run, runs, loading } = useChosenRun();
  if (loading) return <Waiting />;
  // Analysing again must not hide the review that is under way.
  const finished = run?.finished ? run : runs.find((each) => each.finished);
  if (finished) return <RunReview key={finished.id} run={finished} />;
  return (
    <EmptyState icon={IconListCheck} title="Nothing to review yet" actions={<NextStepButton video={video} />}>
      Once an analysis has finished, its likely errors are listed here, each with a fix that one key applies.
    </EmptyState>
  );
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
  const { mutate, data } = api.useMutation("post", "/api/runs/{run_id}/review/scan/");
  const job = useJob(data ?? scan);
  const missing = !scan || scan.state === "done";
  useEffect(() => {
    if (missing) mutate(ofRun(run.id));
  }, [missing, mutate, run.id]);
  const actions = job && (
    <Box w={380}>
      <JobProgress job={job} />
      {!isActive(job) && job.state !== "done" && (
        <Button mt="sm" onClick={() => mutate(ofRun(run.id))}>
          Try again
        </Button>
      )}
    </Box>
  );
  return (
    <EmptyState icon={IconListCheck} title="Looking for suspects" actions={actions}>
      Every track is checked against its neighbours and its pictures. This is done once for each analysis.
    </EmptyState>
  );
}
