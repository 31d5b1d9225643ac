import { Badge, Button, Group, Menu, Popover, Progress, Stack, Text } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { IconLock } from "@tabler/icons-react";
import { client, dataOf, showError } from "@/api/client";
import { RunSelect } from "@/app/chosenRun";
import { useHasRole } from "@/app/context";
import { measurementsLink } from "@/app/links";
import { Notices } from "@/screens/viewer/Notices";
import { count, quantity } from "@/ui/format";
import { RowMenu } from "@/ui/RowMenu";
import { useDesk } from "./context";
import classes from "./Review.module.css";
import { STATUSES, type Status } from "./state";

const ORDER = ["approved", "rejected", "attention", "unreviewed"] as const;

export function useTally(): Record<Status, number> & { live: number } {
  const tally = { approved: 0, rejected: 0, attention: 0, unreviewed: 0, deleted: 0 };
  const { statuses } = useDesk();
  for (const status of statuses.values()) tally[status] += 1;
  return { ...tally, live: statuses.size - tally.deleted };
}

export function Dot({ colour }: { colour: string }) {
  return <span className={classes.dot} style={{ background: colour }} />;
}

/** How far the review has come, and what can be done with the run as a whole. */
export function Summary() {
  const { run, overview, player, editable, ofRun, send, openDialog } = useDesk();
  const tally = useTally();
  const [reviewer, supervisor] = [useHasRole("reviewer"), useHasRole("supervisor")];
  const signed = overview.sign_off;
  const sendFrame = async () => {
    const { frame } = player;
    const sent = await dataOf(
      client.POST("/api/runs/{run_id}/review/training-labels/", { ...ofRun, body: { frame } }),
    );
    const ignored = sent.ignored
      ? ` Training will ignore the ${count(sent.ignored, "grain")} not approved.`
      : "";
    notifications.show({ message: `Frame ${frame} now has ${count(sent.labelled, "label")}.${ignored}` });
  };
  const reopen = () =>
    send(() => client.DELETE("/api/runs/{run_id}/review/sign-off/", ofRun)).catch(showError);
  return (
    <Stack
      gap={6}
      px="sm"
      pt={6}
      pb={8}
      component="section"
      aria-label="Progress"
      style={{ borderBottom: "var(--line)" }}
    >
      <Group justify="space-between" wrap="nowrap" gap="xs">
        <Text size="sm" fw={600} mr="auto" truncate>
          {quantity(tally.approved)} of {count(tally.live, "chain")} approved
        </Text>
        {run.notices.length > 0 && (
          <Popover width={320} position="bottom-end" shadow="md">
            <Popover.Target>
              <Button size="compact-xs" variant="light" color="yellow" flex="none">
                {count(run.notices.length, "notice")}
              </Button>
            </Popover.Target>
            <Popover.Dropdown p={0}>
              <Notices run={run} player={player} />
            </Popover.Dropdown>
          </Popover>
        )}
        {signed && (
          <Badge flex="none" color={signed.stale ? "yellow" : "accent"} leftSection={<IconLock size={12} />}>
            {signed.stale ? "Sign-off stale" : "Signed off"}
          </Badge>
        )}
        <RowMenu name="this run">
          <Menu.Item disabled={!editable} onClick={() => openDialog("bulk")}>
            Approve all without suspects…
          </Menu.Item>
          <Menu.Item disabled={!supervisor} onClick={signed ? reopen : () => openDialog("sign-off")}>
            {signed ? "Reopen" : "Sign off…"}
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item onClick={() => openDialog("link")}>Link to this view…</Menu.Item>
          <Menu.Item disabled={!reviewer} onClick={() => sendFrame().catch(showError)}>
            Use this frame as training labels
          </Menu.Item>
          <Menu.Item component="a" href={measurementsLink(run)} download>
            Download CSV
          </Menu.Item>
        </RowMenu>
      </Group>
      <RunSelect shown={run} finishedOnly />
      <Progress.Root size={5}>
        {ORDER.slice(0, 3).map((status) => (
          <Progress.Section
            key={status}
            aria-label={STATUSES[status].label}
            value={(100 * tally[status]) / (tally.live || 1)}
            color={STATUSES[status].colour}
          />
        ))}
      </Progress.Root>
      <Group gap={10} wrap="nowrap" fz={11} c="dimmed">
        {ORDER.map((status) => (
          <Group key={status} gap={4} wrap="nowrap" style={{ whiteSpace: "nowrap" }}>
            <Dot colour={STATUSES[status].colour} />
            {STATUSES[status].short} {status !== "approved" && quantity(tally[status])}
          </Group>
        ))}
      </Group>
    </Stack>
  );
}
