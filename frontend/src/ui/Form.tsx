import { Alert, Button, Group, Stack } from "@mantine/core";
import type { KeyboardEvent, ReactNode } from "react";

export function ErrorNote({ error }: { error: unknown }) {
  if (!error) return null;
  return <Alert color="red">{typeof error === "string" ? error : (error as Error).message}</Alert>;
}

interface Props {
  /** Made with `INLINE_ERROR`; its error shows above the button. */
  mutation: { isPending: boolean; error: unknown };
  action: string;
  /** Gets the inputs' values by their `name`. */
  onSubmit(values: Record<string, string>): void;
  onCancel?(): void;
  disabled?: boolean;
  danger?: boolean;
  wide?: boolean;
  children?: ReactNode;
}

export function Form({ mutation, action, onSubmit, onCancel, disabled, danger, wide, children }: Props) {
  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        event.stopPropagation();
        onSubmit(Object.fromEntries(new FormData(event.currentTarget)) as Record<string, string>);
      }}
    >
      <Stack gap="sm">
        {children}
        <ErrorNote error={mutation.error} />
        <Group justify="flex-end" gap="xs" mt={6} grow={wide}>
          {onCancel && (
            <Button variant="default" onClick={onCancel}>
              Cancel
            </Button>
          )}
          <Button
            type="submit"
            loading={mutation.isPending}
            disabled={disabled}
            color={danger ? "red.8" : undefined}
          >
            {action}
          </Button>
        </Group>
      </Stack>
    </form>
  );
}

/** For a text area: Enter submits its form, and Shift+Enter starts a new line. */
export function submitOnEnter(event: KeyboardEvent<HTMLTextAreaElement>): void {
  if (event.key !== "Enter" || event.shiftKey || event.nativeEvent.isComposing) return;
  event.preventDefault();
  event.currentTarget.form?.requestSubmit();
}
