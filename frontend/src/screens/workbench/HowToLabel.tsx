import { List, Text } from "@mantine/core";
import type { Editor } from "@/labels/editor";
import { isRegion } from "@/labels/shape";
import { Keys } from "@/ui/Keys";
import { Section } from "@/ui/Section";
import { useObserved } from "@/ui/useObserved";

/** What a first-time annotator cannot guess from the tools. It makes way for a selected grain. */
export function HowToLabel({ editor }: { editor: Editor }) {
  if (!useObserved(editor, ({ selected }) => selected.every(isRegion))) return null;
  return (
    <Section title="How to label">
      <Text size="sm" c="dimmed">
        Outline every grain: training takes the rest for background. Too many? Drag a region with{" "}
        <Keys keys="g" /> and outline those in it.
      </Text>
      <List type="ordered" size="sm" c="dimmed" spacing={4} pl={18} listStyleType="decimal">
        <List.Item>Start from proposals.</List.Item>
        <List.Item>
          Erase wrong ones with <Keys keys="e" /> and accept the rest.
        </List.Item>
        <List.Item>
          Click each missed grain with <Keys keys="s" />, or draw it with <Keys keys="p" />.
        </List.Item>
      </List>
    </Section>
  );
}
