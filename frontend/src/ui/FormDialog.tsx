import { Modal } from "@mantine/core";
import { useMutation } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { INLINE_ERROR } from "@/api/client";
import { Form } from "./Form";

interface Props {
  title: string;
  action: string;
  /** Gets the inputs' values by their `name`. The dialog closes when it succeeds, and shows why if not. */
  onSubmit(values: Record<string, string>): Promise<unknown>;
  onClose(): void;
  danger?: boolean;
  children: ReactNode;
}

/** A question or a small form. Render it only while it is open. */
export function FormDialog({ title, onSubmit, onClose, ...form }: Props) {
  const mutation = useMutation({ mutationFn: onSubmit, onSuccess: onClose, ...INLINE_ERROR });
  return (
    <Modal opened onClose={onClose} title={title}>
      <Form {...form} mutation={mutation} onSubmit={mutation.mutate} onCancel={onClose} />
    </Modal>
  );
}
