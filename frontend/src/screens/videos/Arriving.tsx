import { Alert, Paper } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { IconAlertTriangle } from "@tabler/icons-react";
import { useProject } from "@/app/context";
import { isActive, useJobs } from "@/app/events";
import { JobProgress, ProgressBar } from "@/app/JobProgress";
import { duration, fileSize } from "@/ui/format";
import { useObserved } from "@/ui/useObserved";
import { type Sending, uploads } from "./uploads";

const FAILURE_SHOWN_MS = 24 * 3600e3;

function Failure({ title, cause, onDismiss }: { title: string; cause: string; onDismiss(): void }) {
  return (
    <Alert
      color="red"
      radius="lg"
      icon={<IconAlertTriangle size={18} />}
      title={`${title} failed`}
      withCloseButton
      closeButtonLabel="Dismiss"
      onClose={onDismiss}
    >
      {cause}
    </Alert>
  );
}

function Upload({ sending: { name, bytes, sentBytes, secondsLeft, error, dismiss } }: { sending: Sending }) {
  if (error) return <Failure title={`Uploading ${name}`} cause={error} onDismiss={dismiss} />;
  return (
    <Paper withBorder p="md">
      <ProgressBar
        title={`Uploading ${name}`}
        fraction={sentBytes / Math.max(bytes, 1)}
        doing={`${fileSize(sentBytes)} of ${fileSize(bytes)}`}
        left={secondsLeft ? `${duration(secondsLeft)} left` : undefined}
        onCancel={dismiss}
      />
    </Paper>
  );
}

/** Footage that is being uploaded or read, and what lately could not be. */
export function Arriving() {
  const project = useProject();
  const sending = useObserved(uploads, ({ list }) => list).filter(
    ({ projectId }) => projectId === project.id,
  );
  const jobs = useJobs().filter(({ kind }) => kind === "ingest");
  const [dismissed, setDismissed] = useLocalStorage<string[]>({
    key: "dismissed-failures",
    defaultValue: [],
    getInitialValueInEffect: false,
  });
  const failed = jobs.filter(
    ({ state, created_at }) =>
      state === "failed" &&
      !dismissed.includes(created_at) &&
      Date.now() - Date.parse(created_at) < FAILURE_SHOWN_MS,
  );
  return (
    <>
      {sending.map((each) => (
        <Upload key={each.id} sending={each} />
      ))}
      {jobs.filter(isActive).map((job) => (
        <Paper key={job.id} withBorder p="md">
          <JobProgress job={job} />
        </Paper>
      ))}
      {failed.map(({ id, title, error, created_at }) => (
        <Failure
          key={id}
          title={title}
          cause={error}
          onDismiss={() => setDismissed([...dismissed, created_at])}
        />
      ))}
    </>
  );
}
