import { Button, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { useHasRole, useVideo } from "@/app/context";
import { NextStepButton } from "@/app/steps";
import { count, dateTime, quantity } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { Waiting } from "@/ui/Loaded";
import { useDesk } from "./context";
import { useTally } from "./Summary";

function Card({ title, text, children }: { title: string; text: string; children?: ReactNode }) {
  const { samples } = useDesk().overview;
  return (
    <Stack m="auto" align="center" ta="center" gap="xs" maw={310}>
      <Text fw={600}>{title}</Text>
      <Text size="sm" c="dimmed">
        {text}
      </Text>
      {children}
      {samples.slice(-1).map(({ population, checked, wrong, upper_error_rate }) => (
        <Text key={population} size="xs" c="dimmed" mt={4}>
          Of {count(population, "chain")} judged in bulk, {checked} were checked and {wrong} found wrong. With
          95% confidence, at most {quantity(100 * upper_error_rate, "%", 1)} of the{" "}
          {quantity(population - wrong)} approved are wrong.
        </Text>
      ))}
    </Stack>
  );
}

/** With nothing in hand: what to do next. */
export function NextCard() {
  const { overview, queue, editable, openDialog } = useDesk();
  const tally = useTally();
  const video = useVideo();
  const supervisor = useHasRole("supervisor");
  const signed = overview.sign_off;
  if (!queue.data && queue.error) {
    return (
      <Card title="The suspects could not be loaded" text={(queue.error as Error).message}>
        <Button size="xs" onClick={() => queue.refetch()}>
          Try again
        </Button>
      </Card>
    );
  }
  if (!queue.data || (queue.total === 0 && queue.settling)) return <Waiting />;
  if (signed) {
    const stale =
      "The calibration has changed since, so its approvals are stale. A supervisor can reopen it.";
    return (
      <Card
        title={`Signed off by ${signed.by}`}
        text={`${dateTime(signed.at)}, at revision ${signed.revision}. ${signed.stale ? stale : "Nothing in it can change until a supervisor reopens it."}`}
      >
        {!signed.stale && <NextStepButton video={video} />}
      </Card>
    );
  }
  if (queue.total > 0) {
    const how = editable
      ? "Enter applies its fix, and K dismisses it."
      : "Fixing them needs the reviewer role.";
    return (
      <Card
        title={count(queue.total, "open suspect")}
        text={`The likeliest errors come first. Each loops in the picture. ${how}`}
      >
        <KeyButton keys="]" variant="filled" onClick={() => queue.step(1)}>
          Go to the first
        </KeyButton>
      </Card>
    );
  }
  if (queue.following.length > 0) {
    return (
      <Card
        title="Following a grain"
        text="Its track changes when that is done, and may then have a suspect."
      />
    );
  }
  const left = tally.unreviewed + tally.attention;
  if (left > 0) {
    const stale = tally.attention
      ? ` ${count(tally.attention, "verdict")} went stale and must be given again.`
      : "";
    return (
      <Card
        title="No open suspects"
        text={`${count(left, "chain")} can be approved, after a random sample if you like. A chain is one grain's track, with any fixes.${stale}`}
      >
        <KeyButton keys="Shift+v" variant="filled" disabled={!editable} onClick={() => openDialog("bulk")}>
          Approve them
        </KeyButton>
      </Card>
    );
  }
  if (tally.live === 0)
    return (
      <Card
        title="No tracks"
        text={`The analysis found no grain. Train a better model and analyse again${editable ? ", or press S to add a grain" : ""}.`}
      />
    );
  return (
    <Card
      title="Every chain has a verdict"
      text="Reports hold the approved ones. A supervisor's sign-off freezes the run."
    >
      {supervisor && (
        <Button size="xs" onClick={() => openDialog("sign-off")}>
          Sign off
        </Button>
      )}
      <NextStepButton video={video} />
    </Card>
  );
}
