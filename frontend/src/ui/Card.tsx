import { Paper, Stack, Text, Title } from "@mantine/core";
import type { ReactNode } from "react";

/** One topic on a page. */
export function Card({ title, lead, children }: { title: string; lead?: ReactNode; children: ReactNode }) {
  return (
    <Paper component="section" aria-label={title} withBorder p="lg">
      <Title order={2}>{title}</Title>
      <Text size="sm" c="dimmed" mt={2}>
        {lead}
      </Text>
      <Stack gap="sm" mt="md">
        {children}
      </Stack>
    </Paper>
  );
}
