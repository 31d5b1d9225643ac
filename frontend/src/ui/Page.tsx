import { Container, Group, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  lead?: ReactNode;
  actions?: ReactNode;
  width?: number;
  children: ReactNode;
}

/** A screen that scrolls: lists, tables and forms. */
export function Page({ title, lead, actions, width = 1120, children }: Props) {
  return (
    <Container size={width} py={28} px="xl">
      <Group justify="space-between" align="flex-start" wrap="nowrap" mb="lg" gap="xl">
        <div>
          <Title order={1}>{title}</Title>
          {lead && (
            <Text c="dimmed" mt={4} maw={680}>
              {lead}
            </Text>
          )}
        </div>
        <Group gap="xs" wrap="nowrap" flex="none">
          {actions}
        </Group>
      </Group>
      <Stack className="page-body" gap="md">
        {children}
      </Stack>
    </Container>
  );
}
