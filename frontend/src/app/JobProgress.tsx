import { Button, Group, Progress, Stack, Text } from "@mantine/core";
import { api, showError } from "@/api/client";
import type { Job } from "@/api/types";
import { duration, quantity } from "@/ui/format";
import { useMayChange } from "./context";
import { cancelJob, isActive, useJob } from "./events";

interface BarProps {
  title: string;
  /** From 0 to 1, or null when it is not known. */
  fraction: number | null;
  doing: string;
  left?: string;
  /** Said in place of `doing`. */
  warning?: string;
  onCancel?(): void;
}

export function ProgressBar({ title, fraction, doing, left, warning, onCancel }: BarProps) {
  return (
    <Stack gap={6} role="group" aria-label={title} miw={0}>
      <Group justify="space-between" wrap="nowrap" gap="xs" h={22}>
        <Text size="sm" fw={550} truncate title={title}>
          {title}
        </Text>
        {onCancel && (
          <Button size="compact-xs" variant="subtle" color="gray" flex="none" onClick={onCancel}>
            Cancel
          </Button>
        )}
      </Group>
      <Progress
        aria-label="Progress"
        size="sm"
        value={100 * (fraction ?? 1)}
        color={fraction === null ? "dark.4" : "accent"}
        transitionDuration={fraction ? 250 : 0}
      />
      <Group justify="space-between" wrap="nowrap" gap="xs" fz="xs" c="dimmed">
        <Text inherit truncate={!warning} c={warning && "yellow"}>
          {warning ?? doing}
        </Text>
        <Text inherit flex="none">
          {left}
        </Text>
      </Group>
    </Stack>
  );
}

const NO_WORKER = "No worker is running for this. It starts when an administrator has started one.";
const WORKER_CHECK_MS = 5000;

/** Whether a job waits for a worker that does not exist, and not just for its turn. */
function useUnattended(job?: Job): boolean {
  const queued = job?.state === "queued";
  const { data } = api.useQuery("get", "/api/status/unattended/", undefined, {
    enabled: queued,
    staleTime: WORKER_CHECK_MS,
    refetchInterval: WORKER_CHECK_MS,
  });
  return queued && Boolean(data?.kinds.includes(job.kind));
}

function doingOf({ state, after, stage, done, total }: Job): string {
  if (state === "queued") return after ? "Waiting for the job before it" : "Waiting for a free worker";
  return total ? `${stage} · ${quantity(done)} of ${quantity(total)}` : stage || "Starting";
}

/** A job's live progress with time left and Cancel, or how it ended. */
export function JobProgress(props: { job: Job | number; title?: string }) {
  const job = useJob(props.job);
  const mayCancel = useMayChange();
  const unattended = useUnattended(job);
  if (!job) return null;
  if (!isActive(job)) {
    const ending = job.state === "failed" ? job.error : job.state === "done" ? "Finished" : "Cancelled";
    return (
      <Text
        size="sm"
        role="status"
        c={job.state === "failed" ? "red.4" : "dimmed"}
        style={{ overflowWrap: "anywhere" }}
      >
        {ending}
      </Text>
    );
  }
  return (
    <ProgressBar
      title={props.title ?? job.title}
      fraction={job.state === "running" && job.total ? job.done / job.total : null}
      doing={doingOf(job)}
      left={job.seconds_left == null ? undefined : `${duration(job.seconds_left)} left`}
      warning={unattended ? NO_WORKER : undefined}
      onCancel={mayCancel(job) ? () => cancelJob(job).catch(showError) : undefined}
    />
  );
}
