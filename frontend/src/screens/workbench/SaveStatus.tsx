import { Button, Group, Popover, Stack, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconCloudCheck, IconCloudOff, IconCloudUp } from "@tabler/icons-react";
import { useEffect, useState } from "react";
import { useMatch } from "react-router";
import { api } from "@/api/client";
import type { Outbox } from "@/labels/outbox";
import { count } from "@/ui/format";
import { useObserved } from "@/ui/useObserved";
import { useOutbox } from "./saving";

const isStuck = ({ trouble, refusals }: Outbox) => trouble !== null || refusals.size > 0;

/** In the top bar of every screen: sends what an earlier visit left unsent, and says so if it cannot. */
export function UnsentEdits() {
  const outbox = useOutbox();
  const stuck = useObserved(outbox, isStuck);
  const labelling = useMatch("/projects/:project/videos/:video/label");
  const session = api.useQuery("get", "/api/session/", {}, { refetchOnMount: false });
  const signedIn = Boolean(session.data?.user);
  useEffect(() => {
    if (signedIn) void outbox.resume();
  }, [outbox, signedIn]);
  useWindowEvent("online", () => void outbox.resume());
  useWindowEvent("beforeunload", (event) => outbox.unshelved.size > 0 && event.preventDefault());
  return stuck && !labelling ? <Stuck /> : null;
}

/** "Saved" means that the server has confirmed every edit. `busy` is work that has not become an edit yet. */
export function SaveStatus({ busy }: { busy: boolean }) {
  const outbox = useOutbox();
  const stuck = useObserved(outbox, isStuck);
  const saving = useObserved(outbox, ({ batches, ready }) => batches.length > 0 || !ready) || busy;
  const Glyph = saving ? IconCloudUp : IconCloudCheck;
  return (
    <Group gap={5} wrap="nowrap" role="status" aria-label="Saving" fz="xs" c="dimmed" flex="none">
      {stuck ? (
        <Stuck />
      ) : (
        <>
          <Glyph size={15} stroke={1.6} /> {saving ? "Saving…" : "Saved"}
        </>
      )}
    </Group>
  );
}

function download({ batches }: Outbox): void {
  const href = URL.createObjectURL(new Blob([JSON.stringify(batches)], { type: "application/json" }));
  Object.assign(document.createElement("a"), { href, download: "unsaved-edits.json" }).click();
}

function Stuck() {
  const outbox = useOutbox();
  const [discarding, setDiscarding] = useState(false);
  const waiting = useObserved(outbox, ({ batches }) => batches.length);
  const atRisk = useObserved(outbox, ({ unshelved }) => unshelved.size > 0);
  const trouble = useObserved(outbox, ({ trouble, cause }) =>
    trouble === "signed out" ? "Your login has expired." : cause,
  );
  const refusal = useObserved(outbox, ({ refusals }) => {
    const [[batch, reason] = []] = refusals;
    return batch && `The server refused “${batch.summary}” on frame ${batch.frame}: ${reason}`;
  });
  return (
    <Popover width={300} position="bottom-end" shadow="md" onClose={() => setDiscarding(false)}>
      <Popover.Target>
        <Button
          size="compact-xs"
          variant="light"
          color={refusal ? "red" : "yellow"}
          leftSection={<IconCloudOff size={14} />}
          title={atRisk ? "Keep this page open" : "Kept in this browser"}
        >
          {count(waiting, "edit")} not saved
        </Button>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="xs">
          <Text size="sm">{refusal ?? trouble}</Text>
          <Text size="sm" c="dimmed">
            {atRisk
              ? "This browser could not store the edits: keep the page open."
              : "The edits are kept in this browser, even if you close it."}
            {!refusal && " Work on; they are sent as soon as possible."}
          </Text>
          <Group gap="xs">
            <Button size="xs" onClick={() => outbox.retry()}>
              Try now
            </Button>
            <Button size="xs" variant="default" onClick={() => download(outbox)}>
              Download
            </Button>
            {refusal && (
              <Button
                size="xs"
                variant="subtle"
                color="red"
                px={6}
                onClick={() => (discarding ? outbox.discardRefused() : setDiscarding(true))}
              >
                {discarding ? "Really?" : "Discard"}
              </Button>
            )}
          </Group>
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
