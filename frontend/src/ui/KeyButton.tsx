import { Button, type ButtonProps } from "@mantine/core";
import { Keys } from "./Keys";

/** A small button that shows its key, so that people learn it. */
export function KeyButton({ keys, ...button }: ButtonProps & { keys: string; onClick(): void }) {
  const hint = (
    <span aria-hidden style={{ display: "flex", opacity: 0.8 }}>
      <Keys keys={keys} />
    </span>
  );
  return (
    <Button size="xs" variant="default" px={8} justify="space-between" rightSection={hint} {...button} />
  );
}
