/** What the keys and buttons do to the selection. */
import { boxAround, type Point } from "@/canvas/geometry";
import type { Editor } from "./editor";
import * as edits from "./edits";
import { boxAroundAll, figureOf, isCuttable, isOutline, middleOf, spanOf } from "./figure";
import { type Change, isRegion, type Shape } from "./shape";

const counted = (shapes: unknown[], noun = "shape") =>
  `${shapes.length} ${noun}${shapes.length === 1 ? "" : "s"}`;
const madeBy = (changes: Change[]) => changes.flatMap(({ after }) => after ?? []);

export function eraseShapes(editor: Editor, shapes: Shape[]): void {
  editor.commit(`Deleted ${counted(shapes)}`, edits.erase(shapes, editor.sheet.shapes));
}

export function acceptShapes(editor: Editor, shapes: Shape[]): void {
  const changes = edits.accept(shapes, editor.sheet.shapes);
  editor.commit(`Accepted ${counted(changes, "proposal")}`, changes);
}

function relabelSelection(editor: Editor, label: string): void {
  const { selected, sheet } = editor;
  editor.commit(`Relabelled ${counted(selected)} as ${label}`, edits.relabel(selected, label, sheet.shapes));
}

/** A drawing tool leaves its last shape selected, and choosing the next one's class must not change that. */
export function chooseLabel(editor: Editor, label: string): void {
  if (editor.tool === "select") {
    editor.select(editor.selected.filter((shape) => !isRegion(shape)));
    relabelSelection(editor, label);
  }
  editor.set({ label });
}

export function toggleOccluded(editor: Editor): void {
  const outlines = editor.selectedOutlines;
  const occluded = !outlines.every(({ flags }) => flags.occluded);
  editor.commit(
    `Marked ${counted(outlines)} as ${occluded ? "" : "not "}occluded`,
    edits.setOccluded(outlines, occluded),
  );
}

export function nudge(editor: Editor, by: Point): void {
  editor.commit("Moved shapes", edits.move(editor.selected, by, editor.sheet.shapes));
}

export async function joinSelection(editor: Editor): Promise<void> {
  const { sheet } = editor;
  const shapes = editor.selected.filter(isCuttable);
  if (shapes.length < 2)
    return editor.say("Select two outlines to join: click one, then Shift+click the other.");
  const apart = edits.joinedPieces(shapes).length > 1;
  const known = edits.groupOf(shapes);
  await editor.withGroupIds(apart && known === null ? 1 : 0, ([fresh = null]) => {
    const changes = edits.join(shapes, known ?? fresh, sheet.shapes);
    sheet.commit(`Joined ${counted(shapes, "outline")}`, changes);
    editor.select(madeBy(changes));
  });
  if (apart) editor.say("They do not touch, so they are now parts of one grain.");
}

/** Proposes each grain's axis from its outline, or gives one grain the axis that was drawn. */
export async function giveAxes(editor: Editor, shapes: Shape[], ends?: Point[]): Promise<void> {
  const { sheet } = editor;
  const groups = new Set<unknown>();
  // One axis for a grain in several parts: its largest part's.
  const grains = shapes
    .filter((shape) => isOutline(shape) && (ends || isCuttable(shape)))
    .toSorted((a, b) => figureOf(b).areaPx2 - figureOf(a).areaPx2)
    .filter(({ id, group_id }) => !groups.has(group_id ?? id) && groups.add(group_id ?? id));
  if (!grains.length) return editor.say("Select the outlines that should get an axis.");
  const nameless = grains.filter(({ group_id }) => group_id === null).length;
  await editor.withGroupIds(nameless, (ids) => {
    const current = grains.flatMap(({ id }) => sheet.byId.get(id) ?? []);
    const summary = ends ? "Drew a long axis" : `Proposed the axis of ${counted(current, "grain")}`;
    sheet.commit(summary, edits.giveAxes(current, ids, sheet.shapes, ends));
  });
}

export function travel(editor: Editor, way: "undo" | "redo"): void {
  if (editor.driver.busy) {
    if (way === "undo") editor.driver.feed({ kind: "back" });
    return;
  }
  editor.set({ past: null });
  const step = editor.sheet.travel(way);
  if (!step) editor.say(`Nothing to ${way} on this frame.`);
  else if (step.left)
    editor.say(`Left ${step.left} as someone else has since changed ${step.left === 1 ? "it" : "them"}.`);
  else editor.say(`${way === "undo" ? "Undid" : "Redid"}: ${step.summary}`);
}

const SURROUNDINGS = 1.1;

export function zoomTo(editor: Editor, shapes: Shape[]): void {
  if (!shapes.length) return;
  const box = boxAroundAll(shapes);
  const margin = shapes.length > 2 || shapes.some(isRegion) ? 0.55 : SURROUNDINGS;
  editor.view.show(boxAround(middleOf(box), Math.max(spanOf(box), 8) * margin));
}

/** Rows of about a grain's height, read alternately left to right and back, so that each step is short. */
function inReadingOrder(shapes: Shape[]): Shape[] {
  const spans = shapes.map((shape) => spanOf(figureOf(shape).box)).sort((a, b) => a - b);
  const rowPx = 2 * Math.max(spans[spans.length >> 1] ?? 1, 1);
  const placed = shapes.map((shape) => {
    const { x, y } = middleOf(figureOf(shape).box);
    const row = Math.floor(y / rowPx);
    return { shape, row, along: row % 2 ? -x : x };
  });
  return placed.sort((a, b) => a.row - b.row || a.along - b.along).map(({ shape }) => shape);
}

/** Selects the next proposal, or the next shape where there are none, and brings it into view. */
export function stepThrough(
  editor: Editor,
  direction: 1 | -1,
  from: Shape | undefined = editor.selected[0],
): void {
  const others = editor.shapes.filter(({ id }) => id !== from?.id);
  const proposals = others.filter(({ proposal }) => proposal);
  const order = inReadingOrder([...(proposals.length ? proposals : others), ...(from ? [from] : [])]);
  const next = order.at(((from ? order.indexOf(from) : Math.min(-direction, 0)) + direction) % order.length);
  if (!next || next === from) return;
  editor.select([next], { walking: true });
  const { box } = figureOf(next);
  const seen = editor.view.visible;
  const inView =
    box.left > seen.left && box.right < seen.right && box.top > seen.top && box.bottom < seen.bottom;
  if (!inView) editor.view.centreOn(middleOf(box));
}

/** While stepping through proposals, accepting or deleting one moves on, so a frame is checked with two keys. */
export function judgeSelection(editor: Editor, judge: typeof acceptShapes): void {
  const { selected } = editor;
  judge(editor, selected);
  if (editor.walking && editor.shapes.some(({ proposal }) => proposal)) stepThrough(editor, 1, selected[0]);
}
