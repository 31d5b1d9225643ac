import { boxAround, type Point } from "@/canvas/geometry";
import { Observable } from "@/canvas/observable";
import { reshape } from "./edits";
import { boxOf, cornersOf, encloses, figureOf, isOutline, middleOf } from "./figure";
import { outlineAt } from "./hits";
import { add, newShape, type Shape, toPair, toPoints } from "./shape";
import type { Sheet } from "./sheet";
import type { Command } from "./tools/machine";

export interface Prompt {
  points: number[][];
  include: boolean[];
  box?: number[];
}

/** One click or box. `target` gives the shape to refine, and is asked only when this one's turn comes. */
export type Request = Omit<Extract<Command, { kind: "outline" }>, "kind"> & {
  sheet: Sheet;
  label: string;
  target(): Shape | undefined;
};

const boxList = (points: Point[]) => {
  const { left, top, right, bottom } = boxOf(points);
  return [left, top, right, bottom];
};

const MOST_SWALLOWED = 0.4;
const MOST_ENCLOSED = 5; // A few small grains may lie on a large one.

/** For a small or clear grain, SAM often answers with its neighbours, or the whole bed, even when told not to. */
function isOutlinedAlready(points: number[][], shapes: Shape[]): boolean {
  const answer = figureOf({ shape_type: "polygon", points });
  const inside = shapes
    .filter(isOutline)
    .map(figureOf)
    .filter(({ box }) => encloses(answer, middleOf(box)));
  const swallowedPx2 = inside.reduce((sum, { areaPx2 }) => sum + areaPx2, 0);
  return inside.length > MOST_ENCLOSED || swallowedPx2 > MOST_SWALLOWED * answer.areaPx2;
}

/** Turns clicks into saved outlines, in order, so that nobody has to wait before the next click. */
export class Outliner extends Observable {
  /** Asked, and not answered yet. */
  waiting: readonly Request[] = [];
  /** What made each outline, for as long as its points stay as they came. */
  private readonly prompts = new WeakMap<Shape["points"], Prompt>();
  private queue: Promise<unknown> = Promise.resolve();

  constructor(private readonly outline: (frame: number, prompt: Prompt) => Promise<number[][]>) {
    super();
  }

  /** Calls `onSaved` before the next click is taken up. Rejects with a sentence for the person. */
  ask(request: Request, onSaved: (shape: Shape) => void): Promise<void> {
    this.waiting = [...this.waiting, request];
    this.notify();
    const answered = this.queue
      .then(async () => onSaved(await this.answer(request)))
      .finally(() => {
        this.waiting = this.waiting.filter((other) => other !== request);
        this.notify();
      });
    this.queue = answered.catch(() => {});
    return answered;
  }

  promptOf(shape: Shape): Prompt | undefined {
    return this.prompts.get(shape.points);
  }

  private async answer(request: Request): Promise<Shape> {
    const { sheet, label, at, modifier } = request;
    // An earlier click, answered since this one was made, may have outlined the same grain.
    const outlined = at && !modifier && outlineAt(sheet.shapes, at);
    if (outlined) return outlined;
    const target = modifier ? request.target() : undefined;
    if (modifier && !target) throw new Error("Select an outline first, to add to it or take from it.");
    const prompt = this.promptFor(request, target);
    const points = toPoints(await this.outline(sheet.frame, prompt)).map(toPair);
    if (points.length < 3)
      throw new Error("No grain was found there. Drag a box round it, or draw it with P.");
    if (at && !modifier && isOutlinedAlready(points, sheet.shapes))
      throw new Error("SAM cannot tell this grain from its neighbour. Drag a box round it.");
    this.prompts.set(points, prompt);
    const change = target
      ? reshape(target, points, { shape_type: "polygon" })
      : add(newShape({ label, points, origin: "click" }));
    sheet.commit(target ? "Refined an outline" : "Outlined a grain", [change]);
    return change.after as Shape;
  }

  private promptFor({ at, box, modifier }: Request, target?: Shape): Prompt {
    if (!at) return { points: [], include: [], box: box && boxList(cornersOf(box)) };
    const prompt = target ? (this.promptOf(target) ?? this.guessPrompt(target)) : { points: [], include: [] };
    const include = modifier !== "remove";
    // SAM stays inside a box, so the box grows to take in an added click.
    const [left, top, right, bottom] = prompt.box ?? [];
    const corners = [
      ...cornersOf({ left, top, right, bottom }),
      ...(include ? cornersOf(boxAround(at, 2)) : []),
    ];
    return {
      points: [...prompt.points, toPair(at)],
      include: [...prompt.include, include],
      box: prompt.box && boxList(corners),
    };
  }

  private guessPrompt(shape: Shape): Prompt {
    return { points: [], include: [], box: boxList(figureOf(shape).path) };
  }
}
