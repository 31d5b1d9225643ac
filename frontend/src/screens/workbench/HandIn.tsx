import { Button, Group, Stack, Text } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Link } from "react-router";
import { client, type Schemas } from "@/api/client";
import { useHasRole, useProject, useVideo } from "@/app/context";
import { NextStepButton } from "@/app/steps";
import type { Editor } from "@/labels/editor";
import { type FrameRow, frameLink, useWaitingFrames } from "@/screens/work/queue";
import { FormDialog } from "@/ui/FormDialog";
import { count } from "@/ui/format";
import { useShortcuts } from "@/ui/shortcuts";
import { useObserved } from "@/ui/useObserved";
import { ofFrame, useOutbox } from "./saving";

type Action = Schemas["FrameStepRequest"]["action"];

/** Submit, accept or return the frame, and go on to the next one that waits. */
export function HandIn({
  editor,
  status,
  onReturn,
}: {
  editor: Editor;
  status: FrameRow["status"];
  onReturn(): boolean;
}) {
  const project = useProject();
  const video = useVideo();
  const outbox = useOutbox();
  const reviews = useHasRole("reviewer");
  const sheet = useObserved(editor, (each) => each.sheet);
  const [asking, setAsking] = useState<string | null>(null);
  const { waiting, own } = useWaitingFrames(sheet);
  const step = useMutation({
    mutationFn: async (action: Action) => {
      editor.driver.feed({ kind: "finish" });
      await outbox.flushed(sheet.video, sheet.frame);
      await sheet.load();
      const body = { action, revision: Math.max(sheet.revision, 0) };
      await client.POST("/api/videos/{video_id}/frames/{frame}/status/", { ...ofFrame(sheet), body });
    },
  });
  const open = status === "open" || status === "returned";
  const main = open ? "submit" : status === "submitted" && reviews ? "accept" : null;
  const handIn = () => {
    const proposals = sheet.shapes.filter(({ proposal }) => proposal).length;
    if (proposals)
      setAsking(
        `It has ${count(proposals, "proposal")} that nobody has accepted. Training and exports leave those out.`,
      );
    else if (!sheet.shapes.length) setAsking("It has no shapes, which says that there is no grain in it.");
    else if (main) step.mutate(main);
  };
  useShortcuts("Frames", [
    { keys: ["Ctrl+Enter"], label: "Submit, or accept as a reviewer", run: handIn, disabled: !main },
  ]);
  const button = (label: string, onClick: () => void, variant = "default") => (
    <Button size="xs" variant={variant} disabled={step.isPending} onClick={onClick}>
      {label}
    </Button>
  );
  return (
    <Stack gap={6} p="sm" style={{ borderTop: "var(--line)" }}>
      <Group gap={6} grow>
        {!open && reviews && button("Return", () => onReturn() && step.mutate("return"))}
        {(status === "submitted" ? !reviews : status === "accepted" && reviews) &&
          button("Reopen", () => step.mutate("reopen"))}
        {main && button(main === "submit" ? "Submit for review" : "Accept frame", handIn, "filled")}
        {status === "accepted" && !reviews && (
          <Text size="xs" c="dimmed">
            Accepted. An edit sends it back for review.
          </Text>
        )}
      </Group>
      {waiting[0] && (
        <Button
          component={Link}
          to={frameLink(project.id, waiting[0])}
          size="xs"
          variant={main ? "subtle" : "light"}
          rightSection={<IconArrowRight size={14} />}
        >
          {own ? "Next in my queue" : "Next to review"} ({waiting.length})
        </Button>
      )}
      {!main && !waiting[0] && <NextStepButton video={video} />}
      {asking && main && (
        <FormDialog
          title="Is this frame finished?"
          action={main === "submit" ? "Submit anyway" : "Accept anyway"}
          onSubmit={async () => step.mutate(main)}
          onClose={() => setAsking(null)}
        >
          <Text>{asking}</Text>
        </FormDialog>
      )}
    </Stack>
  );
}
