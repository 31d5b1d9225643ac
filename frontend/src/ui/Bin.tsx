import { Button, Group, Paper, Text } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { FormDialog } from "./FormDialog";
import { SectionTitle } from "./Section";

type Item = { id: number; name: string };

interface Props {
  items?: Item[];
  /** What goes when an item is erased, such as "Its labels". */
  contents: string;
  restore(id: number): Promise<unknown>;
  erase(id: number): Promise<unknown>;
  onChange(): unknown;
}

export function Bin({ items, contents, restore, erase, onChange }: Props) {
  const restoring = useMutation({ mutationFn: restore, onSuccess: () => onChange() });
  const [doomed, setDoomed] = useState<Item | null>(null);
  if (!items?.length) return null;
  return (
    <Paper component="section" aria-label="Bin" withBorder p="md" mt="lg">
      <SectionTitle>Bin</SectionTitle>
      {items.map((item) => (
        <Group key={item.id} gap="xs" mt="xs">
          <Text flex={1} truncate>
            {item.name}
          </Text>
          <Button size="xs" variant="default" onClick={() => restoring.mutate(item.id)}>
            Restore
          </Button>
          <Button size="xs" variant="subtle" color="red" onClick={() => setDoomed(item)}>
            Delete for good
          </Button>
        </Group>
      ))}
      {doomed && (
        <FormDialog
          title={`Delete ${doomed.name} for good?`}
          action="Delete"
          danger
          onSubmit={() => erase(doomed.id).then(() => onChange())}
          onClose={() => setDoomed(null)}
        >
          <Text>{contents} are erased. This cannot be undone.</Text>
        </FormDialog>
      )}
    </Paper>
  );
}
