/** Carries out what the tools ask for. */
import type { Point } from "@/canvas/geometry";
import { eraseShapes, giveAxes } from "./actions";
import type { Editor } from "./editor";
import { combine, split } from "./edits";
import { boxOf, figureOf, isCuttable, middleOf } from "./figure";
import { outlineAt } from "./hits";
import { add, IGNORE, newShape, REGION, toPair } from "./shape";
import type { Command } from "./tools/machine";

type Of<Kind> = Extract<Command, { kind: Kind }>;

export function perform(editor: Editor, command: Command): void {
  switch (command.kind) {
    case "select":
      editor.select(command.shapes);
      break;
    case "change":
      editor.commit(command.summary, command.changes);
      break;
    case "draw":
      draw(editor, command);
      break;
    case "erase":
      eraseShapes(editor, command.shapes);
      break;
    case "split":
      splitAlong(editor, command.stroke);
      break;
    case "axis":
      drawAxis(editor, command.ends);
      break;
    case "propose axis":
      void giveAxes(editor, [command.grain]);
      break;
    case "outline":
      outline(editor, command);
      break;
    case "pin":
      editor.set({ pinAt: command.at });
  }
}

function draw(editor: Editor, { type, points, modifier }: Of<"draw">): void {
  const label = editor.tool === "region" ? REGION : editor.tool === "ignore" ? IGNORE : editor.label;
  const shape = newShape({ label, shape_type: type, points: points.map(toPair) });
  const [target, ...others] = editor.selected;
  if (modifier && target && !others.length && isCuttable(target)) {
    const changes = combine(target, figureOf(shape).path, modifier);
    if (changes.length) {
      editor.commit(modifier === "add" ? "Added to an outline" : "Trimmed an outline", changes);
      return;
    }
  }
  if (modifier === "remove") {
    editor.say("To trim an outline, select it and draw over a part of it.");
    return;
  }
  const name = { [REGION]: "a labelled region", [IGNORE]: "a region to ignore" }[label] ?? `a ${type}`;
  editor.commit(`Drew ${name}`, [add(shape)], [shape]);
}

function splitAlong(editor: Editor, stroke: Point[]): void {
  // A cut that also crosses a neighbour is meant for the selected outline alone.
  const chosen = split(editor.selected, stroke);
  const changes = chosen.length ? chosen : split(editor.shapes, stroke);
  if (!changes.length) editor.say("Draw the cut right across an outline, from outside to outside.");
  // The smaller piece is selected, as it is often the next to be deleted.
  else
    editor.commit(
      "Split an outline",
      changes,
      changes.flatMap(({ before, after }) => (before ? [] : (after ?? []))),
    );
}

function drawAxis(editor: Editor, ends: Point[]): void {
  const grain = outlineAt(editor.shapes, middleOf(boxOf(ends)));
  if (grain) {
    void giveAxes(editor, [grain], ends);
    return;
  }
  const line = newShape({ label: editor.label, shape_type: "line", points: ends.map(toPair) });
  editor.commit("Drew a long axis", [add(line)], [line]);
}

function outline(editor: Editor, { at, box, modifier }: Of<"outline">): void {
  const { sheet, label } = editor;
  const target = () =>
    editor.sheet === sheet && editor.selected.length === 1 ? editor.selected.find(isCuttable) : undefined;
  editor.outliner
    .ask({ at, box, modifier, sheet, label, target }, (shape) => {
      if (editor.sheet !== sheet) return;
      editor.reveal([shape]);
      editor.select([shape]);
    })
    .catch((error: Error) => editor.say(error.message));
}
