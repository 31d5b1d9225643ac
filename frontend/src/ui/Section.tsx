import { Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";

export function SectionTitle({ children }: { children: ReactNode }) {
  return (
    <Text component="h2" fz={11} fw={600} c="dimmed" tt="uppercase" lts={0.5}>
      {children}
    </Text>
  );
}

/** One topic in a workspace's side panel. */
export function Section(props: { title: string; action?: ReactNode; children: ReactNode }) {
  return (
    <Stack
      component="section"
      aria-label={props.title}
      gap={8}
      p="sm"
      style={{ borderBottom: "var(--line)" }}
    >
      <Group justify="space-between" wrap="nowrap" h={18}>
        <SectionTitle>{props.title}</SectionTitle>
        {props.action}
      </Group>
      {props.children}
    </Stack>
  );
}

/** Names on the left and values on the right. Empty values are left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }) {
  return (
    <Stack component="dl" gap={3} m={0}>
      {Object.entries(facts)
        .filter(([, value]) => value != null && value !== false)
        .map(([name, value]) => (
          <Group key={name} justify="space-between" wrap="nowrap" gap="sm">
            <Text component="dt" size="sm" c="dimmed" flex="none">
              {name}
            </Text>
            <Text component="dd" size="sm" truncate>
              {value}
            </Text>
          </Group>
        ))}
    </Stack>
  );
}
