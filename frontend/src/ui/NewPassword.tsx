import { PasswordInput } from "@mantine/core";

export function NewPassword({ label = "Password" }: { label?: string }) {
  return (
    <PasswordInput
      name="password"
      label={label}
      description="At least 8 characters. A few unrelated words work well."
      autoComplete="new-password"
      minLength={8}
      required
    />
  );
}
