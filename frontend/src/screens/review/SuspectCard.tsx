import { Badge, CloseButton, Group, Text } from "@mantine/core";
import { quantity } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { useDesk } from "./context";
import { MomentStrip } from "./Strips";
import { KINDS, type Suspect } from "./state";
import { tracksShown } from "./useQueue";

export const urgency = ({ weight }: Suspect) =>
  weight >= 0.6 ? "orange" : weight >= 0.25 ? "yellow" : "gray";

export function SuspectCard({ suspect }: { suspect: Suspect }) {
  const { queue, editable, overview, openDialog } = useDesk();
  const [reason, ...others] = suspect.reasons;
  return (
    <>
      <Group gap="xs" wrap="nowrap" h={20}>
        <Badge color={urgency(suspect)}>{KINDS[suspect.kind]}</Badge>
        {editable ? (
          <KeyButton
            keys="j"
            size="compact-xs"
            variant="subtle"
            color="gray"
            onClick={() => openDialog("reject")}
          >
            Reject
          </KeyButton>
        ) : (
          <Text size="xs" c="dimmed" truncate>
            {overview.sign_off ? "Frozen by the sign-off" : "Only reviewers can decide"}
          </Text>
        )}
        <Text size="xs" c="dimmed" flex="none" ml="auto">
          {quantity(queue.index + 1)} of{" "}
          {quantity(Object.keys(queue.filter).length ? queue.suspects.length : queue.total)}
        </Text>
        <CloseButton size="sm" aria-label="Leave the suspect" onClick={queue.leave} />
      </Group>
      <Text size="sm" lh={1.35} mih={35} data-testid="reason">
        {reason}
      </Text>
      <MomentStrip suspect={suspect} />
      {tracksShown(suspect).length < 3 && (
        <Text size="xs" c="dimmed" lh={1.3} lineClamp={reason.length > 100 ? 1 : 2} title={others.join("\n")}>
          {others.join(" ")}
        </Text>
      )}
      <Group gap={6} wrap="nowrap" mt="auto">
        <KeyButton keys="Enter" variant="filled" h={38} flex={1} disabled={!editable} onClick={queue.accept}>
          <Text
            span
            inherit
            lh={1.2}
            ta="left"
            lineClamp={2}
            title={suspect.proposal}
            style={{ whiteSpace: "normal" }}
          >
            {suspect.proposal}
          </Text>
        </KeyButton>
        {suspect.edit && (
          <KeyButton keys="k" h={38} flex="none" disabled={!editable} onClick={queue.dismiss}>
            Dismiss
          </KeyButton>
        )}
      </Group>
    </>
  );
}
