import type { Point } from "@/canvas/geometry";
import { Observable } from "@/canvas/observable";
import type { Tool } from "@/canvas/stage";
import type { Command, Input, Machine, Modifier, Scene, Sketch } from "./machine";

type Keys = Pick<MouseEvent, "shiftKey" | "altKey" | "ctrlKey" | "metaKey">;

export const NO_KEYS: Keys = { altKey: false, ctrlKey: false, metaKey: false, shiftKey: false };

const modifierOf = ({ shiftKey, altKey, ctrlKey, metaKey }: Keys): Modifier =>
  altKey || ctrlKey || metaKey ? "remove" : shiftKey ? "add" : null;

/** Feeds the stage's pointer to a tool's state machine, and hands on the commands that come out. */
export class Driver extends Observable implements Tool {
  /** Null while the pointer is outside the picture. */
  pointer: Point | null = null;
  /** Whether the keyboard has been aiming since the pointer last moved. */
  keyboard = false;
  private state: unknown;

  constructor(
    private machine: Machine<unknown>,
    private readonly scene: () => Scene,
    private readonly run: (command: Command) => void,
  ) {
    super();
    this.state = machine.idle;
  }

  get busy(): boolean {
    return this.state !== this.machine.idle;
  }

  get sketch(): Sketch {
    return this.machine.sketch(this.state);
  }

  /** A half-drawn polygon is finished first, not thrown away. */
  use(machine: Machine<unknown>): void {
    this.feed({ kind: "finish" });
    this.machine = machine;
    this.state = machine.idle;
    this.notify();
  }

  /** Returns whether the tool's state changed. */
  feed(input: Input): boolean {
    const { state, command } = this.machine.step(this.state, input, this.scene());
    const changed = state !== this.state;
    this.state = state;
    if (command) this.run(command);
    this.notify();
    return changed;
  }

  /** A click made with the keyboard. */
  tap(at: Point, keys: Keys): void {
    this.point(this.down(at, keys) ? "up" : "click", at, keys);
    this.aim(at);
  }

  /** The keyboard aims with the middle of the view, by panning. */
  aim(at: Point): void {
    this.keyboard = true;
    this.point("move", at, NO_KEYS);
  }

  down = (at: Point, keys: Keys) => this.point("down", at, keys);
  drag = (at: Point, keys: Keys) => this.point("move", at, keys);
  up = (at: Point, keys: Keys) => this.point("up", at, keys);
  click = (at: Point, keys: Keys) => this.point("click", at, keys);
  doubleClick = (at: Point, keys: Keys) => this.point("double", at, keys);
  cancel = () => this.feed({ kind: "cancel" });

  hover = (at: Point | null, keys: Keys) => {
    this.pointer = at;
    this.keyboard = false;
    if (at) this.point("move", at, keys);
    else this.notify();
  };

  private point(kind: "down" | "move" | "up" | "click" | "double", at: Point, keys: Keys): boolean {
    this.pointer = at;
    return this.feed({ kind, at, modifier: modifierOf(keys) });
  }
}
