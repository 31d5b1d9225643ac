import { Button, Checkbox, Group, Text, TextInput } from "@mantine/core";
import { useNameOf } from "@/app/lists";
import { distance, longAxis } from "@/canvas/geometry";
import {
  acceptShapes,
  eraseShapes,
  giveAxes,
  joinSelection,
  judgeSelection,
  toggleOccluded,
} from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import { renumber } from "@/labels/edits";
import { figureOf, flatten, isCuttable, isOutline } from "@/labels/figure";
import { IGNORE, isAxis, isRegion, REGION, type Shape } from "@/labels/shape";
import { count, quantity } from "@/ui/format";
import { KeyButton } from "@/ui/KeyButton";
import { Facts, Section } from "@/ui/Section";
import { useObserved } from "@/ui/useObserved";

const ORIGINS: Record<Shape["origin"], string> = {
  drawn: "Drawn",
  imported: "Imported",
  click: "Click to outline",
  sam: "SAM",
  model: "Model",
  carried: "Carried",
  guided: "Ground truth",
};
const REGIONS: Record<string, string> = { [REGION]: "Labelled region", [IGNORE]: "Region to ignore" };

function factsOf(shape: Shape, author: string) {
  const { path, areaPx2 } = figureOf(shape);
  const [from, to] = isAxis(shape)
    ? path
    : isOutline(shape) && isCuttable(shape)
      ? longAxis(flatten(path))
      : [];
  // Counter-clockwise on screen, and the same from either end.
  const angleDeg = from && ((Math.atan2(from.y - to.y, to.x - from.x) * 180) / Math.PI + 360) % 180;
  return {
    [shape.label in REGIONS ? "Kind" : "Class"]: REGIONS[shape.label] ?? shape.label,
    Area: isCuttable(shape) && quantity(areaPx2, "px²"),
    "Long axis": from && `${quantity(distance(from, to), "px", 1)} at ${quantity(angleDeg, "°", 1)}`,
    Origin: [ORIGINS[shape.origin], shape.origin_detail].filter(Boolean).join(" · "),
    "Last changed by": author || null,
    Note: typeof shape.extra.description === "string" && (shape.extra.description || null),
  };
}

/** LabelMe's `group_id`: one number means one grain, in this frame and in the others. */
function GrainNumber({ editor, shape }: { editor: Editor; shape: Shape }) {
  const save = (input: HTMLInputElement) => {
    if (!input.checkValidity()) input.value = input.defaultValue;
    const number = input.value ? Number(input.value) : null;
    editor.commit("Changed a grain's number", renumber(shape, number, editor.sheet.shapes));
  };
  return (
    <Group component="label" justify="space-between" fz="sm" c="dimmed" mt={-4}>
      Grain number
      <TextInput
        size="xs"
        w={100}
        styles={{ input: { textAlign: "right" } }}
        inputMode="numeric"
        pattern="-?\d{1,15}"
        placeholder="None"
        defaultValue={shape.group_id ?? ""}
        onBlur={({ currentTarget }) => save(currentTarget)}
        onKeyDown={({ key, currentTarget }) => ["Enter", "Escape"].includes(key) && currentTarget.blur()}
      />
    </Group>
  );
}

export function Selection({ editor }: { editor: Editor }) {
  const selected = useObserved(editor, (each) => each.selected);
  const nameOf = useNameOf();
  const [first] = selected;
  if (!first) return null;
  const outlines = selected.filter(isOutline);
  const occluded = outlines.filter(({ flags }) => flags.occluded).length;
  const proposals = selected.filter(({ proposal }) => proposal).length;
  const deleteButton = (
    <Button
      size="compact-xs"
      variant="subtle"
      color="red"
      onClick={() => judgeSelection(editor, eraseShapes)}
    >
      Delete
    </Button>
  );
  return (
    <Section title="Selection" action={deleteButton}>
      {selected.length === 1 ? (
        <Facts facts={factsOf(first, nameOf(first.author))} />
      ) : (
        <Text size="sm">
          {count(selected.length, "shape")}.{" "}
          <Text span inherit c="dimmed">
            Choose a class to relabel them.
          </Text>
        </Text>
      )}
      {selected.length === 1 && !isRegion(first) && (
        <GrainNumber key={`${first.id} ${first.group_id}`} editor={editor} shape={first} />
      )}
      {outlines.length > 0 && (
        <Checkbox
          size="xs"
          label="Occluded: partly covered (O)"
          checked={occluded === outlines.length}
          indeterminate={occluded > 0 && occluded < outlines.length}
          onChange={() => toggleOccluded(editor)}
        />
      )}
      <Group gap={6}>
        {proposals > 0 && (
          <KeyButton keys="Enter" variant="light" onClick={() => judgeSelection(editor, acceptShapes)}>
            Accept
          </KeyButton>
        )}
        {outlines.length > 1 && (
          <KeyButton keys="m" onClick={() => joinSelection(editor)}>
            Join
          </KeyButton>
        )}
        {outlines.length > 0 && (
          <KeyButton keys="Shift+l" onClick={() => giveAxes(editor, outlines)}>
            {outlines.length > 1 ? "Axes" : "Axis"}
          </KeyButton>
        )}
      </Group>
    </Section>
  );
}
