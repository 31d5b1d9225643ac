import { Alert, Button, Group } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { Link } from "react-router";
import { useProject } from "@/app/context";
import { count } from "@/ui/format";
import { frameLink, useFreshFrames, useWaitingFrames } from "./queue";

/** Tells someone who opens the project that frames wait for them. */
export function WaitingFrames() {
  const project = useProject();
  const { waiting, own } = useWaitingFrames();
  useFreshFrames();
  if (!waiting.length) return null;
  return (
    <Alert role="status" py={8} px="md">
      <Group justify="space-between">
        You have {count(waiting.length, "frame")} to {own ? "label" : "check"}.
        <Button
          component={Link}
          to={frameLink(project.id, waiting[0])}
          size="xs"
          rightSection={<IconArrowRight size={14} />}
        >
          Open the first
        </Button>
      </Group>
    </Alert>
  );
}
