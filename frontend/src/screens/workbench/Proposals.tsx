import {
  ActionIcon,
  Button,
  Checkbox,
  Group,
  NumberInput,
  Popover,
  SegmentedControl,
  Stack,
  Text,
} from "@mantine/core";
import { IconAdjustmentsHorizontal } from "@tabler/icons-react";
import { useMutation } from "@tanstack/react-query";
import { useMemo, useState } from "react";
import { isActive } from "@/app/events";
import { JobProgress } from "@/app/JobProgress";
import { acceptShapes, eraseShapes, stepThrough } from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import { PROPOSAL } from "@/labels/layers/paint";
import { count } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { Section } from "@/ui/Section";
import { useShortcuts } from "@/ui/shortcuts";
import { useObserved } from "@/ui/useObserved";
import { outcomeOf, type ProposeOptions, propose, useAssistJobs, useLatestModel } from "./assisting";
import { useOutbox } from "./saving";

/** "Propose all", and the verdict on what it or a carry has proposed. */
export function Proposals({ editor }: { editor: Editor }) {
  const outbox = useOutbox();
  const model = useLatestModel();
  const frame = useObserved(editor, ({ sheet }) => sheet.frame);
  const shapes = useObserved(editor, (each) => (each.past ? null : each.shapes));
  const proposals = useMemo(() => shapes?.filter(({ proposal }) => proposal) ?? [], [shapes]);
  const [chosen, setChosen] = useState<Partial<ProposeOptions>>({});
  const options: ProposeOptions = { ...chosen, source: model ? (chosen.source ?? "model") : "sam" };
  const job = useAssistJobs("propose", "carry").find(
    ({ params }) => (params.to_frame ?? params.frame) === frame,
  );
  const start = useMutation({ mutationFn: () => propose(editor, outbox, options) });
  const working = start.isPending || isActive(job);
  const judged = Boolean(job?.result?.proposed) && !proposals.length;
  const acceptAll = () => acceptShapes(editor, proposals);
  useShortcuts("Proposals", [
    { keys: ["Shift+s"], label: "Propose all", run: () => start.mutate(), disabled: working },
    {
      keys: ["Shift+Enter"],
      label: "Accept all",
      // Shift may still be held from a polygon that adds to an outline.
      run: () => (editor.driver.busy ? editor.driver.feed({ kind: "finish" }) : acceptAll()),
    },
  ]);
  return (
    <Section
      title="Proposals"
      action={
        <Options
          options={options}
          hasModel={Boolean(model)}
          onChange={(changes) => setChosen({ ...chosen, ...changes })}
        />
      }
    >
      {!isActive(job) && (
        <KeyButton keys="Shift+s" loading={start.isPending} onClick={() => start.mutate()}>
          Propose all{options.inView && " in view"} with {options.source === "sam" ? "SAM" : "the model"}
        </KeyButton>
      )}
      {job &&
        !judged &&
        (job.state === "done" ? (
          <Text size="xs" c="dimmed">
            {outcomeOf(job)}
          </Text>
        ) : (
          <JobProgress job={job} title={job.kind === "carry" ? "Carrying labels here" : "Proposing"} />
        ))}
      {proposals.length > 0 && (
        <>
          <Group justify="space-between" wrap="nowrap" gap={0}>
            <Text size="sm" c={PROPOSAL}>
              {count(proposals.length, "proposal")} to check
            </Text>
            <Button
              size="compact-xs"
              variant="subtle"
              color="gray"
              onClick={() => eraseShapes(editor, proposals)}
            >
              Discard all
            </Button>
          </Group>
          <Group gap={6} wrap="nowrap">
            <KeyButton keys="Shift+Enter" variant="light" flex={1} onClick={acceptAll}>
              Accept all
            </KeyButton>
            <KeyButton keys="]" onClick={() => stepThrough(editor, 1)}>
              Next
            </KeyButton>
          </Group>
        </>
      )}
    </Section>
  );
}

function Options(props: {
  options: ProposeOptions;
  hasModel: boolean;
  onChange(changes: Partial<ProposeOptions>): void;
}) {
  const { options, onChange } = props;
  return (
    <Popover width={260} position="left-start" offset={250} shadow="md" trapFocus>
      <Popover.Target>
        <ActionIcon size="sm" aria-label="How to propose">
          <IconAdjustmentsHorizontal size={16} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown>
        <Stack gap="sm">
          <SegmentedControl
            size="xs"
            value={options.source}
            onChange={(source) => onChange({ source: source as "sam" | "model" })}
            data={[
              { value: "sam", label: "SAM" },
              { value: "model", label: "Latest model", disabled: !props.hasModel },
            ]}
          />
          <Checkbox
            size="xs"
            label="Only what is in view"
            description="Otherwise the labelled regions, or the whole frame if it has none."
            checked={options.inView ?? false}
            onChange={() => onChange({ inView: !options.inView })}
          />
          <NumberInput
            size="xs"
            label="Typical grain diameter (px)"
            placeholder="Automatic"
            min={4}
            max={5000}
            hideControls
            value={options.grainPx ?? ""}
            onChange={(typed) => onChange({ grainPx: Number(typed) || undefined })}
          />
        </Stack>
      </Popover.Dropdown>
    </Popover>
  );
}
