import { Group, NativeSelect, NumberInput, SegmentedControl, Stack, Text } from "@mantine/core";
import { KeyButton } from "@/ui/KeyButton";
import { useShortcuts } from "@/ui/shortcuts";
import { useDesk } from "./context";
import { type Draft, isDrawn, RULES, type Scope } from "./draft";
import classes from "./Review.module.css";
import { frameSpan } from "./state";
import type { Drafting } from "./useDraft";

const scopeName = (scope: Scope, frame: number) =>
  ({
    onward: `From ${frame} on`,
    until: `Up to ${frame}`,
    frame: `Only ${frame}`,
    range: `${frame} to the frame shown`,
    all: "All",
  })[scope];

function guidance({ kind, outline }: Draft): string {
  if (kind === "turn") return "Drag round the grain until the outline fits, or nudge it with , and .";
  if (isDrawn(kind) && !outline) return "Click the grain, or drag round it.";
  return kind === "add" ? "It will be followed both ways from this frame." : "Checking…";
}

/** Says what the edit in hand would change, before it does. */
export function DraftBar({ drafting, draft }: { drafting: Drafting; draft: Draft }) {
  const { overview } = useDesk();
  const { preview, refusal, change, ready } = drafting;
  const { kind, angleDeg } = draft;
  const { scopes, label } = RULES[kind];
  const labels = kind === "add" ? [...new Set(overview.tracks.map((row) => row.label))] : [];
  const nudge = (byDeg: number) => () => change({ angleDeg: angleDeg + byDeg });
  useShortcuts("The edit in hand", [
    { keys: ["Enter"], label: "Apply it", run: () => ready && !refusal && drafting.apply() },
    { keys: ["Escape"], label: "Cancel it", run: drafting.cancel },
    { keys: [","], label: "One degree counter-clockwise", run: nudge(1), disabled: kind !== "turn" },
    { keys: ["."], label: "One degree clockwise", run: nudge(-1), disabled: kind !== "turn" },
  ]);
  return (
    <Stack gap={6} className={classes.draft} role="group" aria-label="The edit in hand">
      <Group gap="xs" justify="space-between" wrap="nowrap">
        <Text size="sm" fw={600} mr="md">
          {preview?.summary ?? label}
        </Text>
        <Group gap={6} wrap="nowrap">
          <KeyButton keys="Escape" onClick={drafting.cancel}>
            Cancel
          </KeyButton>
          <KeyButton
            keys="Enter"
            variant="filled"
            disabled={!ready || Boolean(refusal)}
            onClick={drafting.apply}
          >
            Apply
          </KeyButton>
        </Group>
      </Group>
      {(scopes || labels.length > 1) && (
        <Group gap="xs" wrap="nowrap">
          {scopes && (
            <SegmentedControl
              size="xs"
              aria-label="Range"
              data={scopes.map((value) => ({ value, label: scopeName(value, draft.frame) }))}
              value={draft.scope}
              onChange={(scope) => change({ scope: scope as Scope })}
            />
          )}
          {kind === "turn" && (
            <NumberInput
              size="xs"
              w={84}
              aria-label="Turn by"
              suffix="°"
              decimalScale={1}
              value={angleDeg}
              onChange={(value) => typeof value === "number" && change({ angleDeg: value })}
              onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
            />
          )}
          {labels.length > 1 && (
            <NativeSelect
              size="xs"
              aria-label="Class"
              data={labels}
              value={drafting.label}
              onChange={(event) => drafting.setLabel(event.currentTarget.value)}
            />
          )}
        </Group>
      )}
      <Text size="xs" c={refusal ? "red.4" : "dimmed"} role="status">
        {refusal ?? (preview ? `Changes ${frameSpan(preview.first, preview.last)}.` : guidance(draft))}
        {!refusal && preview?.confirmed && " The pictures confirm it."}
      </Text>
      {preview?.warnings.map((warning) => (
        <Text key={warning} size="xs" c="yellow">
          {warning}
        </Text>
      ))}
    </Stack>
  );
}
