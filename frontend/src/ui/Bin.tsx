import { Button, Group, Text } from "@mantine/core";
import { useDisclosure } from "@mantine/hooks";
import { useMutation } from "@tanstack/react-query";
import { FormDialog } from "./FormDialog";

interface Props {
  name: string;
  /** What happens when it is erased, such as "Its labels are erased too." */
  consequence: string;
  restore(): Promise<unknown>;
  erase(): Promise<unknown>;
}

/** The two ways out of a bin. */
export function BinButtons({ name, consequence, restore, erase }: Props) {
  const restoring = useMutation({ mutationFn: restore });
  const [asking, { open, close }] = useDisclosure();
  return (
    <Group gap="xs" wrap="nowrap">
      <Button size="xs" variant="default" loading={restoring.isPending} onClick={() => restoring.mutate()}>
        Restore
      </Button>
      <Button size="xs" variant="subtle" color="red" c="red.4" onClick={open}>
        Delete for good
      </Button>
      {asking && (
        <FormDialog
          title={`Delete ${name} for good?`}
          action="Delete"
          danger
          onSubmit={erase}
          onClose={close}
        >
          <Text>{consequence} This cannot be undone.</Text>
        </FormDialog>
      )}
    </Group>
  );
}
