import { Paper } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import type { ReactNode } from "react";
import type { Job } from "@/api/types";
import { EmptyState } from "@/ui/EmptyState";
import { Waiting } from "@/ui/Loaded";
import { isActive, useJob } from "./events";
import { JobProgress } from "./JobProgress";

interface Props {
  job: Job | number | null | undefined;
  /** The heading once it has failed or was cancelled. */
  stopped: string;
  /** The way on from there. */
  actions: ReactNode;
}

/** Stands in for what a job makes, until the screen has that. */
export function JobCard({ stopped, actions, ...props }: Props) {
  const job = useJob(props.job);
  if (!job || job.state === "done") return <Waiting />;
  if (isActive(job)) {
    return (
      <Paper withBorder p="lg" maw={576} w="100%" mx="auto">
        <JobProgress job={job} />
      </Paper>
    );
  }
  return (
    <EmptyState icon={IconAlertTriangle} title={stopped} actions={actions}>
      {job.error || "The job was cancelled."}
    </EmptyState>
  );
}
