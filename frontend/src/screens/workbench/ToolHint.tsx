import { Group, Loader, Text } from "@mantine/core";
import type { ReactNode } from "react";
import type { Editor } from "@/labels/editor";
import { useObserved } from "@/ui/useObserved";
import { TOOLS } from "./tools";
import { useSam } from "./useSam";

function hintOf({ tool, selected, walking, past }: Editor): string {
  if (past) return "Esc comes back to the frame as it is now";
  if (walking && selected[0]?.proposal) return "Enter accepts · Delete discards · ] and [ step on and back";
  if (tool !== "select" || selected.length !== 1) return TOOLS[tool].hint;
  return "Drag a vertex, an edge or the whole shape · Alt+click deletes a vertex · F zooms in";
}

/** What the tool in hand does, under the picture so that it covers no grain. `children` go on the right. */
export function ToolHint({ editor, children }: { editor: Editor; children?: ReactNode }) {
  const hint = useObserved(editor, hintOf);
  const { preparing, problem } = useSam(editor);
  return (
    <Group gap={8} px="sm" mih={26} wrap="nowrap">
      {preparing && <Loader size={11} color="gray" />}
      <Text size="xs" c={problem ? "yellow" : "dimmed"} role="status" aria-label="Hint" mr="auto" py={4}>
        {problem ??
          (preparing ? "Reading the picture… Click on: your clicks will be answered in turn" : hint)}
      </Text>
      {children}
    </Group>
  );
}
