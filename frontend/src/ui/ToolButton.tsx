import { ActionIcon, Group, Tooltip, type TooltipProps } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import { Keys } from "./Keys";

interface Props {
  label: string;
  icon: Icon;
  onClick(): void;
  /** Shown in the tooltip; bind it with `useShortcuts`. */
  keys?: string;
  /** Give it for a button that stays pressed. */
  active?: boolean;
  disabled?: boolean;
  side?: TooltipProps["position"];
}

export function ToolButton({ label, icon: Glyph, onClick, keys, active, disabled, side }: Props) {
  const tip = (
    <Group gap="xs" wrap="nowrap">
      {label}
      {keys && <Keys keys={keys} />}
    </Group>
  );
  return (
    <Tooltip label={tip} position={side}>
      <ActionIcon
        size={32}
        aria-label={label}
        aria-pressed={active}
        variant={active ? "light" : "subtle"}
        color={active ? "accent" : "gray"}
        bg={disabled ? "transparent" : undefined}
        disabled={disabled}
        onClick={onClick}
      >
        <Glyph size={18} stroke={1.6} />
      </ActionIcon>
    </Tooltip>
  );
}
