import { Group, Kbd } from "@mantine/core";
import { splitKeys } from "./shortcuts";

const NAMES: Record<string, string> = {
  ArrowLeft: "←",
  ArrowRight: "→",
  ArrowUp: "↑",
  ArrowDown: "↓",
  Escape: "Esc",
};

/** A key combination, written as in `useShortcuts`. */
export function Keys({ keys }: { keys: string }) {
  return (
    <Group component="span" display="inline-flex" gap={2} wrap="nowrap">
      {splitKeys(keys).map((key) => (
        <Kbd key={key} size="xs" ff="inherit" fz={11} fw={500} miw={20}>
          {NAMES[key] ?? (key.length === 1 ? key.toUpperCase() : key)}
        </Kbd>
      ))}
    </Group>
  );
}
