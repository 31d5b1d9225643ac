import { Button, Group, Progress, Stack, Text } from "@mantine/core";
import { api } from "@/api/client";
import type { Job } from "@/api/types";
import { duration, quantity } from "@/ui/format";
import { isActive, useJob } from "./events";

interface BarProps {
  title: string;
  /** From 0 to 1, or null when it is not known. */
  fraction: number | null;
  doing: string;
  left?: string;
  onCancel?(): void;
}

export function ProgressBar({ title, fraction, doing, left, onCancel }: BarProps) {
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
        <Text inherit truncate>
          {doing}
        </Text>
        <Text inherit flex="none">
          {left}
        </Text>
      </Group>
    </Stack>
  );
}

function doingOf({ state, after, stage, done, total }: Job): string {
  if (state === "queued") return after ? "Waiting for the job before it" : "Waiting for a free worker";
  return total ? `${stage} · ${quantity(done)} of ${quantity(total)}` : stage || "Starting";
}

/** A job's live progress with time left and Cancel, or how it ended. */
export function JobProgress(props: { job: Job | number; title?: string }) {
  const job = useJob(props.job);
  const cancel = api.useMutation("post", "/api/jobs/{job_id}/cancel/");
  if (!job) return null;
  if (!isActive(job)) {
    const ending = job.state === "failed" ? job.error : job.state === "done" ? "Finished" : "Cancelled";
    return (
      <Text size="sm" role="status" c={job.state === "failed" ? "red.4" : "dimmed"}>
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
      onCancel={() => cancel.mutate({ params: { path: { job_id: job.id } } })}
    />
  );
}
