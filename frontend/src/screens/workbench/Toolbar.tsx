import { Divider } from "@mantine/core";
import { IconArrowBackUp, IconArrowForwardUp, IconEye, IconEyeOff } from "@tabler/icons-react";
import { type ReactNode, useLayoutEffect } from "react";
import { travel } from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import type { ToolName } from "@/labels/tools";
import { useShortcuts } from "@/ui/shortcuts";
import { ToolButton } from "@/ui/ToolButton";
import { useObserved } from "@/ui/useObserved";
import { TOOLS } from "./tools";

const NAMES = Object.keys(TOOLS) as ToolName[];

/** Each photograph has its own editor, but stepping to the next keeps the tool in hand. */
let lastTool: ToolName = "select";

export function Toolbar({ editor, children }: { editor: Editor; children: ReactNode }) {
  const tool = useObserved(editor, (each) => each.tool);
  const hidden = useObserved(editor, (each) => each.outlinesHidden);
  const canUndo = useObserved(editor, ({ sheet }) => sheet.history.done.length > 0);
  const canRedo = useObserved(editor, ({ sheet }) => sheet.history.undone.length > 0);
  const hide = () => editor.set({ outlinesHidden: !editor.outlinesHidden });
  useLayoutEffect(() => {
    editor.use(lastTool);
    return () => {
      lastTool = editor.tool;
    };
  }, [editor]);
  useShortcuts(
    "Tools",
    NAMES.map((name) => ({
      keys: [TOOLS[name].keys],
      label: TOOLS[name].label,
      run: () => editor.use(name),
    })),
  );
  useShortcuts("Picture", [{ keys: ["h"], label: "Hide or show the outlines", run: hide }]);
  return (
    <>
      {NAMES.map((name) => (
        <ToolButton
          key={name}
          {...TOOLS[name]}
          side="right"
          active={name === tool}
          onClick={() => editor.use(name)}
        />
      ))}
      <Divider my={2} color="dark.5" />
      <ToolButton
        label="Undo"
        keys="Ctrl+z"
        icon={IconArrowBackUp}
        side="right"
        disabled={!canUndo}
        onClick={() => travel(editor, "undo")}
      />
      <ToolButton
        label="Redo"
        keys="Ctrl+Shift+z"
        icon={IconArrowForwardUp}
        side="right"
        disabled={!canRedo}
        onClick={() => travel(editor, "redo")}
      />
      <Divider my={2} color="dark.5" />
      <ToolButton
        label="Hide the outlines"
        keys="h"
        icon={hidden ? IconEyeOff : IconEye}
        side="right"
        active={hidden}
        onClick={hide}
      />
      {children}
    </>
  );
}
