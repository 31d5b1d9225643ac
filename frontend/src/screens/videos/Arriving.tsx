import { Alert, Button, Group, Paper, Stack, Text } from "@mantine/core";
import { useLocalStorage } from "@mantine/hooks";
import { IconAlertTriangle } from "@tabler/icons-react";
import { api, ofProject, type Schemas, showError } from "@/api/client";
import { useProject } from "@/app/context";
import { isActive, useJobs } from "@/app/events";
import { JobProgress, ProgressBar } from "@/app/JobProgress";
import { duration, fileSize } from "@/ui/format";
import { useObserved } from "@/ui/useObserved";
import { discardUpload, type Sending, UNFINISHED, uploads } from "./uploads";

const FAILURE_SHOWN_MS = 24 * 3600e3;

interface FailureProps {
  title: string;
  cause: string;
  onDismiss(): void;
  onRetry?(): void;
}

function Failure({ title, cause, onDismiss, onRetry }: FailureProps) {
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
      {onRetry && (
        <Button size="xs" variant="default" display="block" mt="xs" onClick={onRetry}>
          Try again from where it stopped
        </Button>
      )}
    </Alert>
  );
}

function Unfinished({ upload, onResume }: { upload: Schemas["UnfinishedUpload"]; onResume(): void }) {
  const title = `Uploading ${upload.name} was interrupted`;
  return (
    <Paper withBorder p="md" role="group" aria-label={title}>
      <Group wrap="nowrap" gap="xs">
        <Stack gap={2} flex={1} miw={0}>
          <Text size="sm" fw={550} truncate>
            {title}
          </Text>
          <Text size="xs" c="dimmed">
            {fileSize(upload.received)} of {fileSize(upload.size)} arrived. Choose the same files again, and
            it carries on from there.
          </Text>
        </Stack>
        <Button
          size="xs"
          variant="subtle"
          color="gray"
          onClick={() => discardUpload(upload.id).catch(showError)}
        >
          Discard
        </Button>
        <Button size="xs" variant="light" onClick={onResume}>
          Carry on
        </Button>
      </Group>
    </Paper>
  );
}

function Upload({ sending }: { sending: Sending }) {
  const { name, bytes, sentBytes, secondsLeft, error, retry, cancel } = sending;
  if (error) return <Failure title={`Uploading ${name}`} cause={error} onDismiss={cancel} onRetry={retry} />;
  return (
    <Paper withBorder p="md">
      <ProgressBar
        title={`Uploading ${name}`}
        fraction={sentBytes / Math.max(bytes, 1)}
        doing={`${fileSize(sentBytes)} of ${fileSize(bytes)}`}
        left={secondsLeft ? `${duration(secondsLeft)} left` : undefined}
        onCancel={cancel}
      />
    </Paper>
  );
}

/** Footage that is being uploaded or read, and what lately could not be. */
export function Arriving({ onResume }: { onResume(): void }) {
  const project = useProject();
  const sending = useObserved(uploads, ({ list }) => list).filter(
    ({ projectId }) => projectId === project.id,
  );
  const unfinished = api
    .useQuery("get", UNFINISHED, ofProject(project.id), { gcTime: 0 })
    .data?.filter(({ id }) => !sending.some(({ upload }) => upload === id));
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
      {unfinished?.map((upload) => (
        <Unfinished key={upload.id} upload={upload} onResume={onResume} />
      ))}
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
