import { Group, Stack, Text, ThemeIcon, Title } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import type { ReactNode } from "react";

interface Props {
  icon: Icon;
  title: string;
  /** What belongs here, and how to get it. */
  children: ReactNode;
  actions?: ReactNode;
}

export function EmptyState({ icon: Glyph, title, children, actions }: Props) {
  return (
    <Stack className="empty-state" align="center" gap={6} py={48} px="md" ta="center">
      <ThemeIcon size={48} radius="xl" variant="light" color="gray" mb={6}>
        <Glyph size={24} stroke={1.5} />
      </ThemeIcon>
      <Title order={2}>{title}</Title>
      <Text c="dimmed" maw={480}>
        {children}
      </Text>
      {actions && (
        <Group gap="xs" mt="sm">
          {actions}
        </Group>
      )}
    </Stack>
  );
}
