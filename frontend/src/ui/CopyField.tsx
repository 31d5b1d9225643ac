import { Button, Group, TextInput } from "@mantine/core";
import { useRef, useState } from "react";

/** A link or token to hand on. */
export function CopyField({ label, value }: { label: string; value: string }) {
  const input = useRef<HTMLInputElement>(null);
  const [copied, setCopied] = useState(false);
  const copy = () => {
    input.current?.select();
    // `navigator.clipboard` is missing on plain http, which is how labs reach the server.
    setCopied(document.execCommand("copy"));
  };
  return (
    <Group gap="xs" align="flex-end">
      <TextInput ref={input} label={label} value={value} readOnly flex={1} />
      <Button variant="default" w={84} onClick={copy} data-autofocus>
        {copied ? "Copied" : "Copy"}
      </Button>
    </Group>
  );
}
