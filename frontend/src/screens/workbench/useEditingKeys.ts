import { useWindowEvent } from "@mantine/hooks";
import type { Viewport } from "@/canvas/viewport";
import {
  acceptShapes,
  eraseShapes,
  giveAxes,
  joinSelection,
  judgeSelection,
  nudge,
  stepThrough,
  toggleOccluded,
  travel,
  zoomTo,
} from "@/labels/actions";
import type { Editor } from "@/labels/editor";
import { middleOf } from "@/labels/figure";
import { isRegion } from "@/labels/shape";
import { type Driver, NO_KEYS } from "@/labels/tools/driver";
import { useShortcuts } from "@/ui/shortcuts";

const NUDGES: Record<string, [number, number]> = {
  "Alt+ArrowLeft": [-1, 0],
  "Alt+ArrowRight": [1, 0],
  "Alt+ArrowUp": [0, -1],
  "Alt+ArrowDown": [0, 1],
};

/** Each Esc takes one step back towards the plain view. */
function stepBack(editor: Editor): void {
  if (editor.driver.busy) editor.driver.cancel();
  else if (editor.past || editor.pinAt) editor.set({ past: null, pinAt: null });
  else if (editor.tool !== "select") editor.use("select");
  else editor.select([]);
}

/** Drawing without a mouse: pan a place under the crosshair, then press the full stop. */
export function useKeyboardClick(driver: Driver, view: Viewport): void {
  useShortcuts("Picture", [
    {
      keys: ["."],
      label: "Click the middle of the view",
      run: () => driver.tap(middleOf(view.visible), NO_KEYS),
    },
  ]);
  useWindowEvent("keyup", ({ key, ctrlKey, metaKey }) => {
    if ((ctrlKey || metaKey) && key.startsWith("Arrow")) driver.aim(middleOf(view.visible));
  });
}

export function useEditingKeys(editor: Editor): void {
  const { driver } = editor;
  useKeyboardClick(driver, editor.view);
  useShortcuts("Drawing", [
    {
      keys: ["Enter"],
      label: "Finish, or accept the selected proposals",
      run: () => (driver.busy ? driver.feed({ kind: "finish" }) : judgeSelection(editor, acceptShapes)),
    },
    { keys: ["Escape"], label: "Cancel, or deselect", run: () => stepBack(editor) },
    {
      keys: ["Delete", "Backspace"],
      label: "Delete, or drop the last corner",
      run: () => (driver.busy ? driver.feed({ kind: "back" }) : judgeSelection(editor, eraseShapes)),
    },
    { keys: ["Ctrl+z"], label: "Undo", run: () => travel(editor, "undo") },
    { keys: ["Ctrl+Shift+z", "Ctrl+y"], label: "Redo", run: () => travel(editor, "redo") },
  ]);
  useShortcuts("Selection", [
    {
      keys: ["Ctrl+a"],
      label: "Select all",
      run: () => editor.select(editor.shapes.filter((shape) => !isRegion(shape))),
    },
    { keys: ["]"], label: "Next proposal or shape", run: () => stepThrough(editor, 1) },
    { keys: ["["], label: "Previous proposal or shape", run: () => stepThrough(editor, -1) },
    { keys: ["f"], label: "Zoom to the selection", run: () => zoomTo(editor, editor.selected) },
    { keys: ["m"], label: "Join", run: () => joinSelection(editor) },
    { keys: ["o"], label: "Mark as occluded, or not", run: () => toggleOccluded(editor) },
    { keys: ["Shift+l"], label: "Propose long axes", run: () => giveAxes(editor, editor.selected) },
    ...Object.entries(NUDGES).map(([keys, [x, y]]) => ({
      keys: [keys],
      label: `Move a pixel ${keys.replace("Alt+Arrow", "").toLowerCase()}`,
      run: () => nudge(editor, { x, y }),
    })),
  ]);
}
