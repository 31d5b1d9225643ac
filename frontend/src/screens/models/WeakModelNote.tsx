import { Text } from "@mantine/core";
import type { Model } from "@/api/types";

/** Its analyses carry a notice of their own, from the engine. */
export function WeakModelNote({ model }: { model: Model }) {
  if (!model.weak) return null;
  return (
    <Text size="xs" c="yellow">
      {model.name} gets many grains wrong even in its own training frames. Check that every grain there is
      outlined, and nothing else, or train for more steps.
    </Text>
  );
}
