import { expect, test, vi } from "vitest";
import {
  acceptShapes,
  chooseLabel,
  eraseShapes,
  joinSelection,
  judgeSelection,
  stepThrough,
  travel,
} from "./actions";
import type { Services } from "./editor";
import { figureOf } from "./figure";
import type { Prompt } from "./outliner";
import { add, IGNORE, REGION, type Shape } from "./shape";
import { FakeServer, MemoryShelf, openPage, square } from "./testing";
import type { ToolName } from "./tools";
import { NO_KEYS as PLAIN } from "./tools/driver";

const SHIFT = { ...PLAIN, shiftKey: true };
const ALT = { ...PLAIN, altKey: true };

async function bench(tool: ToolName, shapes: Shape[] = [], services: Partial<Services> = {}) {
  const { editor, sheet, sheets } = await openPage(new FakeServer(), new MemoryShelf(), services);
  const { driver } = editor;
  sheet.commit("Setup", shapes.map(add));
  editor.use(tool);
  const click = (x: number, y: number, keys = PLAIN) => driver.tap({ x, y }, keys);
  /** Through x0, y0, x1, y1, ... Returns whether the tool claimed the drag. */
  const drag = (flat: number[], keys = PLAIN) => {
    const [first, ...rest] = flat.flatMap((x, at) => (at % 2 ? [] : { x, y: flat[at + 1] }));
    if (!driver.down(first, keys)) return false;
    for (const point of rest) driver.drag(point, keys);
    driver.up(rest[rest.length - 1], keys);
    return true;
  };
  const areas = () => sheet.shapes.map((shape) => Math.round(figureOf(shape).areaPx2));
  return { editor, sheet, sheets, driver, click, drag, areas };
}

test("a polygon closes on its first corner; undo while drawing takes back one corner", async () => {
  const { editor, sheet, click } = await bench("polygon");
  for (const [x, y] of [
    [10, 10],
    [60, 10],
    [99, 99],
  ])
    click(x, y);
  travel(editor, "undo");
  click(700, 60);
  click(12, 11);
  expect(sheet.shapes.map(({ points }) => points)).toEqual([
    [
      [10, 10],
      [60, 10],
      [640, 60],
    ],
  ]);
});

test("a traced loop closes by itself, and an open trace waits for more", async () => {
  const { driver, drag, areas } = await bench("polygon");
  drag([10, 10, 30, 10, 50, 10, 50, 50, 10, 50, 10, 15]);
  expect([areas(), driver.busy]).toEqual([[1600], false]);
  drag([100, 100, 150, 100, 150, 150]);
  expect([areas(), driver.busy]).toEqual([[1600], true]);
  driver.feed({ kind: "cancel" });
  expect([areas(), driver.busy]).toEqual([[1600], false]);
});

test("leaving the frame finishes a half-drawn polygon on the frame where it was drawn", async () => {
  const { editor, sheets, click, areas } = await bench("polygon");
  for (const [x, y] of [
    [10, 10],
    [60, 10],
    [60, 50],
  ])
    click(x, y);
  editor.show(sheets.of(1));
  expect([areas(), editor.shapes]).toEqual([[1000], []]);
});

test("Shift adds a drawn area to the selected outline, and Alt trims it", async () => {
  const { editor, sheet, drag, areas } = await bench("rectangle", [square(0, 0, 40)]);
  editor.select(sheet.shapes);
  drag([30, 0, 60, 20], SHIFT);
  expect(areas()).toEqual([2000]);
  drag([0, 30, 50, 50], ALT);
  expect(areas()).toEqual([1600]);
});

test.each([
  ["circle", "circle", "grain"],
  ["rectangle", "rectangle", "grain"],
  ["region", "rectangle", REGION],
] as const)("the %s tool takes a drag or two clicks", async (tool, shape_type, label) => {
  const { sheet, click, drag } = await bench(tool);
  drag([20, 20, 40, 30]);
  click(20, 20);
  click(40, 30);
  const drawn = expect.objectContaining({
    shape_type,
    label,
    points: [
      [20, 20],
      [40, 30],
    ],
  });
  expect(sheet.shapes).toEqual([drawn, drawn]);
});

test("vertices move, are added and are deleted, and the others keep every digit", async () => {
  const { sheet, click, drag } = await bench("select", [square(0.123456, 0, 100)]);
  expect(drag([50, 50, 90, 90])).toBe(false);
  click(50, 50);
  drag([101, 101, 121, 111]);
  drag([50, 1, 50, 21]);
  click(0, 100, ALT);
  click(0, 0, ALT);
  click(50, 20, ALT);
  expect(sheet.shapes[0].points).toEqual([
    [50, 20],
    [100.123456, 0],
    [120.12, 110],
  ]);
});

test("a box selects, and a class goes to the whole selection in one step", async () => {
  const shapes = [
    square(10, 10, 20),
    square(40, 10, 20),
    square(200, 10, 20),
    square(5, 5, 70, { label: IGNORE }),
  ];
  const { editor, sheet, drag } = await bench("select", shapes);
  drag([0, 0, 100, 100], SHIFT);
  chooseLabel(editor, "bead");
  expect(sheet.shapes.map(({ label }) => label)).toEqual(["bead", "bead", "grain", IGNORE]);
  travel(editor, "undo");
  expect(sheet.shapes.map(({ label }) => label)).toEqual(["grain", "grain", "grain", IGNORE]);
});

test("a split leaves the identity with the larger piece, and a join undoes it", async () => {
  const { editor, sheet, drag, areas } = await bench("split", [square(10, 10, 40, { group_id: 7 })]);
  drag([20, 0, 20, 60]);
  expect([areas(), sheet.shapes.map(({ group_id }) => group_id)]).toEqual([
    [1200, 400],
    [7, null],
  ]);
  editor.select(sheet.shapes);
  await joinSelection(editor);
  expect([areas(), sheet.shapes[0].group_id, sheet.shapes[0].points.length]).toEqual([[1600], 7, 4]);
});

test("outlines that are apart join as parts of one grain", async () => {
  const { editor, sheet } = await bench("select", [square(0, 0, 20), square(40, 0, 30)]);
  editor.select(sheet.shapes);
  await joinSelection(editor);
  expect(sheet.shapes.map(({ group_id }) => group_id)).toEqual([1, 1]);
});

test("an axis is proposed, redrawn, moved and deleted with its grain", async () => {
  const grain = square(0, 0, 0, {
    points: [
      [10, 10],
      [90, 10],
      [90, 50],
      [10, 50],
    ],
  });
  const { editor, sheet, click, drag } = await bench("axis", [grain]);
  click(30, 20);
  await vi.waitFor(() =>
    expect(sheet.shapes[1]).toMatchObject({
      group_id: 1,
      points: [
        [10, 30],
        [90, 30],
      ],
    }),
  );
  drag([10, 10, 90, 50]);
  await vi.waitFor(() => expect(sheet.shapes.slice(1)).toMatchObject([{ group_id: 1, origin_detail: "" }]));
  editor.use("select");
  click(70, 20);
  drag([70, 20, 80, 20]);
  expect(sheet.shapes[1].points).toEqual([
    [20, 10],
    [100, 50],
  ]);
  eraseShapes(editor, editor.selected);
  expect(sheet.shapes).toEqual([]);
});

test("the eraser takes what a fast sweep passes over", async () => {
  const { drag, areas } = await bench("erase", [square(20, 0, 8), square(60, 0, 9), square(60, 40, 10)]);
  drag([0, 4, 100, 4]);
  expect(areas()).toEqual([100]);
});

test("clicks are answered in order, refine the last outline, and never outline a grain twice", async () => {
  const prompts: Prompt[] = [];
  const outline = async (_: number, prompt: Prompt) => square(0, 0, 30 + 10 * prompts.push(prompt)).points;
  const { editor, click, areas } = await bench("outline", [], { outline });
  click(10, 10);
  click(11, 10);
  click(45, 45, SHIFT);
  click(5, 5, ALT);
  await vi.waitFor(() => expect(editor.outliner.waiting).toEqual([]));
  expect(areas()).toEqual([3600]);
  expect(prompts.at(-1)).toEqual({
    points: [
      [10, 10],
      [45, 45],
      [5, 5],
    ],
    include: [true, true, false],
  });
});

test("a click beside a grain never outlines that grain again", async () => {
  const outline = async (_: number, { points }: Prompt) =>
    (points[0][0] < 60 ? square(50, 0, 8) : square(0, 0, 70)).points;
  const { editor, click, areas } = await bench("outline", [square(0, 0, 50)], { outline });
  click(54, 4);
  click(65, 40);
  await vi.waitFor(() => expect(editor.notice?.text).toContain("Drag a box"));
  expect(areas()).toEqual([2500, 64]);
});

test("a click is never answered with the whole bed, however little of it is outlined", async () => {
  const outline = async () => square(0, 0, 100).points;
  const grains = Array.from({ length: 6 }, (_, at) => square(15 * at, 0, 10));
  const { editor, click, areas } = await bench("outline", grains, { outline });
  click(50, 50);
  await vi.waitFor(() => expect(editor.notice?.text).toContain("Drag a box"));
  expect(areas()).toHaveLength(6);
});

test("axes arrive in the order in which they were made, whichever id comes first", async () => {
  const answers: ((ids: number[]) => void)[] = [];
  const takeGroupIds = () => new Promise<number[]>((resolve) => answers.push(resolve));
  const { sheet, click } = await bench("axis", [square(0, 0, 20), square(40, 0, 20)], { takeGroupIds });
  click(10, 10);
  click(50, 10);
  answers[1]([2]);
  answers[0]([1]);
  await vi.waitFor(() => expect(sheet.shapes.map(({ group_id }) => group_id)).toEqual([1, 2, 1, 2]));
});

test("stepping through proposals moves on after each verdict", async () => {
  const proposals = [10, 11, 12].map((side, at) => square(30 * at, 0, side, { proposal: true }));
  const { editor, sheet, areas } = await bench("select", proposals);
  stepThrough(editor, 1);
  for (const judge of [acceptShapes, eraseShapes, acceptShapes]) judgeSelection(editor, judge);
  expect([areas(), sheet.shapes.some(({ proposal }) => proposal)]).toEqual([[100, 144], false]);
});
