import { Alert, Button, Checkbox, Group, Radio, Table, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { api, INLINE_ERROR, type Schemas } from "@/api/client";
import { ErrorNote } from "@/ui/Form";
import { count, quantity } from "@/ui/format";

const ROWS_AT_ONCE = 200;
type Existing = "replace" | "add" | "skip";

interface Props {
  id: number;
  preview: Schemas["ImportPreview"];
  onApplying(): unknown;
  onClose(): void;
}

export function ImportPreview({
  id,
  preview: { matched, problems, notes, labels },
  onApplying,
  onClose,
}: Props) {
  const [existing, setExisting] = useState<Existing | null>(null);
  const [skipProblems, setSkipProblems] = useState(false);
  const apply = api.useMutation("post", "/api/imports/{import_id}/apply/", {
    ...INLINE_ERROR,
    onSuccess: onApplying,
  });
  const taken = matched.filter(({ existing_shapes }) => existing_shapes > 0).length;
  const chosen = matched.filter(({ existing_shapes }) => existing !== "skip" || !existing_shapes);
  const undecided = (taken > 0 && !existing) || (problems.length > 0 && !skipProblems);
  const shapes = chosen.reduce((sum, match) => sum + match.shapes, 0);
  const body = { existing: existing ?? "refuse", skip_problems: skipProblems } as const;
  return (
    <>
      {problems.length > 0 && (
        <Rows
          title={`${count(problems.length, "file")} could not be used`}
          colour="red.4"
          head={["File", "Reason"]}
          rows={problems.map(({ file, reason }) => [file, reason])}
        />
      )}
      {matched.length > 0 && (
        <Rows
          title={`${count(matched.length, "frame")} matched${labels.length ? ` · classes: ${labels.join(", ")}` : ""}`}
          head={["File", "Goes to", "Frame", "Shapes", "Shapes already there"]}
          rows={matched.map((match) => [
            match.file,
            match.video ? match.target : `${match.target} (new photograph)`,
            quantity(match.frame),
            quantity(match.shapes),
            match.existing_shapes ? quantity(match.existing_shapes) : "",
          ])}
        />
      )}
      {notes.map((note) => (
        <Alert key={note} color="yellow">
          {note}
        </Alert>
      ))}
      {taken > 0 && (
        <Radio.Group
          label={`${count(taken, "frame has", "frames have")} shapes already`}
          value={existing}
          onChange={(value) => setExisting(value as Existing)}
        >
          <Group mt={4}>
            <Radio value="replace" label="Replace them (the history keeps the old ones)" />
            <Radio value="add" label="Add to them" />
            <Radio value="skip" label="Leave those frames alone" />
          </Group>
        </Radio.Group>
      )}
      <ErrorNote error={apply.error} />
      <Group gap="xs">
        {problems.length > 0 && matched.length > 0 && (
          <Checkbox
            label={`Go on without the ${count(problems.length, "file")} that could not be used`}
            checked={skipProblems}
            onChange={({ currentTarget }) => setSkipProblems(currentTarget.checked)}
          />
        )}
        <Button variant="default" ml="auto" onClick={onClose}>
          Cancel
        </Button>
        <Button
          disabled={undecided || !chosen.length}
          loading={apply.isPending}
          onClick={() => apply.mutate({ params: { path: { import_id: id } }, body })}
        >
          Import {count(shapes, "shape")}
        </Button>
      </Group>
    </>
  );
}

function Rows({
  title,
  colour,
  head,
  rows,
}: {
  title: string;
  colour?: string;
  head: string[];
  rows: ReactNode[][];
}) {
  const [shown, setShown] = useState(ROWS_AT_ONCE);
  return (
    <div>
      <Text fw={600} c={colour} lineClamp={2}>
        {title}
      </Text>
      <Table.ScrollContainer minWidth={0} maxHeight={190} type="native">
        <Table
          stickyHeader
          fz="sm"
          verticalSpacing={4}
          horizontalSpacing={0}
          borderColor="dark.5"
          styles={{
            th: { background: "var(--panel)" },
            td: { paddingRight: 16, overflowWrap: "anywhere", minWidth: 60 },
          }}
          data={{ head, body: rows.slice(0, shown) }}
        />
        {rows.length > shown && (
          <Button variant="subtle" size="xs" onClick={() => setShown(5 * shown)}>
            Show more of the {quantity(rows.length)}
          </Button>
        )}
      </Table.ScrollContainer>
    </div>
  );
}
