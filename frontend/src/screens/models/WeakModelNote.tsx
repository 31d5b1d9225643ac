import { Text } from "@mantine/core";
import type { Model } from "@/api/types";

const WEAK_F1 = 0.8;

/** Its analyses carry a notice of their own, from the engine. */
export function WeakModelNote({ model }: { model: Model }) {
  if ((model.training_f1 ?? 1) >= WEAK_F1) return null;
  return (
    <Text size="xs" c="yellow">
      {model.name} gets many grains wrong even in its own training frames. Check that every grain there is
      outlined, and nothing else, or train for more steps.
    </Text>
  );
}
