import { ActionIcon, Button, Group, NumberInput, type NumberInputProps, TextInput } from "@mantine/core";
import { IconX } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import type { Player } from "@/canvas/player";
import { type Draft, type Mark, type Pair, type Preview, parsePoints, pointsText } from "./marks";

/** What every section of the panel is given. */
export interface Editing {
  draft: Draft;
  change(changes: Draft): void;
  place(mark: Mark | null): void;
  preview?: Preview;
  player: Player;
}

type NumberProps = Omit<NumberInputProps, "value" | "onChange"> & {
  value: number | null | undefined;
  onChange(value: number | undefined): void;
};

export function NumberField({ value, onChange, ...input }: NumberProps) {
  // While "0." is on its way to "0.25", the field shows what was typed and not the number so far.
  const [typed, setTyped] = useState<string | number | null>(null);
  return (
    <NumberInput
      size="xs"
      flex={1}
      hideControls
      allowedDecimalSeparators={[".", ","]}
      {...input}
      value={typed ?? value ?? ""}
      onValueChange={({ floatValue, value: text }, { source }) => {
        if (source !== "event") return;
        setTyped(text);
        onChange(floatValue);
      }}
      onBlur={() => setTyped(null)}
    />
  );
}

interface PointsProps {
  label: string;
  points: Pair[];
  onChange(points: Pair[]): void;
  description?: ReactNode;
}

export function PointsField({ label, points, onChange, description }: PointsProps) {
  const [typed, setTyped] = useState<string | null>(null);
  return (
    <TextInput
      size="xs"
      flex={1}
      label={label}
      description={description}
      placeholder="x y; x y"
      value={typed ?? pointsText(points)}
      error={typed !== null && !parsePoints(typed)}
      onChange={({ currentTarget: { value } }) => {
        setTyped(value);
        const parsed = parsePoints(value);
        if (parsed) onChange(parsed);
      }}
      onBlur={() => setTyped(null)}
    />
  );
}

/** A mark's points, which can be clicked on the picture or typed. */
export function MarkField({ mark, draft, change, place }: { mark: Mark } & Omit<Editing, "player">) {
  const points = mark.read(draft);
  return (
    <Group gap={6} align="flex-end" wrap="nowrap">
      <PointsField
        label={`${mark.name} (px)`}
        points={points}
        onChange={(typed) => change(mark.write(draft, typed))}
      />
      <Button size="xs" variant="light" aria-label={`Mark: ${mark.name}`} onClick={() => place(mark)}>
        Mark
      </Button>
      <ActionIcon
        size={30}
        aria-label={`Clear: ${mark.name}`}
        disabled={!points.length}
        bg="transparent"
        onClick={() => change(mark.write(draft, []))}
      >
        <IconX size={15} />
      </ActionIcon>
    </Group>
  );
}
